package preflight

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bashy/bashy/shell/internal/tool"
)

// followUnseen does what rm, mv and cp could not: tools look at the real file
// system, which lacks the files that the script would have made or moved.
func (r *rehearsal) followUnseen(name string, c *tool.Call) {
	line := call{words: c.Args}
	var paths []string
	for _, arg := range c.Args[1:] {
		if arg != "" && arg[0] != '-' {
			paths = append(paths, resolve(c.Dir, arg))
		}
	}
	switch {
	case name == "rm":
		for _, path := range paths {
			if info := r.unseen(path); info != nil && (!info.IsDir() || line.has("rR") || line.says("--recursive")) {
				r.removeUnseen(path)
			}
		}
	case (name == "mv" || name == "cp") && len(paths) == 2 && !line.has("ntbi"):
		from, to := paths[0], paths[1]
		source := r.unseen(from)
		if source == nil {
			return
		}
		if target := r.lookAt(to); target != nil && target.IsDir() {
			to = filepath.Join(to, filepath.Base(from))
		}
		if name == "mv" {
			_ = r.Rename(from, to) // taking notes cannot fail
		} else {
			r.noteOpening(to, os.O_WRONLY|os.O_TRUNC, source.Mode())
		}
	}
}

// unseen describes a file that only the script would have made, or is nil.
func (r *rehearsal) unseen(path string) fs.FileInfo {
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	info, _ := r.Stat(path)
	return info
}

func (r *rehearsal) removeUnseen(root string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, path := range slices.Sorted(maps.Keys(r.changed)) {
		if path == root || strings.HasPrefix(path, root+string(filepath.Separator)) {
			r.lose(path, "removed")
			r.changed[path] = change{gone: true, lost: true}
		}
	}
}

// namedPipeRead is the named pipe that a tool would read, or "". Reading it
// would take the data from its real reader.
func namedPipeRead(name string, c *tool.Call) string {
	if slices.Contains([]string{"rm", "mv", "ln", "ls", "stat", "chmod", "touch", "find", "mkfifo"}, name) {
		return ""
	}
	for _, arg := range c.Args[1:] {
		path := resolve(c.Dir, arg)
		ownStream := strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/dev/std")
		if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 && !ownStream {
			return arg
		}
	}
	return ""
}
