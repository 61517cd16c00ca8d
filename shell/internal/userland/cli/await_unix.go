//go:build unix

package cli

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// pollMilliseconds is how long a blocked tool may take to notice cancellation.
const pollMilliseconds = 25

// awaitInput returns once a read of file will not block, since a blocking read
// could not be cancelled. Any error is left for that read to meet.
func (r *Run) awaitInput(file *os.File) {
	conn, err := file.SyscallConn()
	for waiting := true; waiting && err == nil; r.CheckCancelled() {
		err = conn.Control(func(fd uintptr) {
			n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, pollMilliseconds)
			waiting = n == 0 || errors.Is(err, unix.EINTR)
		})
	}
}

func hungUp(file *os.File) (gone bool) {
	conn, err := file.SyscallConn()
	return err == nil && conn.Control(func(fd uintptr) {
		events := []unix.PollFd{{Fd: int32(fd)}}
		_, err := unix.Poll(events, 0)
		gone = err == nil && events[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
	}) == nil && gone
}
