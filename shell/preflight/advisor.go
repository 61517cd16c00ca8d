package preflight

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/bashy/bashy/shell"
	"github.com/bashy/bashy/shell/internal/sys"
)

// A failure is repeated if it happens this often, each within this long of the last.
const (
	repeats      = 3
	repeatWindow = 10 * time.Minute
)

// Advisor explains the failures that the environment decided. It looks at the
// file system afterwards, and never at a program's output.
type Advisor struct {
	// Memory is a folder in which failures are counted across shells, or "".
	Memory string
}

// Advise is a shell.Host's Advise.
func (a Advisor) Advise(f shell.Failure) (hints []string) {
	cause := cmp.Or(aboutProgram(f), aboutRoom(f), aboutPermission(f), aboutDirectory(f))
	if cause != "" {
		hints = append(hints, cause)
	}
	if count := a.count(f); count >= repeats {
		hints = append(hints, fmt.Sprintf("this same command has now failed here %d times with status %d; change something before you run it again", count, f.Status))
	}
	return hints
}

func aboutProgram(f shell.Failure) string {
	name := f.Args[0]
	program := resolve(f.Dir, cmp.Or(f.Path, name))
	switch {
	case f.Err != nil:
	case strings.HasSuffix(f.Args[len(f.Args)-1], "\r"):
		return "this line ends in a carriage return, so the script has CRLF line endings; save it with LF"
	case hasCRLF(program):
		return name + " has CRLF line endings; save it with LF"
	case slices.Contains([]string{"sh", "bash", "bashy"}, name) && len(f.Args) > 1 && hasCRLF(resolve(f.Dir, f.Args[1])):
		return f.Args[1] + " has CRLF line endings; save it with LF"
	case f.Status == 126 && regularOrNothing(program) != "" && !sys.CanAccess(program, sys.Executable):
		return fmt.Sprintf("%s is not executable; run chmod +x %[1]s", name)
	case f.Status == 127 && f.Path == "":
		for _, dir := range []string{".", "node_modules/.bin", ".venv/bin", "venv/bin", "bin"} {
			if regularOrNothing(filepath.Join(f.Dir, dir, name)) != "" {
				return fmt.Sprintf("%s is not on PATH, but there is %s/%[1]s", name, dir)
			}
		}
		return name + " is not installed, or not on PATH; trying again will not help until it is"
	}
	return ""
}

func hasCRLF(path string) bool {
	file, err := os.Open(regularOrNothing(path))
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 256)
	n, _ := file.Read(head)
	first, _, _ := strings.Cut(string(head[:n]), "\n")
	return strings.HasSuffix(first, "\r") && !strings.Contains(first, "\x00")
}

// operands are the first few words that may be paths.
func operands(f shell.Failure) []string {
	const most = 8
	words := slices.DeleteFunc(slices.Clone(f.Args[1:]), func(word string) bool {
		return word == "" || word[0] == '-' || strings.ContainsAny(word, "\n*=")
	})
	return words[:min(len(words), most)]
}

// targets are the folders that a command is likely to have written in.
func targets(f shell.Failure) []string {
	words := operands(f)
	if len(words) == 0 {
		return []string{f.Dir}
	}
	dir := resolve(f.Dir, words[len(words)-1])
	for info, err := os.Stat(dir); (err != nil || !info.IsDir()) && dir != filepath.Dir(dir); info, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	return []string{dir, f.Dir}
}

func aboutRoom(f shell.Failure) string {
	const remedy = "; free some space before you try again"
	for _, dir := range targets(f) {
		if isFull(dir) && (f.Err != nil || !isReader(f)) {
			return "the disk that holds " + dir + " is full" + remedy
		}
	}
	if errors.Is(f.Err, syscall.ENOSPC) || slices.Contains(f.Args, "/dev/full") {
		return "the disk is full" + remedy
	}
	return ""
}

// isReader names the commands whose failure is an answer, rather than a failure to write.
func isReader(f shell.Failure) bool {
	return slices.Contains([]string{"grep", "egrep", "fgrep", "rg", "diff", "cmp", "cat", "ls", "which", "find", "cd", "<"}, f.Args[0])
}

func aboutPermission(f shell.Failure) string {
	writers := []string{"touch", "mkdir", "cp", "mv", "rm", "rmdir", "ln", "tee", "install"}
	refused := errors.Is(f.Err, fs.ErrPermission) || errors.Is(f.Err, syscall.EROFS)
	if isReader(f) || !refused && !slices.Contains(writers, f.Args[0]) {
		return ""
	}
	place := targets(f)[0]
	if refused && len(f.Args) > 1 && regularOrNothing(resolve(f.Dir, f.Args[1])) != "" {
		place = resolve(f.Dir, f.Args[1])
	}
	if sys.CanAccess(place, sys.Writable) {
		return ""
	}
	return place + " is read-only for you; write somewhere else, since trying again will not help"
}

// count returns how often in a row an untested command has failed like this.
func (a Advisor) count(f shell.Failure) int {
	if a.Memory == "" || f.Tested || f.Status == 1 && f.Err == nil && slices.Contains([]string{"grep", "diff", "cmp"}, f.Args[0]) {
		return 0
	}
	const slots = 256 // so that the folder never grows; a clash only forgets
	hash := fnv.New64a()
	fmt.Fprint(hash, f.Dir, f.Args, f.Status)
	key := fmt.Sprintf("%016x", hash.Sum64())
	path, marks := filepath.Join(a.Memory, fmt.Sprint(hash.Sum64()%slots)), ""
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) < repeatWindow {
		if content, _ := os.ReadFile(path); strings.HasPrefix(string(content), key) {
			marks = string(content[len(key):])
		}
	}
	if os.MkdirAll(a.Memory, 0o777) == nil {
		_ = os.WriteFile(path, []byte(key+marks+"."), 0o600) // without memory there is just less advice
	}
	return len(marks) + 1
}
