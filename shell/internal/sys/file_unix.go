//go:build unix

package sys

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// NullDevice is the path of the file that is always empty.
const NullDevice = os.DevNull

// ENOTDIR says that a path leads through what is no directory.
const ENOTDIR = syscall.ENOTDIR

// The files here stay blocking and out of Go's poller: programs share them.

// OpenFile opens a file, creating it with exactly the given mode.
func OpenFile(path string, flag int, mode fs.FileMode) (f *os.File, err error) {
	open := func() {
		var n int
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			n, err = unix.Open(path, flag|unix.O_CLOEXEC, uint32(mode.Perm()))
		}
		if err != nil {
			err = &fs.PathError{Op: "open", Path: path, Err: err}
			return
		}
		f = os.NewFile(uintptr(n), path)
	}
	if flag&os.O_CREATE != 0 {
		Unmasked(mode, open)
	} else {
		open()
	}
	return f, err
}

// Read reads once, giving io.EOF at the end.
func Read(f *os.File, p []byte) (int, error) {
	for {
		n, err := unix.Read(int(f.Fd()), p)
		switch {
		case err == nil && n == 0 && len(p) > 0:
			return 0, io.EOF
		case err == nil:
			return n, nil
		case errors.Is(err, unix.EAGAIN):
			poll(f, unix.POLLIN, -1)
		case !errors.Is(err, unix.EINTR):
			return 0, err
		}
	}
}

// Write writes all of p. Unlike os.File it never ends the process on EPIPE.
func Write(f *os.File, p []byte) (written int, _ error) {
	for written < len(p) {
		n, err := unix.Write(int(f.Fd()), p[written:])
		switch {
		case err == nil:
			written += n
		case errors.Is(err, unix.EAGAIN):
			poll(f, unix.POLLOUT, -1)
		case !errors.Is(err, unix.EINTR):
			return written, err
		}
	}
	return written, nil
}

// Close closes f. A standard descriptor becomes the null device instead, so
// that no later file takes its number.
func Close(f *os.File) error {
	if f != os.Stdin && f != os.Stdout && f != os.Stderr {
		return f.Close()
	}
	null, err := OpenFile(NullDevice, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	return unix.Dup2(int(null.Fd()), int(f.Fd()))
}

// WaitReadable reports whether a read of f would return at once, waiting up to limit.
func WaitReadable(f *os.File, limit time.Duration) bool {
	return poll(f, unix.POLLIN, int(limit.Milliseconds()))
}

// Pipe returns a blocking pipe.
func Pipe() (r, w *os.File, err error) {
	var ends [2]int
	if err := pipe(ends[:]); err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(ends[0]), "pipe"), os.NewFile(uintptr(ends[1]), "pipe"), nil
}

// InheritedFiles returns the descriptors that the process was started with.
// Programs get them from then on only through Launch.Files.
func InheritedFiles() map[int]*os.File {
	files := map[int]*os.File{0: os.Stdin, 1: os.Stdout, 2: os.Stderr}
	dir, err := OpenFile("/dev/fd", os.O_RDONLY, 0)
	if err != nil {
		return files
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1) // one that cannot be listed is not seen
	for _, name := range names {
		n, _ := strconv.Atoi(name)
		if n <= 2 {
			continue
		}
		if flags, err := unix.FcntlInt(uintptr(n), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			unix.CloseOnExec(n)
			files[n] = os.NewFile(uintptr(n), name)
		}
	}
	return files
}

// DescriptorPath returns a path by which this process can reopen f.
func DescriptorPath(f *os.File) string { return "/dev/fd/" + strconv.Itoa(int(f.Fd())) }

// CanAccess reports whether the effective user may use path in that mode.
func CanAccess(path string, mode uint32) bool {
	return unix.Faccessat(unix.AT_FDCWD, path, mode, unix.AT_EACCESS) == nil
}

// Open opens a file or a directory to read it.
func Open(path string) (*os.File, error) { return os.Open(path) }

// Stat describes the file that a system path leads to.
func Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// Lstat is Stat that does not follow a final symbolic link.
func Lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }

// ModeOf gives a file's kind and permissions.
func ModeOf(_ string, info fs.FileInfo) fs.FileMode { return info.Mode() }

func strerror(errno syscall.Errno) string { return errno.Error() }

// DetailsOf returns the rest of what stat said.
func DetailsOf(info fs.FileInfo) Details {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return Details{}
	}
	accessed, changed := statTimes(stat)
	return Details{int(stat.Uid), int(stat.Gid), stat.Blocks, time.Unix(accessed.Unix()), time.Unix(changed.Unix())}
}

// TerminalMode is how a terminal delivers input.
type TerminalMode struct{ Silent, Unbuffered bool }

// SetTerminalMode changes a terminal, and returns what restores it.
func SetTerminalMode(f *os.File, mode TerminalMode) (restore func()) {
	n := int(f.Fd())
	old, err := unix.IoctlGetTermios(n, getTermios)
	if err != nil {
		return func() {}
	}
	changed := *old
	if mode.Silent {
		changed.Lflag &^= unix.ECHO | unix.ECHONL
	}
	if mode.Unbuffered {
		changed.Lflag &^= unix.ICANON
		changed.Cc[unix.VMIN], changed.Cc[unix.VTIME] = 1, 0
	}
	// A terminal that refuses is still readable.
	_ = unix.IoctlSetTermios(n, setTermios, &changed)
	return func() { _ = unix.IoctlSetTermios(n, setTermios, old) }
}

// Rename is rename(2), which unlike os.Rename may replace an empty directory.
func Rename(from, to string) error {
	if err := unix.Rename(from, to); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}

// Duplicate returns another descriptor for f.
func Duplicate(f *os.File) (*os.File, error) {
	n, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(n), f.Name()), nil
}
