package preflight

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bashy/bashy/shell"
)

// maxFolders bounds the search for a file that is not where a command looked.
const maxFolders = 500

// aboutDirectory finds a file that a command lacked, in another folder of the project.
func aboutDirectory(f shell.Failure) string {
	for _, name := range wantedFiles(f) {
		if _, err := os.Lstat(resolve(f.Dir, name)); err == nil || filepath.IsAbs(name) {
			continue
		}
		if dir := folderWith(f.Dir, name); dir != "" {
			return fmt.Sprintf("there is no %s in %s, but there is %s; you may be in the wrong directory", name, f.Dir, filepath.Join(dir, name))
		}
	}
	return ""
}

// wantedFiles are the words that look like paths, and what a build tool reads unasked.
func wantedFiles(f shell.Failure) []string {
	name := f.Args[0]
	if f.Err != nil && !errors.Is(f.Err, fs.ErrNotExist) {
		return nil
	}
	if f.Status == 127 && strings.Contains(name, "/") {
		return []string{name}
	}
	takesFiles := f.Err != nil || slices.Contains([]string{"cat", "ls", "cp", "mv", "head", "tail", "wc"}, name)
	files := slices.DeleteFunc(operands(f), func(word string) bool { return !takesFiles && !strings.ContainsAny(word, "./") })
	implied := map[string]string{"make": "Makefile", "npm": "package.json", "yarn": "package.json", "cargo": "Cargo.toml", "go": "go.mod", "mvn": "pom.xml"}[name]
	searchesUpward := name != "make" && name != "mvn"
	if implied != "" && (!searchesUpward || ancestorWith(f.Dir, implied) == "") {
		files = append(files, implied)
	}
	return files
}

func ancestorWith(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// folderWith looks above dir as far as its repository's root, then below dir, then below that root.
func folderWith(dir, name string) string {
	root := ancestorWith(dir, ".git")
	if root == "" {
		root = dir // outside a repository, what lies around is not the project
	}
	if above := ancestorWith(dir, name); len(above) >= len(root) || above == filepath.Dir(dir) {
		return above
	}
	queue := []string{dir, root}
	for i := 0; i < min(len(queue), maxFolders); i++ {
		if _, err := os.Lstat(filepath.Join(queue[i], name)); err == nil {
			return queue[i]
		}
		entries, _ := os.ReadDir(queue[i]) // one that cannot be read has nothing
		for _, entry := range entries {
			if entry.IsDir() && entry.Name()[0] != '.' && entry.Name() != "node_modules" && len(queue) < maxFolders {
				queue = append(queue, filepath.Join(queue[i], entry.Name()))
			}
		}
	}
	return ""
}
