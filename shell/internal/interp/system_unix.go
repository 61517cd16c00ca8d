//go:build unix

package interp

import (
	"os"
	"os/exec"

	"github.com/bashy/bashy/shell/internal/sys"
)

// Here the system gives a script all that system_windows.go has to make up.

// ownProgram returns the path under which the shell itself supplies a program, or "".
func (*Shell) ownProgram(string) string { return "" }

// isOwn recognises such a path.
func (*Shell) isOwn(string) bool { return false }

// ownFile returns the file that such a path stands for, or "".
func (*Shell) ownFile(string) string { return "" }

// isNamesake reports whether a file in PATH has only its name in common with one of those.
func (*Shell) isNamesake(_, _ string) bool { return false }

// programAt returns the file to run for a command that holds a slash.
func (*Shell) programAt(name string) string { return name }

// startable turns a launch into one that the system can start.
func (*Shell) startable(l sys.Launch) (sys.Launch, error) { return l, nil }

// interpreter returns the program that runs a script which has no #! line.
func (w *world) interpreter() (string, error) {
	if w.signals == nil { // the embedding program may be anything
		return exec.LookPath("bash")
	}
	return os.Executable()
}

// scriptEnviron gives the environment as scripts expect it.
func scriptEnviron(env []string) []string { return env }
