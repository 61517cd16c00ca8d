package main

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// tree is files by their paths, with slashes.
type tree map[string]file

type file struct {
	data []byte
	mode fs.FileMode
}

// share is all of a package but its binary. It is laid out like /usr, and
// "self install" looks for it there.
func (r *release) share() (tree, error) {
	generated := filepath.Join(r.scratch, "share")
	if _, err := run(nil, "go", "run", "./cmd/internal/generate", "-share", generated); err != nil {
		return nil, err
	}
	files := tree{}
	err := files.add("share", generated)
	for _, name := range []string{"README.md", "LICENSE", "NOTICE", "docs", "examples"} {
		err = errors.Join(err, files.add("share/bashy/"+name, name))
	}
	return files, err
}

// add reads a file or a folder. Modes do not depend on the checkout's.
func (t tree) add(name, source string) error {
	return filepath.WalkDir(source, func(at string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		below, _ := filepath.Rel(source, at) // the walk is below source
		added := file{mode: 0o644}
		if added.data, err = os.ReadFile(at); bytes.HasPrefix(added.data, []byte("#!")) {
			added.mode = 0o755
		}
		t[path.Join(name, filepath.ToSlash(below))] = added
		return err
	})
}

func (t tree) with(more tree) tree {
	both := maps.Clone(t)
	maps.Copy(both, more)
	return both
}

func (t tree) names() []string { return slices.Sorted(maps.Keys(t)) }

// write gives files and folders their modes whatever the umask.
func (t tree) write(dir string) error {
	for name, f := range t {
		at := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(at), 0o755), os.WriteFile(at, f.data, f.mode), os.Chmod(at, f.mode)); err != nil {
			return err
		}
	}
	return filepath.WalkDir(dir, func(at string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(at, 0o755)
	})
}
