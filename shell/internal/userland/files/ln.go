package files

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/bashy/bashy/shell/internal/userland/cli"
)

// Ln is ln.
var Ln = cli.Tool{
	Name: "ln", Summary: "Make links", Usage: destinationUsage,
	Example: "ln -s target link", Effects: "write destroy", Main: ln,
	Options: `
		-s --symbolic  make symbolic links
		-r --relative  make them relative to where they are
		-f --force  replace what has the name
		-n --no-dereference  do not follow a destination that is a link` + destinationOptions,
}

func ln(r *cli.Run) {
	if len(r.Operands) == 1 && !r.Has("t", "T") {
		r.Operands = append(r.Operands, ".")
	}
	if r.Has("r") && !r.Has("s") {
		r.Fatalf("cannot do --relative without --symbolic")
	}
	intoDirectory := func(name string) bool {
		info, err := r.Lstat(name)
		return err == nil && (info.IsDir() || !r.Has("n") && isDirectory(r, name))
	}
	eachDestination(r, intoDirectory, func(target, name string) { link(r, target, name) })
}

func link(r *cli.Run, target, name string) {
	kind, arrow, text := "symbolic", "->", target
	create := func(path string) error { return r.Files.Symlink(text, path) }
	if r.Has("r") {
		resolved, _ := canonical(r, target, "m") // with "m", only an empty name fails
		text = relativeTo(filepath.Dir(entryPath(r, name)), resolved)
	} else if !r.Has("s") {
		kind, arrow, create = "hard", "=>", func(path string) error { return r.Files.Link(r.Path(target), path) }
		if info, err := r.Lstat(target); r.Failed(err, "failed to access %s", target) {
			return
		} else if info.IsDir() {
			r.Errorf("%s: hard link not allowed for directory", cli.QuoteIfNeeded(target))
			return
		}
	}
	err := create(r.Path(name))
	if existing, missing := r.Lstat(name); errors.Is(err, fs.ErrExist) && missing == nil && r.Has("f", "b", "S") {
		switch {
		case existing.IsDir():
			r.Errorf("%s: cannot overwrite directory", cli.QuoteIfNeeded(name))
			return
		case sameEntry(r, target, name):
			reportSame(r, target, name)
			return
		case !backUp(r, target, name):
			return
		}
		err = replaceWith(r, name, create)
	}
	if !r.Failed(err, "failed to create "+kind+" link %s", name) && r.Has("v") {
		r.Out.Printf("%s %s %s\n", cli.Quote(name), arrow, cli.Quote(text))
	}
}
