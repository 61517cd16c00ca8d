package sys

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"github.com/bashy/bashy/internal/platform"
)

// ENOTDIR says that a path leads through what is no directory. Package syscall's means that it is missing.
const ENOTDIR = windows.ERROR_DIRECTORY

func handleOf(f *os.File) windows.Handle { return windows.Handle(f.Fd()) }

// Open opens a file or a directory to read it.
func Open(path string) (*os.File, error) { return OpenFile(path, os.O_RDONLY, 0) }

// OpenFile opens a file. Unlike with os.OpenFile, it may be renamed or removed
// meanwhile, as scripts expect.
func OpenFile(path string, flag int, mode fs.FileMode) (*os.File, error) {
	if isDevice(path) {
		return openDevice(path, flag)
	}
	if flag&os.O_CREATE != 0 && strings.HasSuffix(path, "/") {
		return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.EISDIR}
	}
	h, err := createFile(path, flag, mode)
	if err != nil { // package os also knows long paths, and has the better errors
		return os.OpenFile(path, flag, mode)
	}
	f := os.NewFile(uintptr(h), path)
	if kind, _ := windows.GetFileType(h); kind == windows.FILE_TYPE_DISK && flag&os.O_TRUNC != 0 {
		if err := windows.SetEndOfFile(h); err != nil {
			return nil, errors.Join(&fs.PathError{Op: "open", Path: path, Err: err}, f.Close())
		}
	}
	return f, nil
}

func createFile(path string, flag int, mode fs.FileMode) (windows.Handle, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	var access, attributes uint32 = windows.FILE_GENERIC_WRITE, windows.FILE_ATTRIBUTE_NORMAL
	switch {
	case flag&os.O_RDWR != 0:
		access |= windows.FILE_GENERIC_READ
	case flag&os.O_WRONLY == 0:
		access, attributes = windows.FILE_GENERIC_READ, windows.FILE_FLAG_BACKUP_SEMANTICS // which opens directories
	}
	if flag&(os.O_APPEND|os.O_TRUNC) == os.O_APPEND {
		access &^= windows.FILE_WRITE_DATA // what is left is the right to append
	}
	var disposition uint32 = windows.OPEN_EXISTING
	if flag&os.O_CREATE != 0 {
		if disposition = windows.OPEN_ALWAYS; mode&0o200 == 0 {
			attributes = windows.FILE_ATTRIBUTE_READONLY
		}
		if flag&os.O_EXCL != 0 {
			disposition, attributes = windows.CREATE_NEW, attributes|windows.FILE_FLAG_OPEN_REPARSE_POINT
		}
	}
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	return windows.CreateFile(name, access|windows.FILE_READ_ATTRIBUTES, shared, nil, disposition, attributes, 0)
}

// Stat describes the file that a system path leads to.
func Stat(path string) (fs.FileInfo, error) { return describe(path, os.Stat) }

// Lstat is Stat that does not follow a final symbolic link.
func Lstat(path string) (fs.FileInfo, error) {
	if strings.HasSuffix(path, "/") {
		return Stat(path)
	}
	return describe(path, os.Lstat)
}

func describe(path string, stat func(string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	if path == NullDevice || isDevice(path) {
		return statDevice(path)
	}
	if i := strings.LastIndex(path+"/", "/../"); i > 0 { // Windows would not look at what comes before
		if _, err := Stat(path[:i+1]); err != nil {
			return nil, err
		}
	}
	info, err := stat(path)
	if err == nil && !info.IsDir() && (strings.HasSuffix(path, "/") || strings.HasSuffix(path, "/.")) { // Windows tidies these away
		return nil, &fs.PathError{Op: "stat", Path: path, Err: ENOTDIR}
	}
	return info, err
}

// Read reads once, giving io.EOF at the end.
func Read(f *os.File, p []byte) (int, error) {
	n, err := f.Read(p)
	return n, transferError(f, err)
}

// Write writes all of p.
func Write(f *os.File, p []byte) (int, error) {
	if len(p) == 0 { // which a reader of a pipe could take for its end
		return 0, nil
	}
	n, err := f.Write(p)
	return n, transferError(f, err)
}

func transferError(f *os.File, err error) error {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return err
	}
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return syscall.EISDIR
	}
	switch errno {
	case windows.ERROR_NO_DATA, windows.ERROR_BROKEN_PIPE, windows.ERROR_PIPE_NOT_CONNECTED:
		return syscall.EPIPE
	case windows.ERROR_ACCESS_DENIED:
		return syscall.EBADF
	}
	return err
}

// Close closes f.
func Close(f *os.File) error { return f.Close() }

// Duplicate returns another descriptor for f.
func Duplicate(f *os.File) (*os.File, error) {
	h, err := duplicate(f, false)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(h), f.Name()), nil
}

func duplicate(f *os.File, inheritable bool) (h windows.Handle, err error) {
	self := windows.CurrentProcess()
	err = windows.DuplicateHandle(self, handleOf(f), self, &h, 0, inheritable, windows.DUPLICATE_SAME_ACCESS)
	return h, err
}

// CanAccess reports whether path may be used in that mode.
func CanAccess(path string, mode uint32) bool {
	info, err := Stat(path)
	return err == nil && uint32(ModeOf(path, info)>>6)&mode == mode
}

// ModeOf gives a file the permissions that Git Bash shows: Windows keeps only
// whether it is read-only, and a program is known by its name or its first bytes.
func ModeOf(path string, info fs.FileInfo) fs.FileMode {
	switch mode := info.Mode(); {
	case mode.IsDir():
		return fs.ModeDir | 0o755
	case !mode.IsRegular():
		return mode
	case platform.KindOf(path) != platform.NoProgram:
		return mode&^0o022 | 0o111
	default:
		return mode &^ 0o022
	}
}

// DetailsOf returns the rest of what stat said. Every file is taken for the user's.
func DetailsOf(info fs.FileInfo) Details {
	details := Details{UserID(), GroupID(), info.Size() / 512, info.ModTime(), info.ModTime()}
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		details.Accessed = time.Unix(0, data.LastAccessTime.Nanoseconds())
	}
	return details
}

// Rename renames a file.
func Rename(from, to string) error {
	if strings.HasPrefix(strings.ToLower(to), strings.ToLower(strings.TrimSuffix(from, "/"))+"/") {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: syscall.EINVAL}
	}
	return platform.Rename(from, to)
}
