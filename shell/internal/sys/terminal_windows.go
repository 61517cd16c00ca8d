package sys

import (
	"errors"
	"os"
)

// StopSignals is empty: Windows has no job control.
const StopSignals SignalSet = 0

// Echoes reports whether a terminal shows what is typed.
func Echoes(*os.File) bool { return true }

// AwaitForeground always fails.
func AwaitForeground() (terminal *os.File, group int, err error) {
	return nil, 0, errors.ErrUnsupported
}

// JoinGroup does nothing.
func JoinGroup(int) {}

// SetForeground does nothing.
func SetForeground(*os.File, int) {}
