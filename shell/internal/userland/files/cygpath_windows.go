package files

import (
	"path"
	"path/filepath"

	"github.com/bashy/bashy/internal/platform"
	"github.com/bashy/bashy/shell/internal/userland/cli"
)

// Cygpath is cygpath, which scripts call once they have seen that OSTYPE is msys.
var Cygpath = cli.Tool{
	Name: "cygpath", Summary: "Spell a path for the shell or for Windows", Usage: "[OPTION]... NAME...",
	Example: "cygpath -w /tmp", Main: cygpath,
	Options: `
		-u --unix  as /c/x, which is the default
		-w --windows  as C:\x
		-m --mixed  as C:/x
		-a --absolute  make it absolute
		-p --path  take it for a list, such as PATH
		-i --ignore  do not mind if there is no name`,
}

func cygpath(r *cli.Run) {
	if !r.Has("i") {
		r.NeedOperands(1, -1)
	}
	for _, name := range r.Operands {
		if r.Has("a") && !r.Has("p") {
			name = path.Clean(r.Path(name))
		}
		shell, system := platform.ShellPath, platform.SystemPath
		if r.Has("p") {
			shell, system = platform.ShellList, platform.SystemList
		}
		switch r.Last("u", "w", "m") {
		case "w":
			name = filepath.FromSlash(system(r.Dir, name))
		case "m":
			name = filepath.ToSlash(system(r.Dir, name))
		default:
			name = shell(name)
		}
		r.Out.TextLine(name, '\n')
	}
}
