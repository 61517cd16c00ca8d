package interp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/bashy/bashy/shell/internal/fd"
	"github.com/bashy/bashy/shell/internal/sys"
	"github.com/bashy/bashy/shell/internal/vars"
)

// grouping says which process group a program joins.
type grouping struct {
	own    bool // not the shell's
	leader int  // 0 to start a new one
}

// foregroundGroup gives each program of an embedded shell a group, so that
// cancelling reaches its children. One that may use the terminal cannot have one.
func (sh *Shell) foregroundGroup() grouping { return grouping{own: sh.world.killsGroups} }

func (sh *Shell) backgroundGroup() grouping {
	return grouping{own: sh.world.killsGroups || sh.on(optMonitor)}
}

// signalProgram signals a program, with its group if it leads one.
func (w *world) signalProgram(process Process, group grouping, sig sys.Signal) error {
	if group.own && group.leader == 0 {
		return w.Effects.Kill(-process.PID(), sig)
	}
	return w.Effects.Kill(process.PID(), sig)
}

// waitOrKill waits for a program, which is killed if the embedding program cancels the script.
func (w *world) waitOrKill(process Process, group grouping) sys.Exit {
	if w.ctx.Done() != nil {
		defer context.AfterFunc(w.ctx, func() {
			_ = w.signalProgram(process, group, syscall.SIGKILL) // it may have just ended
		})()
	}
	return process.Wait()
}

// runProgram runs a command that is no function or builtin. final says that
// the shell has nothing to do afterwards.
func (sh *Shell) runProgram(args []string, final bool) int {
	name := args[0]
	if sh.on(optRestricted) && strings.Contains(name, "/") {
		sh.errorf("%s: restricted: cannot specify `/' in command names", name)
		return 1
	}
	path := sh.findAndRemember(name)
	if sh.launching == nil || path == "" || name == "bashy" {
		if status, handled := sh.runInternal(args, path); handled {
			return status
		}
	}
	if path == "" {
		return sh.notFound(args)
	}
	if sh.on(optAutocd) && sh.on(optInteractive) && sh.isDirectory(name) {
		return sh.runBuiltin(findBuiltin("cd"), []string{"--", name})
	}
	if final && sh.launching == nil {
		sh.becomeProgram(path, args, sh.environ())
	}
	exit, pid := sh.runFile(path, args, sh.environ())
	sh.reportSignal(exit, pid, sh.command)
	return exit.Status
}

func (sh *Shell) notFound(args []string) int {
	sh.refuseLaunch()
	const handlerName = "command_not_found_handle"
	if sh.on(optAutocd) && sh.on(optInteractive) && sh.isDirectory(args[0]) {
		return sh.runBuiltin(findBuiltin("cd"), []string{"--", args[0]})
	}
	if handler := sh.tables.functions.value[handlerName]; handler != nil {
		defer sh.rejoin()
		return sh.clone().lifetime(func(sh *Shell) {
			delete(sh.tables.functions.edit(cloneMap), handlerName)
			sh.Status = sh.call(handler, append([]string{handlerName}, args...))
		}).Status
	}
	if program := sh.registered(args); program != nil {
		return sh.runHosted(program, args)
	}
	name := args[0]
	if sh.Charset.Unprintable(name) {
		name = sh.Charset.ANSI(name)
	}
	sh.errorf("%s: command not found", name)
	return 127
}

// environ returns the environment for a program. The slice is shared.
func (sh *Shell) environ() []string {
	environ := sh.vars.Environ()
	extra := sh.Foreign
	for _, sym := range []vars.Sym{symShellOpts, symBashOpts} {
		if v := sh.vars.Get(sym); v.Is(vars.Export) && v.Is(vars.Dynamic) {
			extra = append(slices.Clip(extra), sh.nameOf(sym)+"="+sh.computedText(sym))
		}
	}
	if sh.ExportsFunctions {
		for name, f := range sh.tables.functions.value {
			if f.Attr&vars.Export != 0 {
				extra = append(slices.Clip(extra), "BASH_FUNC_"+name+"%%="+f.body.exported())
			}
		}
	}
	return append(environ, extra...)
}

// launchOf describes a program that gets this shell's descriptors, directory and umask.
func (sh *Shell) launchOf(path string, args []string, group grouping) (sys.Launch, error) {
	sh.batch.Sync()
	l := sys.Launch{Path: path, Args: args, Umask: sh.Umask, Grouped: group.own, Group: group.leader}
	if !sh.inProcessDir {
		l.Dir = sh.Dir
	}
	l.Files = make([]*os.File, max(sh.fds.Len(), 3))
	for n := range l.Files {
		if f := sh.fds.Get(n); f != nil && !sh.isCoprocessEnd(n) {
			var err error
			if l.Files[n], err = f.Expose(); err != nil {
				return l, err
			}
		}
	}
	return l, nil
}

// start starts a program with the signals that this shell ignores, and its limits.
func (sh *Shell) start(l sys.Launch) (process Process, err error) {
	w, ignored := sh.world, sh.ignoredSignals()
	if l.Env == nil {
		l.Env = sh.environ()
	}
	if prelude := sh.prelude(ignored); prelude != "" {
		l.Path, l.Args = "/bin/sh", append([]string{"sh", "-c", prelude + `exec "$@"`, "sh", l.Path}, l.Args[1:]...)
	}
	if w.signals == nil || ignored == sys.SignalSet(w.root.ignored.Load()) {
		return w.Effects.Start(l)
	}
	w.signals.WhileIgnoring(ignored, func() { process, err = w.Effects.Start(l) })
	return process, err
}

// prelude returns the commands by which the system's shell gives a program
// what this one may not set on its own process. It is nearly always empty.
func (sh *Shell) prelude(ignored sys.SignalSet) (commands string) {
	for _, l := range sh.Limits {
		commands += l.command()
	}
	for sig := sys.Signal(1); sig <= sys.LastSignal && sh.world.signals == nil && ignored != 0; sig++ {
		if ignored.Has(sig) {
			commands += "trap '' " + strconv.Itoa(int(sig)) + "; "
		}
	}
	if !sys.CanReplace {
		return ""
	}
	return commands
}

// startFile starts the program at path. It reports a failure and returns the status for it.
func (sh *Shell) startFile(path string, args, env []string, group grouping) (Process, int) {
	l, err := sh.launchOf(path, args, group)
	l.Env = append(env[:len(env):len(env)], "_="+path)
	var process Process
	if err == nil {
		process, err = sh.start(l)
	}
	if errors.Is(err, syscall.ENOEXEC) && !sh.isBinary(path) {
		if l.Path, err = sh.world.interpreter(); err == nil {
			l.Args = append([]string{sh.world.invoked.ShellName, "--", path}, args[1:]...)
			process, err = sh.start(l)
		}
	}
	if err != nil {
		return nil, sh.cannotRun(path, err)
	}
	return process, 0
}

// interpreter returns the program that runs a script which has no #! line.
func (w *world) interpreter() (string, error) {
	if w.signals == nil && sys.CanReplace { // the embedding program may be anything
		return exec.LookPath("bash")
	}
	return os.Executable()
}

func (sh *Shell) head(path string) []byte {
	f, err := os.Open(sh.path(path))
	if err != nil {
		return nil
	}
	defer f.Close()
	head := make([]byte, 128)
	n, _ := f.Read(head)
	return head[:n]
}

func (sh *Shell) isBinary(path string) bool { return looksBinary(sh.head(path)) }

func looksBinary(text []byte) bool {
	line, _, _ := bytes.Cut(text[:min(len(text), 80)], []byte("\n"))
	return bytes.IndexByte(line, 0) >= 0
}

func (sh *Shell) cannotRun(path string, err error) int {
	line, _, _ := strings.Cut(string(sh.head(path)), "\n")
	interpreter, isScript := strings.CutPrefix(line, "#!")
	_, statErr := os.Stat(sh.path(path))
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case sh.isDirectory(path):
		err = syscall.EISDIR
	case errors.Is(err, syscall.ENOEXEC):
		err = fmt.Errorf("cannot execute binary file: %s", sys.Describe(err))
	case missing && statErr == nil && isScript:
		interpreter, _, _ = strings.Cut(strings.TrimLeft(interpreter, " \t"), " ")
		err = fmt.Errorf("%s: bad interpreter: %s", strings.Replace(interpreter, "\r", "^M", 1), sys.Describe(err))
	case missing && statErr == nil:
		sh.errorf("%s: cannot execute: required file not found", path)
		return 127
	case missing:
		sh.errorf("%s: %s", path, sys.Describe(err))
		return 127
	}
	sh.errorf("%s: %s", path, sys.Describe(err))
	return 126
}

// runFile runs the program at path in the foreground.
func (sh *Shell) runFile(path string, args, env []string) (_ sys.Exit, pid int) {
	group := sh.foregroundGroup()
	if sh.launching != nil {
		group = sh.launching.group
	}
	process, status := sh.startFile(path, args, env, group)
	if process == nil {
		return sys.Exit{Status: status}, 0
	}
	if sh.launching != nil {
		sh.launching.process = process
		return sys.Exit{}, 0
	}
	return sh.waitForeground(process, group), process.PID()
}

// becomeProgram makes the program at path the rest of this shell's life.
func (sh *Shell) becomeProgram(path string, args, env []string) {
	sh.Traps = sh.Traps.keeping(func(t trap) bool { return t.Action == "" })
	if sh.isRoot && sh.world.canStartItself() && sh.world.inProcess.Load() == 0 {
		sh.replaceProcess(path, args, env)
	}
	group := sh.foregroundGroup()
	process, status := sh.startFile(path, args, env, group)
	if process == nil {
		sh.exit(status)
	}
	sh.closeFiles()
	sh.applyTraps()
	sh.endAs(sh.waitForeground(process, group))
}

// replaceProcess returns if the program had better be started as a child.
func (sh *Shell) replaceProcess(path string, args, env []string) {
	head := sh.head(path)
	if !sh.isExecutable(path) || !bytes.HasPrefix(head, []byte("#!")) && !looksBinary(head) {
		return
	}
	l, err := sh.launchOf(path, args, grouping{})
	if err != nil || sh.fds.Relayed() {
		return
	}
	l.Env = append(make([]string, 0, len(env)+1), "_="+path)
	for _, entry := range env {
		if text, ok := strings.CutPrefix(entry, "SHLVL="); ok && !sh.InSubshell { // the program takes this shell's level
			level, _ := parseNumber(text)
			entry = "SHLVL=" + strconv.Itoa(max(level-1, 0))
		}
		l.Env = append(l.Env, entry)
	}
	sh.applyTraps()
	err = sh.world.Effects.Replace(l)
	sh.fds.Swap(2, fd.Borrow(os.Stderr))
	os.Exit(sh.cannotRun(path, err))
}

// waitForeground waits for a program, or until the shell is killed.
func (sh *Shell) waitForeground(process Process, group grouping) (exit sys.Exit) {
	w, root := sh.world, sh.world.root
	if w.signals != nil {
		w.signals.Catch(syscall.SIGINT)
	}
	root.waiting.Add(1)
	if sh.interruptible() {
		exit = sh.waitOrDie(process, group)
	} else {
		exit = process.Wait()
	}
	if w.signals != nil && (exit.Signal == syscall.SIGINT || sh.interruptible()) {
		w.signals.Settle()
	}
	last := root.waiting.Add(-1) == 0
	if exit.Signal == syscall.SIGINT && root.interrupted.Load() {
		root.deliver(syscall.SIGINT)
	} else if last {
		root.interrupted.Store(false)
	}
	return exit
}

func (sh *Shell) waitOrDie(process Process, group grouping) sys.Exit {
	w, p := sh.world, sh.proc
	ended := make(chan sys.Exit, 1)
	go func() { ended <- process.Wait() }()
	select {
	case exit := <-ended:
		return exit
	case <-p.ctx.Done():
	}
	sig := causeOf(p.ctx)
	if p != w.root || w.signals == nil { // nobody could have signalled the program by that pid
		_ = w.signalProgram(process, group, sig) // it may have just ended
	}
	if sig == syscall.SIGKILL {
		<-ended
	}
	w.root.waiting.Add(-1)
	sh.die(sig)
	return sys.Exit{}
}
