package interp

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/bashy/bashy/shell/internal/fd"
	"github.com/bashy/bashy/shell/internal/sys"
)

// Rehearsal is what a dry run needs besides its own Effects.
type Rehearsal interface {
	// Announce hears of each command that is no function or builtin, before it runs.
	Announce(Step)
	// Stat overrules the file system where known. A nil info is a file that is gone.
	Stat(path string) (info fs.FileInfo, known bool)
}

// Step is a command that is about to run.
type Step struct {
	Args      []string
	Path      string // where PATH has it, or ""
	Dir, File string
	Line      int
	Consumed  bool // its output goes to a pipe or a substitution
	Tested    bool // its status decides what runs next
}

// Failure is a command, a redirection or a write that failed.
type Failure struct {
	Args   []string // for a redirection, its operator and its file
	Path   string   // the program, or "" if there is none
	Dir    string
	Env    []string
	Status int
	Err    error // the system's own reason, where the shell has it
	Tested bool  // the script was ready for it
}

// runProgram runs a command that is no function or builtin. final says that
// the shell has nothing to do afterwards.
func (sh *Shell) runProgram(args []string, final bool) int {
	if rehearsal := sh.world.Rehearsal; rehearsal != nil {
		sh.refuseLaunch() // so that a tool in the background is followed too
		out := sh.fds.Get(1)
		consumed := out != sh.world.stdout && !out.IsRegular()
		rehearsal.Announce(Step{args, sh.findAndRemember(args[0]), sh.Dir, sh.sourceName(), sh.Line, consumed, sh.Conditions > 0})
	}
	if !sh.advising() {
		return sh.dispatchProgram(args, final)
	}
	status := sh.dispatchProgram(args, false) // the shell must outlive it, to explain
	if status != 0 && status < 128 {
		sh.advise(Failure{Args: args, Path: sh.findAndRemember(args[0]), Status: status})
	}
	return status
}

// noteStreams remembers where output went before the script redirected any.
func (sh *Shell) noteStreams() { sh.world.stdout, sh.world.stderr = sh.fds.Get(1), sh.fds.Get(2) }

func (sh *Shell) advising() bool {
	w := sh.world
	return w.Advise != nil && !w.invoked.Plain && sh.launching == nil && w.stderr != nil && sh.fds.Get(2) == w.stderr
}

func (sh *Shell) advise(failure Failure) {
	if !sh.advising() {
		return
	}
	failure.Dir, failure.Env, failure.Tested = sh.Dir, slices.Clone(sh.environ()), sh.Conditions > 0
	for _, hint := range sh.world.Advise(failure) {
		sh.printError("bashy: hint: " + hint + "\n")
	}
}

// streams are the standard ones that a shell started with.
type streams struct{ stdout, stderr *fd.File }

// rehearsedStat is what a dry run says of a file, if there is one and it knows.
func (sh *Shell) rehearsedStat(name string) (info fs.FileInfo, known bool) {
	if sh.world.Rehearsal == nil {
		return nil, false
	}
	return sh.world.Rehearsal.Stat(filepath.Clean(sh.path(name)))
}

// stat is nil for a file that is not there.
func (sh *Shell) stat(name string) fs.FileInfo {
	info, known := sh.rehearsedStat(name)
	if !known {
		info, _ = sys.Stat(sh.path(name))
	}
	return info
}
