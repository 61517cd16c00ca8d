package sys

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// NullDevice is the path of the file that is always empty.
const NullDevice = os.DevNull

// handlePrefix starts the paths that DescriptorPath makes up. The shell's own
// calls understand them; Windows does not.
const handlePrefix = "/dev/handle/"

// DescriptorPath returns a path by which this process can reopen f.
func DescriptorPath(f *os.File) string {
	if info, err := f.Stat(); err == nil && (info.Mode().IsRegular() || info.IsDir()) {
		name := make([]uint16, windows.MAX_LONG_PATH)
		if _, err := windows.GetFinalPathNameByHandle(handleOf(f), &name[0], uint32(len(name)), 0); err == nil {
			return windows.UTF16ToString(name)
		}
	}
	return handlePrefix + strconv.Itoa(int(handleOf(f)))
}

func isDevice(name string) bool { return strings.HasPrefix(name, "/dev/") }

func openDevice(name string, flag int) (*os.File, error) {
	reading := flag&(os.O_WRONLY|os.O_RDWR) == 0
	switch name {
	case "/dev/tty":
		if flag&os.O_WRONLY != 0 {
			return os.OpenFile("CONOUT$", os.O_RDWR, 0)
		}
		return os.OpenFile("CONIN$", os.O_RDWR, 0)
	case "/dev/zero", "/dev/random", "/dev/urandom":
		if reading {
			return endless(name != "/dev/zero")
		}
		return os.OpenFile(NullDevice, os.O_RDWR, 0)
	}
	if h, ok := handleAt(name); ok {
		var own windows.Handle
		self := windows.CurrentProcess()
		if err := windows.DuplicateHandle(self, h, self, &own, 0, false, windows.DUPLICATE_SAME_ACCESS); err == nil {
			return os.NewFile(uintptr(own), name), nil
		}
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.ENOENT}
}

func handleAt(name string) (windows.Handle, bool) {
	digits, ok := strings.CutPrefix(name, handlePrefix)
	h, err := strconv.Atoi(digits)
	return windows.Handle(h), ok && err == nil
}

// endless returns a pipe that is fed, with zeros or at random, until it is closed.
func endless(random bool) (*os.File, error) {
	reader, writer, err := Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer writer.Close()
		var err error
		for block := make([]byte, pipeBuffer); err == nil; _, err = writer.Write(block) {
			if random {
				_, _ = rand.Read(block) // it never fails
			}
		}
	}()
	return reader, nil
}

// device describes a file that Windows cannot.
type device struct {
	name string
	kind fs.FileMode
}

func (d device) Name() string      { return path.Base(d.name) }
func (d device) Mode() fs.FileMode { return d.kind | 0o666 }
func (device) Size() int64         { return 0 }
func (device) ModTime() time.Time  { return time.Now() }
func (device) IsDir() bool         { return false }
func (device) Sys() any            { return nil }

func statDevice(name string) (fs.FileInfo, error) {
	const character = fs.ModeDevice | fs.ModeCharDevice
	switch name {
	case NullDevice, "/dev/tty", "/dev/zero", "/dev/random", "/dev/urandom":
		return device{name, character}, nil
	}
	if h, ok := handleAt(name); ok {
		if kind, _ := windows.GetFileType(h); kind == windows.FILE_TYPE_PIPE {
			return device{name, fs.ModeNamedPipe}, nil
		}
		return device{name, character}, nil
	}
	return nil, &fs.PathError{Op: "stat", Path: name, Err: syscall.ENOENT}
}
