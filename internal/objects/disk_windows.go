package objects

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// rename waits for readers: Windows will not replace a file that one has open.
func rename(from, to string) error {
	deadline := time.Now().Add(5 * time.Second)
	for {
		err := os.Rename(from, to)
		busy := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !busy || time.Now().After(deadline) {
			return err
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// syncDir does nothing: NTFS journals a folder's entries, and has no such call.
func syncDir(string) error { return nil }
