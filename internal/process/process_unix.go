//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

const terminateSignal = syscall.SIGTERM

// Detach makes cmd the leader of a new session: it has no terminal to prompt
// on, a signal to our group misses it, and its pid names its whole group.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// Start starts a program that may be a script.
func Start(cmd *exec.Cmd) error { return cmd.Start() }

// Terminate asks a detached process and its group to end.
func Terminate(pid int) { _ = syscall.Kill(-pid, syscall.SIGTERM) } // it may have ended already

// Kill ends a detached process and its group.
func Kill(pid int) { _ = syscall.Kill(-pid, syscall.SIGKILL) } // it may have ended already

// Status is the exit status as a shell would give it.
func Status(state *os.ProcessState) int {
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal())
	}
	return state.ExitCode()
}
