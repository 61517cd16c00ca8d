package process

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// EndFamily ends a process that was started with the variable marker, as
// NAME=value, and its descendants. They get the grace period, or until ended is
// closed, to do so themselves. Those that left its group are found by the
// marker.
func EndFamily(pid int, marker string, grace time.Duration, ended <-chan struct{}) {
	Terminate(pid)
	for _, stray := range marked(marker) {
		_ = stray.Signal(terminateSignal) // it may have ended already
	}
	select {
	case <-ended:
	case <-time.After(grace):
	}
	Kill(pid)
	for _, stray := range marked(marker) {
		_ = stray.Kill()
	}
}

func marked(marker string) (found []*os.Process) {
	for _, pid := range markedPIDs(marker) {
		if stray, err := os.FindProcess(pid); err == nil {
			found = append(found, stray)
		}
	}
	return found
}

// AnyStandsIn says whether another process has its working directory in a folder.
func AnyStandsIn(folder string) bool {
	folder, err := filepath.EvalSymlinks(folder)
	return err == nil && slices.ContainsFunc(workingDirs(), func(dir string) bool { return strings.HasPrefix(dir+"/", folder+"/") })
}

// Ancestors lists this process's parent and those before it.
func Ancestors() (pids []int) {
	for pid := os.Getppid(); pid > 0; pid = parentOf(pid) {
		pids = append(pids, pid)
	}
	return pids
}
