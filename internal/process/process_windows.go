package process

import (
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/bashy/bashy/internal/platform"
)

const terminateSignal = syscall.SIGKILL

// killedStatus is what a shell would give for SIGKILL.
const killedStatus = 128 + int(syscall.SIGKILL)

// Detach gives cmd a process group of its own and no console to prompt on.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// pinned holds a handle to each process that Start started, so that its pid,
// which Kill may be given after it has ended, never comes to mean another.
var pinned sync.Map

// Start starts a program that may be a script or a batch file. One that is
// detached leads a group, for Kill. The group ends with this process, since it
// cannot inherit the leases that would tell of it.
func Start(cmd *exec.Cmd) error {
	if !platform.StartsByItself(cmd.Path) {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		// The shell knows #! lines, and how to keep cmd.exe from running an argument.
		cmd.Path, cmd.Args, cmd.Err = self, append([]string{"bash", "-c", `exec "$0" "$@"`}, cmd.Args...), nil
	}
	detached := cmd.SysProcAttr != nil
	if detached {
		cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	pid := cmd.Process.Pid
	if pin, err := os.FindProcess(pid); err == nil {
		pinned.Store(pid, pin)
	}
	if !detached {
		return nil
	}
	if group, err := platform.OpenGroup(pid); err == nil && group.Tie() == nil {
		_ = group.Add(pid) // without a group, Kill goes by descent
	}
	err := platform.Resume(pid)
	if err != nil {
		Kill(pid)
	}
	return err
}

// Terminate is Kill: Windows has no gentler way for a process without a console.
func Terminate(pid int) { Kill(pid) }

// Kill ends a detached process, its group and its descendants.
func Kill(pid int) {
	family := descendants(pid, parents())
	if group, err := platform.OpenGroup(pid); err == nil {
		_ = group.Kill(killedStatus) // it may be empty
		group.Close()
	}
	for _, member := range family {
		if process, err := windows.OpenProcess(windows.PROCESS_TERMINATE, false, uint32(member)); err == nil {
			_ = windows.TerminateProcess(process, uint32(killedStatus)) // it may have ended already
			_ = windows.CloseHandle(process)
		}
	}
}

func descendants(pid int, parents map[int]int) []int {
	family := []int{pid}
	for child, parent := range parents {
		if parent == pid && isOlder(parent, child) {
			family = append(family, descendants(child, parents)...)
		}
	}
	return family
}

// Status is the exit status as a shell would give it.
func Status(state *os.ProcessState) int { return state.ExitCode() }
