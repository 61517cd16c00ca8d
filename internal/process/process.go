// Package process finds and controls the programs that verbs start. It imports
// only environ and platform.
package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/bashy/bashy/internal/environ"
	"github.com/bashy/bashy/internal/platform"
)

// Find resolves a program's name as seen from dir, by the PATH in env.
func Find(name, dir string, env environ.Env) (string, error) {
	if runtime.GOOS == "windows" && (name == "sh" || name == "bash") { // where PATH's bash starts WSL
		return os.Executable()
	}
	if filepath.Base(name) != name {
		return platform.FindProgram(Resolve(dir, name))
	}
	for _, folder := range filepath.SplitList(env.Get("PATH")) {
		if path, err := platform.FindProgram(Resolve(dir, filepath.Join(folder, name))); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %w", name, exec.ErrNotFound)
}

// Resolve makes absolute a path that is relative to dir.
func Resolve(dir, path string) string {
	if path = platform.SystemPath(dir, path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
