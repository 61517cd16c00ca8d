package sys

import (
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// LastSignal is the highest signal number.
	LastSignal = 31
	// OSType is the value of OSTYPE, and Vendor the middle of MACHTYPE.
	OSType, Vendor = "darwin", "apple"

	getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA
	pipeBuffer             = 512
)

func pipe(ends []int) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	err := unix.Pipe(ends)
	if err == nil {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
	}
	return err
}

func statTimes(stat *syscall.Stat_t) (accessed, changed syscall.Timespec) {
	return stat.Atimespec, stat.Ctimespec
}

func withPrivateUmask(fs.FileMode, func()) bool { return false }
func realTimeName(Signal) string                { return "" }
func setDefault(Signal) bool                    { return false }
func reinstallHandler(Signal)                   {}
func discard(sig Signal)                        { signal.Notify(make(chan os.Signal, 1), sig) }

// Resources lists the limits in the order of ulimit -a.
func Resources() []Resource {
	return []Resource{
		{'c', "core file size", "blocks", 1024, unix.RLIMIT_CORE},
		{'d', "data seg size", "kbytes", 1024, unix.RLIMIT_DATA},
		{'f', "file size", "blocks", 1024, unix.RLIMIT_FSIZE},
		{'l', "max locked memory", "kbytes", 1024, unix.RLIMIT_MEMLOCK},
		{'m', "max memory size", "kbytes", 1024, unix.RLIMIT_RSS},
		{'n', "open files", "", 1, unix.RLIMIT_NOFILE},
		{'p', "pipe size", "512 bytes", 512, -1},
		{'s', "stack size", "kbytes", 1024, unix.RLIMIT_STACK},
		{'t', "cpu time", "seconds", 1, unix.RLIMIT_CPU},
		{'u', "max user processes", "", 1, unix.RLIMIT_NPROC},
		{'v', "virtual memory", "kbytes", 1024, unix.RLIMIT_AS},
	}
}
