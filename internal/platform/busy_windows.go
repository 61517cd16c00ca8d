package platform

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

// patience is how long a reader, a writer or a virus scanner may stand in the way.
const patience = 5 * time.Second

func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION) ||
		errors.Is(err, windows.ERROR_DELETE_PENDING)
}

func whileBusy(try func() error) error {
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		if err := try(); !isBusy(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// ReadFile reads a file that another process may be replacing, which keeps readers out for a moment.
func ReadFile(path string) (content []byte, err error) {
	err = whileBusy(func() error {
		content, err = os.ReadFile(path)
		return err
	})
	return content, err
}

// Remove removes a file that another process may be reading.
func Remove(path string) error { return whileBusy(func() error { return os.Remove(path) }) }

// Rename replaces a file that another process may be reading, or that is read-only.
func Rename(from, to string) error {
	return whileBusy(func() error {
		err := os.Rename(from, to)
		if !isBusy(err) {
			return err
		}
		switch old, missing := os.Lstat(to); {
		case missing != nil:
		case old.IsDir():
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: windows.ERROR_DIR_NOT_EMPTY}
		case old.Mode()&0o200 == 0 && os.Chmod(to, 0o666) == nil:
			if err = os.Rename(from, to); err != nil {
				_ = os.Chmod(to, old.Mode()) // as it was; the rename's error is the one to tell
			}
		case renameUnderReaders(from, to):
			return nil
		}
		return err
	})
}

// renameUnderReaders asks for POSIX's rename, which only os.Root does. NTFS
// grants it if those who have the target open allow its deletion.
func renameUnderReaders(from, to string) bool {
	if filepath.Dir(from) != filepath.Dir(to) {
		return false
	}
	root, err := os.OpenRoot(filepath.Dir(to))
	if err != nil {
		return false
	}
	defer root.Close()
	return root.Rename(filepath.Base(from), filepath.Base(to)) == nil
}
