package platform

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
)

// ProgramKind says how a file is started.
type ProgramKind int

// The kinds of program.
const (
	NoProgram   ProgramKind = iota
	Binary                  // Windows starts it
	Interpreted             // by its #! line
	Batch                   // by cmd.exe: its extension is in PATHEXT
)

func extensions() []string {
	return filepath.SplitList(strings.ToLower(cmp.Or(os.Getenv("PATHEXT"), ".com;.exe;.bat;.cmd")))
}

// KindOf tells a program by its name or its first bytes: Windows has no mode bit for it.
func KindOf(path string) ProgramKind {
	extension := strings.ToLower(filepath.Ext(path))
	switch magic := firstBytes(path); {
	case magic == "#!":
		return Interpreted
	case extension == ".exe" || extension == ".com" || extension == "" && magic == "MZ": // the Store's aliases cannot be read
		return Binary
	case extension == ".bat" || extension == ".cmd" || extension != "" && slices.Contains(extensions(), extension):
		return Batch
	}
	return NoProgram
}

func firstBytes(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	magic := make([]byte, 2)
	n, _ := io.ReadFull(f, magic) // a shorter file is no program
	return string(magic[:n])
}

// ProgramSuffixes returns what may follow a system path in the name of the
// program that it stands for. The bare name goes first, as in Git Bash, so
// that npm's sh script wins over the batch file beside it.
func ProgramSuffixes(path string) []string {
	// One listing spares a dozen calls in each folder of PATH that lacks the name.
	if pattern, err := windows.UTF16PtrFromString(path + "*"); err == nil {
		search, err := windows.FindFirstFile(pattern, new(windows.Win32finddata))
		if err != nil {
			return nil
		}
		_ = windows.FindClose(search)
	}
	return append([]string{""}, extensions()...)
}

// FindProgram returns the file that holds the program at a system path.
func FindProgram(path string) (string, error) {
	for _, suffix := range ProgramSuffixes(path) {
		if info, err := os.Stat(path + suffix); err == nil && !info.IsDir() && KindOf(path+suffix) != NoProgram {
			return path + suffix, nil
		}
	}
	return "", &exec.Error{Name: path, Err: exec.ErrNotFound}
}

// StartsByItself reports whether the system can start a program without a shell's help.
func StartsByItself(path string) bool { return KindOf(path) == Binary }

// ProgramName is the name that a program was called by, given its first argument.
func ProgramName(called string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(called)), ".exe")
}
