package files

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/bashy/bashy/shell/internal/sys"
	"github.com/bashy/bashy/shell/internal/userland/cli"
	"github.com/bashy/bashy/shell/internal/userland/inode"
)

// Cp is cp.
var Cp = cli.Tool{
	Name: "cp", Summary: "Copy files and directories", Usage: destinationUsage,
	Example: "echo hi >a; cp a b", Effects: "read write destroy", Main: cp,
	Options: `
		-a --archive  the same as -dRp
		-r -R --recursive  copy directories
		-p  keep modes, owners and times
		--preserve[=LIST]  keep some of mode, ownership, timestamps, links, all
		--no-preserve=LIST  do not keep some of those
		--reflink[=WHEN]  accepted; the system shares blocks where it can
		-d  copy symbolic links as links, and keep hard links
		-P --no-dereference  copy symbolic links as links
		-L --dereference  follow symbolic links
		-H  follow only those that are operands
		-f --force  remove a destination that cannot be opened
		--remove-destination  remove each destination first
		-i --interactive  ask before overwriting
		-n --no-clobber  never overwrite
		-u --update  overwrite only what is older
		-l --link  make hard links, not copies
		-s --symbolic-link  make symbolic links, not copies
		--parents  keep the whole of each source's name` + destinationOptions,
}

type copier struct {
	*cli.Run
	recursive, verbose, unlinking  bool
	follow                         string // L always, H for operands, anything else never
	keepMode, keepOwner, keepTimes bool
	forgetMode                     bool                // new files get the default mode, not their source's
	copies                         map[inode.ID]string // nil unless hard links are kept
	ancestors                      []fs.FileInfo
}

func cp(r *cli.Run) {
	kept := strings.Join(r.Values("preserve"), ",")
	keeps := func(what string) bool {
		return r.Has("a") || strings.Contains(kept, what) || strings.Contains(kept, "all")
	}
	usual := r.Has("p") || slices.Contains(r.Values("preserve"), "")
	c := copier{
		Run: r, recursive: r.Has("r", "a"), verbose: r.Has("v"), unlinking: r.Has("remove-destination"), follow: r.Last("L", "H", "P", "d", "a"),
		keepMode: usual || keeps("mode"), keepOwner: usual || keeps("ownership"), keepTimes: usual || keeps("timestamps"),
	}
	dropped := strings.Join(r.Values("no-preserve"), ",")
	for what, keep := range map[string]*bool{"mode": &c.keepMode, "ownership": &c.keepOwner, "timestamps": &c.keepTimes} {
		*keep = *keep && !strings.Contains(dropped, what) && !strings.Contains(dropped, "all")
	}
	c.forgetMode = strings.Contains(dropped, "mode") || strings.Contains(dropped, "all")
	if reflink := r.Value("reflink", "auto"); reflink != "auto" && reflink != "never" {
		r.Unsupported("--reflink=always")
	}
	if c.follow == "" && !c.recursive {
		c.follow = "L"
	}
	if keeps("links") || r.Has("d") {
		c.copies = map[inode.ID]string{}
	}
	if slices.ContainsFunc(r.Operands, r.IsDescriptor) || r.Has("parents") {
		r.FallBack()
	}
	eachDestination(r, func(name string) bool { return isDirectory(r, name) }, func(source, destination string) {
		if r.Has("parents") {
			destination = cli.Join(cli.Parent(destination), source)
			makeDirectory(r, cli.Parent(destination), fs.ModePerm&^r.Umask, true)
		}
		if r.IsDescriptor(source) || r.IsDescriptor(destination) {
			c.copyStream(source, destination)
		} else {
			c.copy(source, destination)
		}
	})
}

func (c *copier) copyStream(source, destination string) {
	in := c.MustOpen(source)
	defer in.Close()
	if out, err := c.Create(destination, os.O_TRUNC); !c.Failed(err, "cannot create regular file %s", destination) {
		defer out.Close()
		in.CopyTo(out)
		c.Failed(in.Err, "error reading %s", source)
	}
}

// copy says whether the source is wholly copied.
func (c *copier) copy(source, destination string) bool {
	c.CheckCancelled()
	stat := c.Lstat
	if c.follow == "L" || c.follow == "H" && len(c.ancestors) == 0 {
		stat = c.Stat
	}
	from, err := stat(source)
	if c.Failed(err, "cannot stat %s", source) {
		return false
	}
	if from.IsDir() {
		return c.copyDirectory(source, destination, from)
	}
	special := inode.IsLink(from) || c.recursive && !from.Mode().IsRegular()
	earlier := c.copies[inode.Of(from).ID]
	if !c.makeWay(source, destination, from, special || earlier != "" || c.unlinking || c.Has("l", "s") && c.Has("f")) {
		return false
	}
	c.announce(source, destination)
	path := c.Path(destination)
	switch {
	case c.Has("s"):
		return !c.Failed(c.Files.Symlink(source, path), "cannot create symbolic link %s to %s", destination, source)
	case earlier != "" || c.Has("l"):
		return !c.Failed(c.Files.Link(c.Path(cmp.Or(earlier, source)), path), "cannot create hard link %s to %s", destination, source)
	case special && c.Failed(c.copySpecial(source, path, from), "cannot create special file %s", destination):
		return false
	case !special && !c.copyContent(source, destination, from):
		return false
	}
	if details := inode.Of(from); c.copies != nil && details.Links > 1 {
		c.copies[details.ID] = destination
	}
	return c.keepAttributes(destination, from)
}

func (c *copier) announce(source, destination string) {
	if c.verbose {
		c.Out.Printf("%s -> %s\n", cli.Quote(source), cli.Quote(destination))
	}
}

// makeWay deals with a destination that exists, and says whether to go on.
func (c *copier) makeWay(source, destination string, from fs.FileInfo, unlink bool) bool {
	to, err := c.Lstat(destination)
	switch {
	case err != nil:
		return true
	case c.Has("n"):
		return false
	case os.SameFile(from, to) || leadsTo(c.Run, source, to) || !unlink && leadsTo(c.Run, destination, from):
		reportSame(c.Run, source, destination)
		return false
	case !mayReplace(c.Run, source, destination, from, to):
		return false
	case c.Has("b", "S"):
		return backUp(c.Run, source, destination)
	case unlink:
		return !c.Failed(c.Files.Remove(c.Path(destination)), "cannot remove %s", destination)
	}
	if _, err := c.Stat(destination); errors.Is(err, fs.ErrNotExist) {
		c.Errorf("not writing through dangling symlink %s", cli.Quote(destination))
		return false
	}
	return true
}

func (c *copier) copySpecial(source, path string, from fs.FileInfo) error {
	if !inode.IsLink(from) {
		details := inode.Of(from)
		return c.Files.Mknod(path, from.Mode()&^c.Umask, details.Major, details.Minor)
	}
	target, err := os.Readlink(c.Path(source))
	if err != nil {
		return err
	}
	return c.Files.Symlink(target, path)
}

// copyStep is how much is copied between looks at the context.
const copyStep = 8 << 20

func (c *copier) copyContent(source, destination string, from fs.FileInfo) bool {
	in, err := sys.Open(c.Path(source))
	if c.Failed(err, "cannot open %s for reading", source) {
		return false
	}
	defer in.Close()
	path, mode := c.Path(destination), from.Mode().Perm()&^c.Umask
	if c.forgetMode {
		mode = 0o666 &^ c.Umask
	}
	out, err := c.Files.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil && c.Has("f") && c.Files.Remove(path) == nil {
		out, err = c.Files.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	}
	if errors.Is(err, syscall.EISDIR) {
		err = sys.ENOTDIR // the name ends in a slash
	}
	if c.Failed(err, "cannot create regular file %s", destination) {
		return false
	}
	defer out.Close()
	if inode.IsSparse(from) && cli.RegularFile(out) != nil {
		err = c.copySparse(out, in)
	}
	for ; err == nil; c.CheckCancelled() {
		_, err = io.CopyN(out, in, copyStep)
	}
	if errors.Is(err, io.EOF) {
		err = out.Close()
	}
	return !c.Failed(err, "error copying %s to %s", source, destination)
}

// copySparse seeks over blocks of zeros, so that the copy of a disk image takes
// no more room than the image. Like io.CopyN it ends with io.EOF.
func (c *copier) copySparse(out, in *os.File) error {
	block, zeros := make([]byte, 64<<10), make([]byte, 64<<10)
	for offset := int64(0); ; c.CheckCancelled() {
		n, err := in.Read(block)
		if err != nil {
			return cmp.Or(out.Truncate(offset), err)
		}
		if !bytes.Equal(block[:n], zeros[:n]) {
			if _, err := out.WriteAt(block[:n], offset); err != nil {
				return err
			}
		}
		offset += int64(n)
	}
}

func (c *copier) copyDirectory(source, destination string, from fs.FileInfo) bool {
	to, err := c.Stat(destination)
	resolved, _ := canonical(c.Run, source, "m") // with "m", only an empty name fails
	switch {
	case !c.recursive:
		c.Errorf("-r not specified; omitting directory %s", cli.Quote(source))
	case err == nil && os.SameFile(from, to):
		reportSame(c.Run, source, destination)
	case err == nil && !to.IsDir():
		c.Errorf("cannot overwrite non-directory %s with directory %s", cli.Quote(destination), cli.Quote(source))
	case slices.ContainsFunc(c.ancestors, func(other fs.FileInfo) bool { return os.SameFile(from, other) }):
		c.Errorf("cannot copy cyclic symbolic link %s", cli.Quote(source))
	case isWithin(resolved, entryPath(c.Run, destination)):
		c.Errorf("cannot copy a directory, %s, into itself, %s", cli.Quote(source), cli.Quote(destination))
	case err == nil:
		return c.copyEntries(source, destination, from) && c.keepAttributes(destination, from)
	case !c.Failed(c.Files.Mkdir(c.Path(destination), from.Mode().Perm()&^c.Umask|0o700), "cannot create directory %s", destination):
		c.announce(source, destination)
		whole := c.copyEntries(source, destination, from)
		if from.Mode()&0o700 != 0o700 {
			c.Failed(c.Files.Chmod(c.Path(destination), from.Mode().Perm()&^c.Umask), "setting permissions for %s", destination)
		}
		return c.keepAttributes(destination, from) && whole
	}
	return false
}

func (c *copier) copyEntries(source, destination string, from fs.FileInfo) bool {
	entries, err := c.ReadDir(source)
	whole := !c.Failed(err, "cannot access %s", source)
	c.ancestors = append(c.ancestors, from)
	for _, entry := range entries {
		whole = c.copy(cli.Join(source, entry.Name()), cli.Join(destination, entry.Name())) && whole
	}
	c.ancestors = c.ancestors[:len(c.ancestors)-1]
	return whole
}

func (c *copier) keepAttributes(name string, from fs.FileInfo) bool {
	path, details, mode := c.Path(name), inode.Of(from), from.Mode()
	if c.keepOwner && c.Files.Lchown(path, details.UID, details.GID) != nil {
		mode &^= fs.ModeSetuid | fs.ModeSetgid // they would now lend another user's rights
	}
	if inode.IsLink(from) {
		if c.keepTimes {
			_ = c.Files.Lchtimes(path, details.Accessed, from.ModTime()) // not every system keeps them
		}
		return true
	}
	if c.keepTimes && c.Failed(c.Files.Chtimes(path, details.Accessed, from.ModTime()), "preserving times for %s", name) {
		return false
	}
	return !c.keepMode || !c.Failed(c.Files.Chmod(path, mode), "preserving permissions for %s", name)
}
