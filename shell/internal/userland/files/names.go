package files

import (
	"cmp"
	"strings"

	"github.com/bashy/bashy/shell/internal/userland/cli"
)

// Basename is basename.
var Basename = cli.Tool{
	Name: "basename", Summary: "Print the last part of a name", Usage: "[OPTION]... NAME [SUFFIX]",
	Example: "basename /src/main.go .go", InOrder: true, Main: basename,
	Options: `
		-a --multiple  take every operand for a name
		-s --suffix=SUFFIX  remove SUFFIX; implies -a
		-z --zero  end lines in NUL`,
}

func basename(r *cli.Run) {
	names, suffix := r.Operands, r.Value("s", "")
	if r.NeedOperands(1, -1); !r.Has("a", "s") && len(names) > 1 {
		r.NeedOperands(1, 2)
		names, suffix = names[:1], names[1]
	}
	for _, name := range names {
		base := cli.Base(name)
		r.Out.TextLine(cmp.Or(strings.TrimSuffix(base, suffix), base), r.Terminator("z"))
	}
}

// Dirname is dirname.
var Dirname = cli.Tool{
	Name: "dirname", Summary: "Print all but the last part of names", Usage: "[OPTION]... NAME...",
	Example: "dirname /src/main.go", Options: `-z --zero  end lines in NUL`,
	Main: func(r *cli.Run) {
		r.NeedOperands(1, -1)
		for _, name := range r.Operands {
			r.Out.TextLine(cli.Parent(name), r.Terminator("z"))
		}
	},
}
