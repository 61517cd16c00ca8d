package inode

import (
	"syscall"
	"time"
)

func times(stat *syscall.Stat_t) (accessed, changed syscall.Timespec) {
	return stat.Atimespec, stat.Ctimespec
}

// Now is the time that the system would stamp a file with.
func Now() time.Time { return time.Now() }
