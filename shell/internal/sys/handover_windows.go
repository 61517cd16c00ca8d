package sys

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/bashy/bashy/internal/platform"
)

func isSelf(path string) bool {
	self, _ := os.Executable() // Windows always knows
	ours, _ := os.Stat(self)
	theirs, err := os.Stat(path)
	return err == nil && os.SameFile(ours, theirs)
}

// handOver prepares a launch of this program, which takes the shell's spelling
// of paths. It returns what to call once that has started.
func handOver(l Launch, attr *os.ProcAttr) (done func()) {
	var numbered []string
	for n, f := range l.Files {
		if f == nil || n < 3 {
			continue
		}
		if h, err := duplicate(f, true); err == nil { // else it is closed in the child
			attr.Sys.AdditionalInheritedHandles = append(attr.Sys.AdditionalInheritedHandles, syscall.Handle(h))
			numbered = append(numbered, fmt.Sprintf("%d:%d", n, h))
		}
	}
	attr.Env = append(slices.Clone(l.Env), platform.TempVariable+"="+platform.TempDir(),
		platform.FilesVariable+"="+strings.Join(numbered, " "), fmt.Sprint(platform.IgnoredVariable, "=", uint64(l.Ignored)))
	for i, entry := range attr.Env { // Windows itself reads these
		if name, list, _ := strings.Cut(entry, "="); name == "PATH" || name == "TMP" || name == "TEMP" {
			attr.Env[i] = name + "=" + platform.SystemList(l.Dir, list)
		}
	}
	return func() {
		for _, h := range attr.Sys.AdditionalInheritedHandles {
			closeHandle(windows.Handle(h))
		}
	}
}

// InheritedFiles returns the descriptors that the process was started with.
func InheritedFiles() map[int]*os.File {
	files := map[int]*os.File{}
	for n, f := range []*os.File{os.Stdin, os.Stdout, os.Stderr} {
		if f != nil && f.Fd() != 0 {
			files[n] = f
		}
	}
	for pair := range strings.FieldsSeq(os.Getenv(platform.FilesVariable)) {
		var n int
		var h uintptr
		if _, err := fmt.Sscanf(pair, "%d:%d", &n, &h); err == nil && n > 2 && n < 1<<16 {
			files[n] = os.NewFile(h, strconv.Itoa(n))
		}
	}
	return files
}

func ignoredAtEntry() SignalSet {
	set, _ := strconv.ParseUint(os.Getenv(platform.IgnoredVariable), 10, 64) // without it, none is
	return SignalSet(set)
}
