//go:build unix

package sys

import (
	"io/fs"
	"sync"

	"golang.org/x/sys/unix"
)

var umask struct {
	sync.Mutex
	known bool
	value fs.FileMode
}

// Umask returns the process's umask.
func Umask() fs.FileMode {
	umask.Lock()
	defer umask.Unlock()
	if !umask.known {
		// The only way to read it is to set it; the usual value does least harm meanwhile.
		old := unix.Umask(0o022)
		unix.Umask(old)
		umask.value, umask.known = fs.FileMode(old), true
	}
	return umask.value
}

// SetUmask changes the process's umask.
func SetUmask(mask fs.FileMode) {
	umask.Lock()
	defer umask.Unlock()
	unix.Umask(int(mask))
	umask.value, umask.known = mask, true
}

// Unmasked runs create so that the process's umask takes nothing from mode.
func Unmasked(mode fs.FileMode, create func()) { withUmask(Umask()&^mode, create) }

func withUmask(mask fs.FileMode, action func()) {
	if mask == Umask() {
		action()
		return
	}
	if withPrivateUmask(mask, action) {
		return
	}
	umask.Lock()
	defer umask.Unlock()
	defer unix.Umask(unix.Umask(int(mask)))
	action()
}
