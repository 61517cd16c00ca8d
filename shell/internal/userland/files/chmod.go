package files

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/bashy/bashy/shell/internal/userland/cli"
	"github.com/bashy/bashy/shell/internal/userland/inode"
)

// Chmod is chmod.
var Chmod = cli.Tool{
	Name: "chmod", Summary: "Change the permissions of files", Usage: "[OPTION]... MODE FILE...",
	Example: "touch run; chmod +x run", Effects: "write", Rewrite: protectMode, Main: chmod,
	Options: `
		-R --recursive  change what is in directories too
		-c --changes  name each file that changes
		-v --verbose  name each file
		-f --silent --quiet  report no errors
		--mode=MODE  the same as giving MODE first
		--reference=FILE  use the mode of FILE`,
}

// protectMode keeps a mode such as -x from being taken for an option.
func protectMode(args []string) []string {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if len(args[i]) > 1 && args[i][0] == '-' && strings.Contains("rwxXstugo01234567", args[i][1:2]) {
			return slices.Concat(args[:i], []string{"--mode=" + args[i]}, args[i+1:])
		}
	}
	return args
}

func chmod(r *cli.Run) {
	text := r.Value("mode", "")
	if r.Has("reference") {
		info, err := r.Stat(r.Value("reference", ""))
		r.Must(err, "failed to get attributes of %s", r.Value("reference", ""))
		text = fmt.Sprintf("%05o", inode.Bits(info.Mode()))
	} else if text == "" {
		r.NeedOperands(2, -1)
		text, r.Operands = r.Operands[0], r.Operands[1:]
	}
	r.NeedOperands(1, -1)
	if _, ok := inode.ChangeMode(text, 0, 0); !ok {
		r.Usagef("invalid mode: %s", r.Curly(text))
	}
	if r.Has("f") {
		quiet := *r.Call
		quiet.Stderr, r.Call = io.Discard, &quiet
	}
	for _, name := range r.Operands {
		changeMode(r, name, text)
	}
}

func changeMode(r *cli.Run, name, text string) {
	info, err := r.Stat(name)
	if r.Failed(err, "cannot access %s", name) {
		return
	}
	old := r.Mode(name, info)
	mode, _ := inode.ChangeMode(text, old, r.Umask)
	describe := func(mode fs.FileMode) string {
		return fmt.Sprintf("%04o (%s)", inode.Bits(mode), inode.ModeString(mode)[1:])
	}
	switch {
	case r.Failed(r.Files.Chmod(r.Path(name), mode), "changing permissions of %s", name):
	case inode.Bits(mode) != inode.Bits(old) && r.Has("c", "v"):
		r.Out.Printf("mode of %s changed from %s to %s\n", cli.Quote(name), describe(old), describe(mode))
	case r.Has("v"):
		r.Out.Printf("mode of %s retained as %s\n", cli.Quote(name), describe(mode))
	}
	if info.IsDir() && r.Has("R") {
		entries, err := r.ReadDir(name)
		r.Failed(err, "cannot read directory %s", name)
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink == 0 {
				changeMode(r, cli.Join(name, entry.Name()), text)
			}
		}
	}
}
