// Package diff is cmp and diff. The edits come from the shell; the options, the
// directories (diff.go) and the formats (format.go, columns.go) are here. It builds on cli and clock.
package diff

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bashy/bashy/shell/internal/regex"
	"github.com/bashy/bashy/shell/internal/tool"
	"github.com/bashy/bashy/shell/internal/userland/cli"
	"github.com/bashy/bashy/shell/internal/userland/clock"
)

// Diff is diff.
var Diff = cli.Tool{
	Name: "diff", Summary: "Compare files line by line", Usage: "[OPTION]... FILE1 FILE2",
	Example: "seq 3 >a; seq 3 | diff -u a -", Effects: "read", Trouble: 2, Main: run,
	Options: `
		-u  print the unified format, with 3 lines of context
		-U=N  the same, with N lines
		--unified[=N]  the same
		-c  print the context format, with 3 lines of context
		-C=N  the same, with N lines
		--context[=N]  the same
		-p --show-c-function  name the function that each change is in
		-y --side-by-side  print in two columns
		-W --width=N  fit those in N columns
		--suppress-common-lines  leave out what both have
		-B --ignore-blank-lines  ignore changes that are all blank lines
		-I --ignore-matching-lines=RE  ignore changes whose lines all match RE
		--color[=WHEN]  accepted; colours need the system's diff
		-q --brief  say only whether files differ
		-s --report-identical-files  say when they do not
		-r --recursive  compare subdirectories
		-N --new-file  take a missing file for an empty one
		-x --exclude=GLOB  skip names that match GLOB
		-a --text  take every file for text
		-i --ignore-case  ignore the case of letters
		-b --ignore-space-change  ignore changes in the amount of white space
		-w --ignore-all-space  ignore all white space
		-Z --ignore-trailing-space  ignore white space that ends a line
		--strip-trailing-cr  drop a carriage return that ends a line
		-L --label=TEXT  show TEXT for a file's name and time`,
}

func run(r *cli.Run) {
	r.NeedOperands(2, 2)
	if r.WantsColor("color") {
		r.FallBack()
	}
	names := [2]string(r.Operands)
	for i, name := range names {
		if isDirectory(r, name) && !isDirectory(r, names[1-i]) && !r.Has("N") {
			names[i] = cli.Join(name, cli.Base(names[1-i]))
		}
	}
	if isDirectory(r, names[0]) || isDirectory(r, names[1]) {
		r.NeedPlainLocale("LC_COLLATE")
		compareDirectories(r, names)
	} else {
		compareFiles(r, names, "")
	}
}

func isDirectory(r *cli.Run, name string) bool {
	info, err := r.Stat(name)
	return err == nil && info.IsDir()
}

func differ(r *cli.Run, format string, args ...any) {
	r.Out.Printf(format, args...)
	r.Status = max(r.Status, 1)
}

func compareDirectories(r *cli.Run, dirs [2]string) {
	const inBoth = 3
	sides := map[string]int{} // a bit for each directory that has the name
	for i, dir := range dirs {
		entries, err := r.ReadDir(dir)
		if (!r.Has("N") || !errors.Is(err, fs.ErrNotExist)) && r.FailedOn(err, dir) {
			return
		}
		for _, entry := range entries {
			sides[entry.Name()] |= 1 << i
		}
	}
	options := slices.DeleteFunc(slices.Clone(r.Args), func(arg string) bool { return slices.Contains(r.Operands, arg) })
	for _, name := range slices.Sorted(maps.Keys(sides)) {
		pair := [2]string{cli.Join(dirs[0], name), cli.Join(dirs[1], name)}
		switch first, second := isDirectory(r, pair[0]), isDirectory(r, pair[1]); {
		case cli.MatchesSuffix(r.Values("x"), name):
		case sides[name] != inBoth && !r.Has("N"):
			differ(r, "Only in %s: %s\n", dirs[sides[name]-1], name)
		case sides[name] == inBoth && first != second:
			kinds := map[bool]string{true: "directory", false: "regular file"}
			differ(r, "File %s is a %s while file %s is a %s\n", pair[0], kinds[first], pair[1], kinds[second])
		case !first && !second:
			shown := pair
			copy(shown[:], r.Values("L"))
			compareFiles(r, pair, strings.Join(append(options, shown[:]...), " ")+"\n")
		case r.Has("r"):
			compareDirectories(r, pair)
		default:
			r.Out.Printf("Common subdirectories: %s and %s\n", pair[0], pair[1])
		}
	}
}

func compareFiles(r *cli.Run, names [2]string, title string) {
	var lines [2][]string
	isBinary := false
	for i, name := range names {
		data, err := r.ReadFile(name)
		if (!r.Has("N") || !errors.Is(err, fs.ErrNotExist)) && r.FailedOn(err, name) {
			return
		}
		if r.Has("strip-trailing-cr") {
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		}
		lines[i], isBinary = slices.Collect(strings.Lines(string(data))), isBinary || bytes.IndexByte(data, 0) >= 0
	}
	before, after := significant(r, lines[0]), significant(r, lines[1])
	c := comparison{Run: r, lines: lines}
	same := slices.Equal(before, after)
	if !same && (r.Has("B", "I") || !r.Has("q")) && (!isBinary || r.Has("a")) {
		c.edits = r.Shell.Diff(before, after)
		c.ignores = ignorer(r, lines)
		same = !slices.ContainsFunc(c.edits, c.matters)
	}
	switch {
	case same && (!r.Has("y") || r.Has("q")):
		if r.Has("s") {
			r.Out.Printf("Files %s and %s are identical\n", names[0], names[1])
		}
	case same:
		c.printSideBySide()
	case r.Has("q"):
		differ(r, "Files %s and %s differ\n", names[0], names[1])
	case isBinary && !r.Has("a"):
		differ(r, "Binary files %s and %s differ\n", names[0], names[1])
	default:
		differ(r, "%s", title)
		c.print(names)
	}
}

// ignorer returns the test for an edit that -B or -I hides.
func ignorer(r *cli.Run, lines [2][]string) func(tool.Edit) bool {
	patterns := r.Values("I")
	if r.Has("B") {
		patterns = append(patterns, "^$")
	}
	if len(patterns) == 0 {
		return func(tool.Edit) bool { return false }
	}
	re, err := regex.CompileAny(patterns, r.RegexFlags())
	r.Check(err)
	return func(edit tool.Edit) bool {
		return !slices.ContainsFunc(slices.Concat(lines[0][edit.Old:edit.OldEnd], lines[1][edit.New:edit.NewEnd]), func(line string) bool {
			matched, err := re.MatchString(strings.TrimSuffix(line, "\n"))
			r.Check(err)
			return !matched
		})
	}
}

// significant takes out of the lines what is to be ignored.
func significant(r *cli.Run, lines []string) []string {
	if !r.Has("i", "b", "w", "Z") {
		return lines
	}
	keys := make([]string, len(lines))
	for i, line := range lines {
		switch {
		case r.Has("w"):
			line = strings.Join(strings.Fields(line), "")
		case r.Has("b"):
			line = strings.Join(strings.Fields("^"+line), " ") // white space at the start still counts
		case r.Has("Z"):
			line = strings.TrimRight(line, " \t\r\n")
		}
		if keys[i] = line; r.Has("i") {
			keys[i] = strings.ToLower(line)
		}
	}
	return keys
}

func label(r *cli.Run, names [2]string, i int, timeFormat string) string {
	if labels := r.Values("L"); i < len(labels) {
		return labels[i]
	}
	modified := time.Unix(0, 0)
	if names[i] == "-" || r.IsDescriptor(names[i]) {
		modified = time.Now()
	} else if info, err := r.Stat(names[i]); err == nil {
		modified = info.ModTime()
	}
	return names[i] + "\t" + clock.Format(timeFormat, modified.In(clock.Zone(r)))
}
