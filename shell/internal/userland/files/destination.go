package files

import (
	"cmp"
	"io/fs"
	"os"
	"path"

	"github.com/bashy/bashy/shell/internal/sys"
	"github.com/bashy/bashy/shell/internal/userland/cli"
)

// destinationOptions are those that cp, mv, ln and install share.
const destinationOptions = `
	-t --target-directory=DIR  put every source in DIR
	-T --no-target-directory  never take the destination for a directory
	-b  keep what is replaced, under a name with a suffix
	-S --suffix=SUFFIX  use SUFFIX for that, not ~
	-v --verbose  name each file`

const destinationUsage = "[OPTION]... SOURCE... DESTINATION"

// eachDestination pairs every source with its new name.
func eachDestination(r *cli.Run, intoDirectory func(string) bool, act func(source, destination string)) {
	sources, dir := r.Operands, r.Value("t", "")
	switch last := len(sources) - 1; {
	case last < 0:
		r.Usagef("missing file operand")
	case r.Has("t"):
	case last == 0:
		r.Usagef("missing destination file operand after %s", cli.Quote(sources[0]))
	case r.Has("T") || last == 1 && !intoDirectory(sources[1]):
		r.NeedOperands(2, 2)
		act(sources[0], sources[1])
		return
	default:
		sources, dir = sources[:last], sources[last]
	}
	info, err := r.Stat(dir)
	if err == nil && !info.IsDir() {
		err = sys.ENOTDIR
	}
	r.Must(err, "target %s", dir)
	made := map[string]string{}
	for _, source := range sources {
		destination := cli.Join(dir, cli.Base(source))
		if cli.Base(source) == ".." {
			destination = dir
		}
		if earlier, ok := made[destination]; ok && earlier != source && !r.Has("b", "S", "n") && !isDirectory(r, source) {
			r.Errorf("will not overwrite just-created %s with %s", cli.Quote(destination), cli.Quote(source))
			continue
		}
		if _, err := r.Lstat(source); err == nil {
			made[destination] = source
		}
		act(source, destination)
	}
}

// mayReplace applies -n, -u and -i, and the rules on directories.
func mayReplace(r *cli.Run, source, destination string, from, to fs.FileInfo) bool {
	switch {
	case r.Last("n", "i", "f") == "n" || r.Has("n") && r.Name == "cp":
	case from.IsDir() && !to.IsDir():
		r.Errorf("cannot overwrite non-directory %s with directory %s", cli.Quote(destination), cli.Quote(source))
	case !from.IsDir() && to.IsDir():
		r.Errorf("cannot overwrite directory %s with non-directory", cli.Quote(destination))
	case r.Has("u") && !from.IsDir() && !from.ModTime().After(to.ModTime()):
	default:
		return r.Last("n", "i", "f") != "i" || r.Confirm("overwrite %s", cli.Quote(destination))
	}
	return false
}

// backUp moves a destination aside if that was asked for, and says whether all is well.
func backUp(r *cli.Run, source, destination string) bool {
	if !r.Has("b", "S") {
		return true
	}
	backup := destination + cmp.Or(r.Value("S", ""), "~")
	if sameEntry(r, source, backup) {
		r.Errorf("backing up %s might destroy source", cli.Quote(destination))
		return false
	}
	return !r.Failed(r.Files.Rename(r.Path(destination), r.Path(backup)), "cannot backup %s", destination)
}

// entryPath resolves all of a name but its last part.
func entryPath(r *cli.Run, name string) string {
	dir, _ := canonical(r, cli.Parent(name), "m") // with "m", only an empty name fails
	return path.Join(dir, cli.Base(name))
}

func sameEntry(r *cli.Run, a, b string) bool { return entryPath(r, a) == entryPath(r, b) }

// leadsTo says whether a name, with its links followed, is that file.
func leadsTo(r *cli.Run, name string, file fs.FileInfo) bool {
	info, err := r.Stat(name)
	return err == nil && os.SameFile(info, file)
}

func reportSame(r *cli.Run, source, destination string) {
	r.Errorf("%s and %s are the same file", cli.Quote(source), cli.Quote(destination))
}

// replaceWith makes a link under a fresh name and renames it, so that the name
// is never missing and a failure loses nothing.
func replaceWith(r *cli.Run, name string, link func(path string) error) error {
	temporary := r.Path(cli.Sibling(name))
	if err := link(temporary); err != nil {
		return err
	}
	err := r.Files.Rename(temporary, r.Path(name))
	if _, left := os.Lstat(temporary); left == nil {
		return cmp.Or(err, r.Files.Remove(temporary))
	}
	return err
}
