package files

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/bashy/bashy/shell/internal/userland/cli"
	"github.com/bashy/bashy/shell/internal/userland/inode"
)

// Mv is mv.
var Mv = cli.Tool{
	Name: "mv", Summary: "Move or rename files", Usage: destinationUsage,
	Example: "touch a; mv a b", Effects: "write destroy",
	Options: `
		-f --force  never ask
		-i --interactive  ask before overwriting
		-n --no-clobber  never overwrite
		-u --update  overwrite only what is older` + destinationOptions,
	Main: func(r *cli.Run) {
		eachDestination(r, func(name string) bool { return isDirectory(r, name) }, func(source, destination string) { move(r, source, destination) })
	},
}

func move(r *cli.Run, source, destination string) {
	from, err := r.Lstat(source)
	if r.Failed(err, "cannot stat %s", source) {
		return
	}
	if to, err := r.Lstat(destination); err == nil {
		// On a disk that ignores case, a new spelling names the same file.
		respelled := source != destination && strings.EqualFold(source, destination) && inode.Of(to).Links == 1 && os.SameFile(from, to)
		if !respelled && !r.Has("n") && (os.SameFile(from, to) || leadsTo(r, source, to)) {
			reportSame(r, source, destination)
			return
		}
		if !mayReplace(r, source, destination, from, to) || !backUp(r, source, destination) {
			return
		}
	}
	switch err = rename(r, source, destination); {
	case inode.CrossesDevices(err):
		moveAcross(r, source, destination, from)
	case errors.Is(err, syscall.EINVAL) && from.IsDir():
		r.Errorf("cannot move %s to a subdirectory of itself, %s", cli.Quote(source), cli.Quote(destination))
	case !r.Failed(err, "cannot move %s to %s", source, destination) && r.Has("v"):
		r.Out.Printf("renamed %s -> %s\n", cli.Quote(source), cli.Quote(destination))
	}
}

// rename lets a directory replace an empty one, which os.Rename refuses.
func rename(r *cli.Run, source, destination string) error {
	err := r.Files.Rename(r.Path(source), r.Path(destination))
	if errors.Is(err, fs.ErrExist) && isDirectory(r, source) && isDirectory(r, destination) {
		if err = r.Files.Remove(r.Path(destination)); err == nil {
			err = r.Files.Rename(r.Path(source), r.Path(destination))
		}
	}
	return err
}

// moveAcross copies under a fresh name, renames, and only then removes the
// source, so that a failure at any point loses neither file.
func moveAcross(r *cli.Run, source, destination string, from fs.FileInfo) {
	c := copier{Run: r, recursive: true, keepMode: true, keepOwner: true, keepTimes: true, copies: map[inode.ID]string{}}
	temporary, doomed := cli.Sibling(destination), source
	if !c.copy(source, temporary) || r.Failed(rename(r, temporary, destination), "cannot move %s to %s", source, destination) {
		doomed = temporary
	} else if r.Has("v") {
		r.Out.Printf("renamed %s -> %s\n", cli.Quote(source), cli.Quote(destination))
	}
	(&remover{Run: r, recursive: true}).remove(strings.TrimRight(doomed, "/"), from.Mode())
}
