package archive

import (
	"archive/tar"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bashy/bashy/internal/platform"
	"github.com/bashy/bashy/shell/internal/pattern"
	"github.com/bashy/bashy/shell/internal/userland/cli"
	"github.com/bashy/bashy/shell/internal/userland/clock"
	"github.com/bashy/bashy/shell/internal/userland/inode"
)

// unpacker writes only under its root: it refuses ".." in names, and never
// writes through a symbolic link that leads elsewhere.
type unpacker struct {
	*cli.Run
	root  string // with no links in it
	strip int
	width int           // of the owner and size in a listing, which only grows
	dirs  []*tar.Header // finished last, since filling one changes its time
}

func read(r *cli.Run) {
	name := r.Value("f", "-")
	if info, err := r.Stat(name); name == "-" || r.IsDescriptor(name) || err == nil && !info.Mode().IsRegular() {
		r.FallBack() // once a pipe is read, an unknown compression could not be handed on
	}
	in, err := r.Open(name)
	if tarFailed(r, err, name, "open") {
		return
	}
	defer in.Close()
	u := unpacker{Run: r, strip: r.Int(r.Value("strip-components", "0"), 0, "Invalid number of elements")}
	if u.root, err = filepath.EvalSymlinks(directoryFor(r, len(r.Operands))); !tarFailed(r, err, r.Value("C", "."), "open") {
		u.readMembers(tar.NewReader(decompressed(r, in)))
	}
	for _, dir := range slices.Backward(u.dirs) {
		if path, err := filepath.EvalSymlinks(filepath.Join(u.root, dir.Name)); err == nil && u.contains(path) {
			u.restore(path, dir)
		}
	}
}

func decompressed(r *cli.Run, in *cli.Reader) io.Reader {
	switch {
	case startsWith(in, gzipMagic):
		source, err := gzip.NewReader(in)
		r.Check(err)
		return source
	case startsWith(in, "BZh9"):
		return bzip2.NewReader(in)
	}
	return in
}

func (u *unpacker) readMembers(archive *tar.Reader) {
	found := map[string]bool{}
	for first := true; ; first = false {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			u.HasFallback = u.HasFallback && first
			u.FallBack()
			u.Fatalf("This does not look like a whole tar archive: %v", err)
		}
		if !u.wanted(header, found) {
			continue
		}
		if u.Has("t") && u.Has("v") {
			u.describe(header)
		} else if u.Has("t") || u.Has("v") && !u.Has("O") {
			u.Out.TextLine(u.Escape(header.Name), '\n')
		}
		if u.Has("x") && u.Has("O") {
			_, err = io.Copy(u.Out, archive)
			u.Check(err)
		} else if u.Has("x") {
			tarFailed(u.Run, u.extract(header, archive), header.Name, "extract")
		}
	}
	for _, name := range u.Operands {
		if !found[name] {
			u.Errorf("%s: Not found in archive", name)
		}
	}
}

func (u *unpacker) describe(header *tar.Header) {
	mode, name := inode.ModeString(header.FileInfo().Mode()), u.Escape(header.Name)
	switch header.Typeflag {
	case tar.TypeSymlink:
		name += " -> " + u.Escape(header.Linkname)
	case tar.TypeLink:
		mode, name = "h"+mode[1:], name+" link to "+u.Escape(header.Linkname)
	}
	if u.Has("numeric-owner") {
		header.Uname, header.Gname = "", ""
	}
	owner := cmp.Or(header.Uname, strconv.Itoa(header.Uid)) + "/" + cmp.Or(header.Gname, strconv.Itoa(header.Gid))
	u.width = max(u.width, 18, len(owner)+len(fmt.Sprint(header.Size)))
	u.Out.Printf("%s %s %*d %s %s\n", mode, owner, u.width-len(owner), header.Size, clock.Format("%F %R", header.ModTime.In(clock.Zone(u.Run))), name)
}

func (u *unpacker) wanted(header *tar.Header, found map[string]bool) bool {
	wanted := len(u.Operands) == 0
	for _, name := range u.Operands {
		matches := u.Has("wildcards") && (pattern.Compile(name, 0).Match(header.Name) || pattern.Compile(name+"/*", 0).Match(header.Name))
		if matches || strings.HasPrefix(header.Name+"/", strings.TrimRight(name, "/")+"/") {
			wanted, found[name] = true, true
		}
	}
	for name := header.Name; wanted && name != "." && name != "/"; name = cli.Parent(name) {
		wanted = !cli.MatchesSuffix(u.Values("exclude"), name)
	}
	return wanted && header.Typeflag != tar.TypeXGlobalHeader
}

func (u *unpacker) contains(path string) bool {
	relative, err := filepath.Rel(u.root, path)
	return err == nil && filepath.IsLocal(relative)
}

func (u *unpacker) stripped(name string) string {
	parts := strings.FieldsFunc(name, func(c rune) bool { return c == '/' })
	return strings.Join(parts[min(u.strip, len(parts)):], "/")
}

// locate makes a name's parents, and gives its path if that is under the root.
func (u *unpacker) locate(name string) (string, error) {
	name = platform.SystemPath(u.root, name)
	escapes, parts, dir := errors.New("the name leads out of the directory"), strings.Split(name, "/"), u.root
	if slices.Contains(parts, "..") || !filepath.IsLocal(name) {
		return "", escapes
	}
	for _, part := range parts[:len(parts)-1] {
		dir = filepath.Join(dir, part)
		info, err := os.Lstat(dir)
		if err != nil {
			err = u.Files.Mkdir(dir, fs.ModePerm&^u.Umask)
		} else if inode.IsLink(info) {
			if dir, err = filepath.EvalSymlinks(dir); err == nil && !u.contains(dir) {
				err = escapes
			}
		}
		if err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, parts[len(parts)-1]), nil
}

func (u *unpacker) extract(header *tar.Header, content io.Reader) error {
	if header.Name = u.stripped(header.Name); header.Name == "" {
		return nil
	}
	path, err := u.locate(header.Name)
	if err != nil {
		return err
	}
	isDir := header.Typeflag == tar.TypeDir
	if isDir {
		u.dirs = append(u.dirs, header)
	}
	if old, err := os.Lstat(path); err == nil && old.IsDir() && (isDir || path == u.root) {
		return nil
	}
	if isDir {
		_ = u.Files.Remove(path) // if something stays in the way, Mkdir says so
		return u.Files.Mkdir(path, 0o700)
	}
	// The member is whole before it takes the place of what has its name.
	temporary := cli.Sibling(path)
	defer func() { _ = u.Files.Remove(temporary) }() // it is gone already if all went well
	if err := u.materialize(temporary, header, content); err != nil {
		return err
	}
	return u.Files.Rename(temporary, path)
}

func (u *unpacker) materialize(path string, header *tar.Header, content io.Reader) error {
	switch header.Typeflag {
	case tar.TypeSymlink:
		if err := u.Files.Symlink(header.Linkname, path); err != nil {
			return err
		}
		_ = u.Files.Lchtimes(path, time.Now(), header.ModTime) // not every system keeps them
		return nil
	case tar.TypeLink:
		target, err := u.locate(u.stripped(header.Linkname))
		if err != nil {
			return err
		}
		return u.Files.Link(target, path)
	case tar.TypeFifo, tar.TypeChar, tar.TypeBlock:
		err := u.Files.Mknod(path, header.FileInfo().Mode().Type()|0o600, uint32(header.Devmajor), uint32(header.Devminor))
		if err == nil {
			u.restore(path, header)
		}
		return err
	}
	file, err := u.Files.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(file, content)
	if err = cmp.Or(err, file.Close()); err == nil {
		u.restore(path, header)
	}
	return err
}

func (u *unpacker) restore(path string, header *tar.Header) {
	mode, isRoot := inode.Mode(uint32(header.Mode)), os.Geteuid() == 0
	if !isRoot && !u.Has("p") {
		mode = mode.Perm() &^ u.Umask
	}
	if isRoot && (u.Has("o") || tarFailed(u.Run, u.Files.Lchown(path, header.Uid, header.Gid), header.Name, "change ownership")) {
		mode &^= fs.ModeSetuid | fs.ModeSetgid // they would lend root's rights
	}
	tarFailed(u.Run, u.Files.Chmod(path, mode), header.Name, "change mode")
	tarFailed(u.Run, u.Files.Chtimes(path, time.Time{}, header.ModTime), header.Name, "utime")
}
