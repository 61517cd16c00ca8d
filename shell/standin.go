package shell

// DELETE THIS FILE when the real Run and Main land. It lets the verbs build meanwhile.

import (
	"context"
	"os"
	"os/exec"
)

// Run runs a Bash command line.
func Run(ctx context.Context, _ Host, in Invocation) int {
	cmd := exec.CommandContext(ctx, "bash", in.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = in.Dir, in.Env, in.Stdin, in.Stdout, in.Stderr
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode()
}

// Main runs the process's command line.
func Main(host Host) int {
	return Run(context.Background(), host, Invocation{os.Args, os.Environ(), "", os.Stdin, os.Stdout, os.Stderr})
}
