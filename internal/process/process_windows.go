package process

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

const terminateSignal = syscall.SIGKILL

// Detach gives cmd a process group of its own and no console to prompt on.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// Terminate is Kill: Windows has no gentler way for a process without a console.
func Terminate(pid int) { Kill(pid) }

// Kill ends a process and its descendants.
func Kill(pid int) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(pid)).Run() // it may have ended already
}

// Status is the exit status as a shell would give it.
func Status(state *os.ProcessState) int { return state.ExitCode() }
