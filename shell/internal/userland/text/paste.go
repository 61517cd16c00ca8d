package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bashy/bashy/shell/internal/userland/cli"
)

// Paste is paste.
var Paste = cli.Tool{
	Name: "paste", Summary: "Put the lines of files side by side", Usage: "[OPTION]... [FILE]...",
	Example: "seq 4 | paste -sd+", Effects: "read", Main: paste,
	Options: `
		-d --delimiters=LIST  use the characters of LIST in turn, not tabs
		-s --serial  put each file on one line
		-z --zero-terminated  lines end in NUL`,
}

func paste(r *cli.Run) {
	delimiters, terminator := parseDelimiters(r), r.Terminator("z")
	if r.Has("s") {
		r.EachInput(func(in *cli.Reader) {
			for i := 0; !in.AtEnd(); i++ {
				if i > 0 {
					r.Out.Text(delimiters[(i-1)%len(delimiters)])
				}
				line, _ := in.Line(terminator)
				r.Out.Bytes(line)
			}
			r.Out.Byte(terminator)
		})
		return
	}
	var columns []*cli.Reader
	for i, name := range r.Inputs() {
		if first := slices.Index(r.Inputs(), "-"); name == "-" && first < i {
			columns = append(columns, columns[first])
			continue
		}
		in := r.MustOpen(name)
		defer func() { r.FailedOn(in.Err, name) }()
		defer in.Close()
		columns = append(columns, in)
	}
	for slices.ContainsFunc(columns, func(in *cli.Reader) bool { return !in.AtEnd() }) {
		for i, in := range columns {
			if i > 0 {
				r.Out.Text(delimiters[(i-1)%len(delimiters)])
			}
			line, _ := in.Line(terminator)
			r.Out.Bytes(line)
		}
		r.Out.Byte(terminator)
	}
}

func parseDelimiters(r *cli.Run) (delimiters []string) {
	list := cmp.Or(r.Value("d", "\t"), `\0`)
	for rest := list; rest != ""; rest = rest[1:] {
		if rest[0] != '\\' {
			delimiters = append(delimiters, rest[:1])
			continue
		}
		if rest = rest[1:]; rest == "" {
			r.Fatalf("delimiter list ends with an unescaped backslash: %s", list)
		}
		delimiter := rest[:1]
		if i := strings.Index("bfnrtv", delimiter); i >= 0 {
			delimiter = "\b\f\n\r\t\v"[i : i+1]
		}
		delimiters = append(delimiters, strings.TrimPrefix(delimiter, "0"))
	}
	return delimiters
}
