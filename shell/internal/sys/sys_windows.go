package sys

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// Windows has no signals between processes, but the shell's own jobs use these numbers.
const (
	SIGCHLD    Signal = 17
	SIGCONT    Signal = 18
	SIGSTOP    Signal = 19
	LastSignal        = 19
)

const (
	// OSType is the value of OSTYPE, and Vendor the middle of MACHTYPE.
	OSType, Vendor = "msys", "pc"
	// NullDevice is the path of the file that is always empty.
	NullDevice = os.DevNull
	// CanReplace says whether Replace works on this platform.
	CanReplace = false
)

// SignalName returns a signal's name without SIG, or "".
func SignalName(sig Signal) string {
	names := strings.Fields("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP")
	if sig < 1 || sig > LastSignal {
		return ""
	}
	return names[sig-1]
}

// IsFatal reports whether sig ends a process that does nothing about it.
func IsFatal(sig Signal) bool { return sig > 0 && sig < SIGCHLD }

// Terminating returns the fatal signals that are sent to shells in practice.
func Terminating() []Signal { return []Signal{syscall.SIGINT, syscall.SIGTERM} }

// Die ends the process with the status that sig gives elsewhere.
func Die(sig Signal) { os.Exit(128 + int(sig)) }

func setDefault(Signal) bool  { return false }
func reinstallHandler(Signal) {}
func discard(Signal)          {}

// OpenFile opens a file.
func OpenFile(path string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flag, mode)
}

// Read reads once, giving io.EOF at the end.
func Read(f *os.File, p []byte) (int, error) { return f.Read(p) }

// Write writes all of p.
func Write(f *os.File, p []byte) (int, error) {
	n, err := f.Write(p)
	if errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_BROKEN_PIPE) {
		err = syscall.EPIPE
	}
	return n, err
}

// Close closes f.
func Close(f *os.File) error { return f.Close() }

// WaitReadable cannot tell on Windows, so a read may outlast its time-out.
func WaitReadable(*os.File, time.Duration) bool { return true }

// Pipe returns a blocking pipe.
func Pipe() (r, w *os.File, err error) { return os.Pipe() }

// InheritedFiles returns the descriptors that the process was started with.
func InheritedFiles() map[int]*os.File {
	return map[int]*os.File{0: os.Stdin, 1: os.Stdout, 2: os.Stderr}
}

// DescriptorPath returns a path by which this process can reopen f.
func DescriptorPath(f *os.File) string { return f.Name() }

func programExtensions() []string {
	return filepath.SplitList(strings.ToLower(cmp.Or(os.Getenv("PATHEXT"), ".com;.exe;.bat;.cmd")))
}

// ProgramPaths returns the files that may hold the program called path.
func ProgramPaths(path string) []string {
	var paths []string
	for _, extension := range programExtensions() {
		paths = append(paths, path+extension)
	}
	return append(paths, path)
}

// CanAccess reports whether path may be used in that mode.
func CanAccess(path string, mode uint32) bool {
	info, err := os.Stat(path)
	return err == nil && (mode != Writable || info.Mode()&0o200 != 0)
}

// DetailsOf returns the rest of what stat said.
func DetailsOf(info fs.FileInfo) Details {
	return Details{os.Getuid(), os.Getgid(), info.Size() / 512, info.ModTime(), info.ModTime()}
}

// TerminalMode is how a terminal delivers input.
type TerminalMode struct{ Silent, Unbuffered bool }

// SetTerminalMode changes a console, and returns what restores it.
func SetTerminalMode(f *os.File, mode TerminalMode) (restore func()) {
	console := windows.Handle(f.Fd())
	var old uint32
	if windows.GetConsoleMode(console, &old) != nil {
		return func() {}
	}
	changed := old &^ windows.ENABLE_ECHO_INPUT // the console echoes only whole lines
	if mode.Unbuffered {
		changed = changed&^windows.ENABLE_LINE_INPUT | windows.ENABLE_VIRTUAL_TERMINAL_INPUT
	}
	// A console that refuses is still readable.
	_ = windows.SetConsoleMode(console, changed)
	return func() { _ = windows.SetConsoleMode(console, old) }
}

// Umask returns the usual umask: Windows has none.
func Umask() fs.FileMode { return 0o022 }

// SetUmask does nothing.
func SetUmask(fs.FileMode) {}

// Unmasked runs create.
func Unmasked(_ fs.FileMode, create func()) { create() }

// Process is a started program.
type Process struct{ process *os.Process }

// Start starts a program. It gets only the three standard descriptors.
func Start(l Launch) (*Process, error) {
	if !slices.Contains(programExtensions(), strings.ToLower(filepath.Ext(l.Path))) {
		return nil, syscall.ENOEXEC
	}
	files := make([]*os.File, 3)
	copy(files, l.Files)
	process, err := os.StartProcess(l.Path, l.Args, &os.ProcAttr{Dir: l.Dir, Env: l.Env, Files: files})
	return &Process{process}, err
}

// PID returns the process's id.
func (p *Process) PID() int { return p.process.Pid }

// Wait blocks until the process ends.
func (p *Process) Wait() Exit {
	state, err := p.process.Wait()
	if err != nil {
		return Exit{Status: 127}
	}
	return Exit{Status: state.ExitCode() & 0xff, User: state.UserTime(), System: state.SystemTime()}
}

// Kill ends a process if sig is fatal, and otherwise checks that it exists.
func Kill(pid int, sig Signal) error {
	handle, err := windows.OpenProcess(windows.PROCESS_TERMINATE, false, uint32(max(pid, -pid)))
	if err != nil {
		return syscall.ESRCH
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	if IsFatal(sig) {
		return windows.TerminateProcess(handle, 128+uint32(sig))
	}
	return nil
}

// Replace is not possible on Windows.
func Replace(Launch) error { return errors.ErrUnsupported }

// CPUTimes returns what this process has used; Windows keeps no total for children.
func CPUTimes() (self, children Exit) {
	var created, exited, kernel, user windows.Filetime
	if windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) != nil {
		return self, children
	}
	span := func(t windows.Filetime) time.Duration {
		return 100 * time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime))
	}
	return Exit{User: span(user), System: span(kernel)}, children
}

// Resources lists the limits in the order of ulimit -a.
func Resources() []Resource {
	return []Resource{{'f', "file size", "blocks", 1024, 0}, {'n', "open files", "", 1, 0}}
}

// Get returns the process's limit.
func (Resource) Get() (Limit, error) { return Limit{Unlimited, Unlimited}, nil }

// Set is not possible on Windows.
func (Resource) Set(Limit) error { return errors.ErrUnsupported }

// Rename renames a file.
func Rename(from, to string) error { return os.Rename(from, to) }

// Duplicate is not needed on Windows, where os.File itself guards against use after Close.
func Duplicate(*os.File) (*os.File, error) { return nil, errors.ErrUnsupported }
