package process

import (
	"fmt"
	"os"
	"strings"
)

// Ancestors lists this process's parent and, on systems with /proc, those before it.
func Ancestors() (pids []int) {
	for pid := os.Getppid(); pid > 0; pid = parentOf(pid) {
		pids = append(pids, pid)
	}
	return pids
}

// parentOf is 0 if it cannot be told.
func parentOf(pid int) (parent int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\nPPid:")
	_, _ = fmt.Sscan(rest, &parent)
	return parent
}
