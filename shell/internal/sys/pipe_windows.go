package sys

import (
	"errors"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const pipeBuffer = 64 << 10

// Pipe returns a blocking pipe.
func Pipe() (r, w *os.File, err error) {
	var reader, writer windows.Handle
	if err := windows.CreatePipe(&reader, &writer, nil, pipeBuffer); err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(reader), "pipe"), os.NewFile(uintptr(writer), "pipe"), nil
}

func isPipe(f *os.File) bool {
	kind, _ := windows.GetFileType(handleOf(f)) // a closed file is of no kind
	return kind == windows.FILE_TYPE_PIPE
}

// WaitReadable reports whether a read of f would return at once, waiting up to
// limit. Only a pipe can tell, so a read of the console may outlast its time-out.
func WaitReadable(f *os.File, limit time.Duration) bool {
	if !isPipe(f) || hasInput(f) {
		return true
	}
	if limit <= 0 {
		return false
	}
	// A read of no bytes waits for some, and takes none.
	pipe, read := handleOf(f), new(windows.Overlapped)
	var returned atomic.Bool
	defer returned.Store(true)
	defer time.AfterFunc(limit, func() {
		for !returned.Load() && windows.CancelIoEx(pipe, read) != nil { // it has not begun yet
			time.Sleep(time.Millisecond)
		}
	}).Stop()
	if errors.Is(windows.ReadFile(pipe, nil, new(uint32), read), windows.ERROR_IO_PENDING) {
		_ = windows.GetOverlappedResult(pipe, read, new(uint32), true) // the pipe tells the outcome
	}
	return hasInput(f)
}

var peekNamedPipe atomic.Pointer[windows.LazyProc]

// hasInput is also true of a pipe that is broken, or that cannot be read.
func hasInput(f *os.File) bool {
	if peekNamedPipe.Load() == nil {
		peekNamedPipe.Store(windows.NewLazySystemDLL("kernel32.dll").NewProc("PeekNamedPipe"))
	}
	var available uint32
	ok, _, _ := peekNamedPipe.Load().Call(uintptr(handleOf(f)), 0, 0, 0, uintptr(unsafe.Pointer(&available)), 0)
	return ok == 0 || available > 0
}

// HungUp reports whether f is a pipe that nobody reads.
func HungUp(f *os.File) bool {
	const filePipeLocalInformation, closingState = 24, 4
	var info struct {
		_     [8]uint32
		state uint32
		_     uint32
	}
	return isPipe(f) && windows.NtQueryInformationFile(handleOf(f), new(windows.IO_STATUS_BLOCK),
		(*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)), filePipeLocalInformation) == nil && info.state == closingState
}
