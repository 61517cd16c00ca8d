package files

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bashy/bashy/shell/userland/internal/cli"
	"github.com/bashy/bashy/shell/userland/internal/clock"
	"github.com/bashy/bashy/shell/userland/internal/inode"
)

// Ls is ls.
var Ls = cli.Tool{
	Name: "ls", Summary: "List files", Usage: "[OPTION]... [FILE]...",
	Example: "ls -la", Effects: "read time", Trouble: 2, Main: ls,
	Options: `
		-a --all  list names that start with a dot
		-A --almost-all  the same, but not . and ..
		-d --directory  list directories, not what is in them
		-R --recursive  list subdirectories too
		-L --dereference  describe what links lead to
		-1  list one name to a line
		-l  list modes, owners, sizes and times
		-n --numeric-uid-gid  the same, with owners as numbers
		-g  the same as -l, without the owner
		-o  the same as -l, without the group
		--full-time  the same as -l, with exact times
		-h --human-readable  print sizes such as 2.0K
		-i --inode  print inode numbers
		-F --classify  mark names with one of */@|=
		-p  mark directories with /
		-t  sort by time, newest first
		-S  sort by size, largest first
		-v  sort by version
		-U  do not sort
		-r --reverse  reverse the order
		--color[=WHEN]  accepted; colours need the system's ls`,
}

type listed struct {
	name, path string
	info       fs.FileInfo
}

type lister struct {
	*cli.Run
	long, quoting, started bool
}

func ls(r *cli.Run) {
	r.NeedPlainLocale("LC_COLLATE")
	if r.WantsColor("color") || cli.IsTerminal(r.Stdout) || slices.ContainsFunc(r.Operands, describesProcess) ||
		r.Getenv("TIME_STYLE")+r.Getenv("QUOTING_STYLE")+r.Getenv("BLOCK_SIZE")+r.Getenv("POSIXLY_CORRECT") != "" {
		r.FallBack()
	}
	l := lister{Run: r, quoting: cli.IsTerminal(r.Stdout), long: r.Has("l", "n", "g", "o", "full-time")}
	if len(r.Operands) == 0 {
		r.Operands = []string{"."}
	}
	var plain, dirs []listed
	for _, name := range r.Operands {
		info, err := l.look(name, r.Has("L") || !l.long && !r.Has("d", "F") && isDirectory(r, name))
		switch {
		case r.Failed(err, "cannot access %s", name):
		case info.IsDir() && !r.Has("d"):
			dirs = append(dirs, listed{name, name, info})
		default:
			plain = append(plain, listed{name, name, info})
		}
	}
	l.print(l.sorted(plain))
	l.started = plain != nil
	for _, dir := range l.sorted(dirs) {
		l.list(dir.path)
	}
}

// describesProcess says that listing a name in process would show the lister's
// own descriptors as the shell's.
func describesProcess(name string) bool {
	return strings.HasPrefix(name, "/proc/") || strings.HasPrefix(name, "/dev/fd") || strings.HasPrefix(name, "/dev/std")
}

func (l *lister) look(name string, follow bool) (fs.FileInfo, error) {
	if follow {
		return l.Stat(name)
	}
	return l.Lstat(name)
}

func (l *lister) list(dir string) {
	entries, err := l.ReadDir(dir)
	if l.Failed(err, "cannot open directory %s", dir) {
		return
	}
	if l.started {
		l.Out.Byte('\n')
	}
	if l.started = true; len(l.Operands) > 1 || l.Has("R") {
		l.Out.Text(dir + ":\n")
	}
	var names []string
	if l.Last("a", "A") == "a" {
		names = []string{".", ".."}
	}
	for _, entry := range entries {
		if entry.Name()[0] != '.' || l.Has("a", "A") {
			names = append(names, entry.Name())
		}
	}
	files, blocks := l.describe(dir, names)
	if l.long && l.Has("h") {
		l.Out.Printf("total %s\n", cli.HumanSize(blocks*512, 1024))
	} else if l.long {
		l.Out.Printf("total %d\n", (blocks+1)/2)
	}
	l.print(l.sorted(files))
	for i := 0; l.Has("R") && i < len(files); i++ {
		if file := files[i]; file.info.IsDir() && file.name != "." && file.name != ".." {
			l.list(file.path)
		}
	}
}

// describe looks at files only if more than their names is wanted.
func (l *lister) describe(dir string, names []string) (files []listed, blocks int64) {
	detailed := l.long || l.Has("R", "i", "F", "p", "t", "S")
	for _, name := range names {
		file := listed{name: name, path: cli.Join(dir, name)}
		if detailed {
			var err error
			if file.info, err = l.look(file.path, l.Has("L")); l.Failed(err, "cannot access %s", file.path) {
				continue
			}
			blocks += inode.Of(file.info).Blocks
		}
		files = append(files, file)
	}
	return files, blocks
}

func (l *lister) sorted(files []listed) []listed {
	by := l.Last("t", "S", "v", "U")
	if by == "U" {
		return files
	}
	slices.SortFunc(files, func(a, b listed) (order int) {
		switch by {
		case "t":
			order = b.info.ModTime().Compare(a.info.ModTime())
		case "S":
			order = cmp.Compare(b.info.Size(), a.info.Size())
		case "v":
			order = bytes.Compare(cli.AppendVersionKey(nil, []byte(a.name)), cli.AppendVersionKey(nil, []byte(b.name)))
		}
		return cmp.Or(order, strings.Compare(a.name, b.name))
	})
	if l.Has("r") {
		slices.Reverse(files)
	}
	return files
}

// cell is one column of a line, aligned left or right.
type cell struct {
	text string
	left bool
}

func (l *lister) print(files []listed) {
	var widths [8]int
	rows := make([][]cell, len(files))
	for i, file := range files {
		rows[i] = l.cells(file)
		for column, c := range rows[i] {
			widths[column] = max(widths[column], len(c.text))
		}
	}
	for i, file := range files {
		for column, c := range rows[i] {
			l.Out.Line(cli.Directive{Left: c.left, Width: widths[column]}.AppendPadded(nil, c.text, len(c.text)), ' ')
		}
		name := file.name
		if l.quoting {
			name = cli.QuoteIfNeeded(name)
		}
		if l.long && inode.IsLink(file.info) {
			target, _ := os.Readlink(l.Path(file.path)) // it was a link a moment ago
			name += " -> " + target
			file.info, _ = l.Stat(file.path) // a broken link has no mark
		}
		l.Out.TextLine(name+l.mark(file.info), '\n')
	}
}

func (l *lister) mark(info fs.FileInfo) string {
	switch {
	case info == nil || !l.Has("F", "p") || !l.Has("F") && !info.IsDir():
		return ""
	case info.Mode().IsRegular() && info.Mode()&0o111 != 0:
		return "*"
	}
	return map[byte]string{'d': "/", 'l': "@", 'p': "|", 's': "="}[inode.KindOf(info.Mode()).Letter]
}

// halfYear is how old a file may be for ls to show its hour rather than its year.
const halfYear = 15778476 * time.Second

func (l *lister) cells(file listed) (cells []cell) {
	if l.Has("i") {
		cells = append(cells, cell{text: fmt.Sprint(inode.Of(file.info).Number)})
	}
	if !l.long {
		return cells
	}
	info, details := file.info, inode.Of(file.info)
	cells = append(cells, cell{text: inode.ModeString(info.Mode())}, cell{text: fmt.Sprint(details.Links)})
	owners := []cell{{details.Owner(), true}, {details.Group(), true}}
	if l.Has("n") {
		owners = []cell{{text: strconv.Itoa(details.UID)}, {text: strconv.Itoa(details.GID)}}
	}
	for i, option := range [...]string{"g", "o"} {
		if !l.Has(option) {
			cells = append(cells, owners[i])
		}
	}
	size, format := strconv.FormatInt(info.Size(), 10), "%b %e %H:%M"
	if info.Mode()&fs.ModeDevice != 0 {
		size = fmt.Sprintf("%d, %d", details.Major, details.Minor)
	} else if l.Has("h") {
		size = cli.HumanSize(info.Size(), 1024)
	}
	if age := time.Since(info.ModTime()); l.Has("full-time") {
		format = clock.FullISO
	} else if age < 0 || age > halfYear {
		format = "%b %e  %Y"
	}
	return append(cells, cell{text: size}, cell{text: clock.Format(format, info.ModTime().In(clock.Zone(l.Run)))})
}
