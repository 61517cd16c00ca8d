package process

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// EndFamily ends a process that was started with the variable marker, as
// NAME=value, and its descendants. They get the grace period, or until ended is
// closed, to do so themselves. Those that left its group are found by the
// marker, on systems with /proc.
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

func marked(marker string) []*os.Process {
	var found []*os.Process
	for pid, dir := range others() {
		env, _ := os.ReadFile(filepath.Join(dir, "environ")) // another user's is not ours to end
		if bytes.Contains(append([]byte{0}, env...), []byte("\x00"+marker+"\x00")) {
			if stray, err := os.FindProcess(pid); err == nil {
				found = append(found, stray)
			}
		}
	}
	return found
}

// AnyStandsIn says whether another process has its working directory in a
// folder. Without /proc it cannot tell, and says no.
func AnyStandsIn(folder string) bool {
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return false
	}
	for _, dir := range others() {
		if cwd, err := os.Readlink(filepath.Join(dir, "cwd")); err == nil && strings.HasPrefix(cwd+"/", folder+"/") {
			return true
		}
	}
	return false
}

// others maps each other process's pid to its folder in /proc.
func others() map[int]string {
	entries, _ := os.ReadDir("/proc")
	dirs := map[int]string{}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && pid != os.Getpid() {
			dirs[pid] = "/proc/" + entry.Name()
		}
	}
	return dirs
}
