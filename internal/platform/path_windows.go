package platform

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"
)

// Windows refuses some characters in a name, and drops a dot or a space at its
// end. Like Git Bash and WSL, we store those this far up, in Unicode's private area.
const (
	refused      = `"*:<>?|`
	privateShift = 0xf000
)

var mounts struct {
	once          sync.Once
	temp, program string
}

func findMounts() {
	temp := os.Getenv(TempVariable)
	if temp == "" {
		temp = os.TempDir()
	}
	if long, err := filepath.EvalSymlinks(temp); err == nil { // TEMP often holds an 8.3 name
		temp = long
	}
	self, _ := os.Executable() // Windows always knows
	mounts.temp, mounts.program = filepath.ToSlash(temp), filepath.ToSlash(filepath.Dir(self))
}

// TempDir is the folder that scripts know as /tmp.
func TempDir() string {
	mounts.once.Do(findMounts)
	return mounts.temp
}

func programDir() string {
	mounts.once.Do(findMounts)
	return mounts.program
}

func isSeparator(c byte) bool { return c == '/' || c == '\\' }
func isLetter(c byte) bool    { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// endsPart reports whether a part of the path ends at i.
func endsPart(path string, i int) bool {
	return i == len(path) || i < len(path) && isSeparator(path[i])
}

// hasDrive recognises C: and C:/x. Something like a:b is a file's name.
func hasDrive(path string) bool { return endsPart(path, 2) && isLetter(path[0]) && path[1] == ':' }

// hasShellDrive recognises /c and /c/x.
func hasShellDrive(path string) bool {
	return endsPart(path, 2) && path[0] == '/' && isLetter(path[1])
}

func isNetwork(path string) bool {
	return len(path) > 2 && isSeparator(path[0]) && isSeparator(path[1]) && !isSeparator(path[2])
}

// cutFolder returns what follows folder in path.
func cutFolder(path, folder string) (rest string, ok bool) {
	if !endsPart(path, len(folder)) || !strings.EqualFold(path[:len(folder)], folder) {
		return "", false
	}
	return path[len(folder):], true
}

// IsAbs reports whether a path needs no working directory, beyond its drive.
func IsAbs(path string) bool { return path != "" && isSeparator(path[0]) || hasDrive(path) }

// SystemPath gives the system's spelling of a path that is used in dir. One
// that is relative stays so, and so does a device other than /dev/null.
func SystemPath(dir, path string) string {
	switch path = filepath.ToSlash(path); {
	case path == "/dev/null":
		return os.DevNull
	case strings.HasPrefix(path, "/dev/"):
		return path
	case strings.HasPrefix(path, "//?/") || strings.HasPrefix(path, "//./"):
		return filepath.FromSlash(path)
	}
	root, rest := splitRoot(dir, path)
	if rest == "" && strings.HasSuffix(root, ":") {
		rest = "/"
	}
	return root + storedNames(rest)
}

// splitRoot cuts a path after the drive or the mounted folder that it starts with.
func splitRoot(dir, path string) (root, rest string) {
	switch {
	case hasDrive(path):
		return path[:2], path[2:]
	case !IsAbs(path) || isNetwork(path):
		return "", path
	}
	path = "/" + strings.TrimLeft(path, "/")
	if hasShellDrive(path) {
		return strings.ToUpper(path[1:2]) + ":", path[2:]
	}
	if rest, ok := cutFolder(path, "/tmp"); ok {
		return TempDir(), rest
	}
	for _, bin := range []string{"/bin", "/usr/bin"} {
		if rest, ok := cutFolder(path, bin); ok {
			return programDir(), rest
		}
	}
	if _, ok := cutFolder(path, "/etc"); ok { // anyone may make C:/etc, and login shells run what is there
		return programDir(), path
	}
	return filepath.ToSlash(filepath.VolumeName(dir)), path
}

func storedNames(path string) string {
	var stored []byte
	for i := range len(path) {
		c := path[i]
		if c > 0 && c < ' ' || strings.IndexByte(refused, c) >= 0 || isDropped(path, i) {
			if stored == nil {
				stored = []byte(path[:i])
			}
			stored = utf8.AppendRune(stored, privateShift+rune(c))
		} else if stored != nil {
			stored = append(stored, c)
		}
	}
	if stored == nil {
		return path
	}
	return string(stored)
}

func isDropped(path string, i int) bool {
	if path[i] != '.' && path[i] != ' ' || !endsPart(path, i+1) {
		return false
	}
	name := path[strings.LastIndexByte(path[:i], '/')+1 : i+1]
	return name != "." && name != ".."
}

// shownNames undoes storedNames.
func shownNames(path string) string {
	if !strings.Contains(path, "\xef") {
		return path
	}
	return strings.Map(func(r rune) rune {
		if c := r - privateShift; c > 0 && c < ' ' || c > 0 && strings.ContainsRune(refused+". ", c) {
			return c
		}
		return r
	}, path)
}

// ShellPath gives the shell's spelling of a path.
func ShellPath(path string) string {
	if path = filepath.ToSlash(path); hasDrive(path) {
		if rest, ok := cutFolder(path, TempDir()); ok {
			path = "/tmp" + rest
		} else {
			path = "/" + strings.ToLower(path[:1]) + strings.TrimSuffix(path[2:], "/")
		}
	}
	return shownNames(path)
}

type shownEntry struct {
	fs.DirEntry
	name string
}

func (e shownEntry) Name() string { return e.name }

// ReadDir lists a directory in the system's own order, by the names that scripts use.
func ReadDir(dir *os.File) ([]fs.DirEntry, error) {
	entries, err := dir.ReadDir(-1)
	for i, entry := range entries {
		if name := shownNames(entry.Name()); name != entry.Name() {
			entries[i] = shownEntry{entry, name}
		}
	}
	return entries, err
}
