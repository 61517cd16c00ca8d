//go:build unix

package platform

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// IsAbs reports whether a path needs no working directory.
func IsAbs(path string) bool { return strings.HasPrefix(path, "/") }

// SystemPath gives the system's spelling of a path that is used in dir. One
// that is relative stays so.
func SystemPath(_, path string) string { return path }

// ShellPath gives the shell's spelling of a path.
func ShellPath(path string) string { return path }

// SplitList cuts a list such as PATH, and keeps its empty entries.
func SplitList(list string) []string { return strings.Split(list, ":") }

// Environ gives a script's environment as a program that runs in dir needs it.
func Environ(_ string, env []string) []string { return env }

// ReadDir lists a directory in the system's own order, by the names that scripts use.
func ReadDir(dir *os.File) ([]fs.DirEntry, error) { return dir.ReadDir(-1) }

// ProgramSuffixes returns what may follow a system path in the name of the program that it stands for.
func ProgramSuffixes(string) []string { return []string{""} }

// FindProgram returns the file that holds the program at a system path.
func FindProgram(path string) (string, error) { return exec.LookPath(path) }

// StartsByItself reports whether the system can start a program without a shell's help.
func StartsByItself(string) bool { return true }

// ReadFile reads a file that another process may be replacing.
func ReadFile(path string) ([]byte, error) { return os.ReadFile(path) }

// Rename replaces a file that another process may be reading.
func Rename(from, to string) error { return os.Rename(from, to) }

// Remove removes a file that another process may be reading.
func Remove(path string) error { return os.Remove(path) }

// CanName reports whether the system would give a file exactly that relative path.
func CanName(string) bool { return true }

// Unreserved changes a file's name only if the system keeps it for a device.
func Unreserved(name string) string { return name }

// ProgramName is the name that a program was called by, given its first argument.
func ProgramName(called string) string { return strings.TrimSuffix(filepath.Base(called), ".exe") }
