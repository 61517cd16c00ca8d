package sys

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"unicode/utf16"

	"golang.org/x/sys/windows"

	"github.com/bashy/bashy/internal/platform"
)

// CanReplace says whether Replace works on this platform.
const CanReplace = false

// Replace is not possible on Windows.
func Replace(Launch) error { return errors.ErrUnsupported }

// Process is a started program.
type Process struct {
	process *os.Process
	group   *platform.Group
	bridges []*bridge
	killer  atomic.Int32 // the signal that this process ended it with
}

// running maps pids to the Processes that have not been waited for.
var running sync.Map

func noteKilling(pid int, sig Signal) {
	if p, ok := running.Load(pid); ok {
		p.(*Process).killer.Store(int32(sig))
	}
}

// Start starts a binary or a batch file, given its system path. It fails with
// ENOEXEC for anything else.
func Start(l Launch) (_ *Process, err error) {
	if _, err := os.Stat(l.Path); err != nil {
		return nil, err
	}
	p := &Process{}
	defer func() {
		if err != nil {
			p.release()
		}
	}()
	attr := os.ProcAttr{Dir: filepath.FromSlash(l.Dir), Files: make([]*os.File, 3), Sys: &syscall.SysProcAttr{}}
	copy(attr.Files, l.Files)
	if isSelf(l.Path) {
		defer handOver(l, &attr)()
	} else if err := p.translate(&l, &attr); err != nil {
		return nil, err
	}
	if attr.Sys.CmdLine == "" {
		attr.Sys.CmdLine = commandLine(l.Args)
	}
	const longestCommandLine = 32766
	if len(utf16.Encode([]rune(attr.Sys.CmdLine))) > longestCommandLine {
		return nil, syscall.E2BIG
	}
	if l.Ignored.Has(syscall.SIGINT) {
		attr.Sys.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP // which Ctrl-C passes by
	}
	if l.Grouped {
		attr.Sys.CreationFlags |= windows.CREATE_SUSPENDED
	}
	attr.Env = withSystemRoot(attr.Env)
	if p.process, err = os.StartProcess(filepath.FromSlash(l.Path), nil, &attr); err != nil {
		return nil, err
	}
	if running.Store(p.PID(), p); !l.Grouped {
		return p, nil
	}
	return p, p.join(cmp.Or(l.Group, p.PID()))
}

// translate prepares a launch for a program that knows only Windows's ways.
func (p *Process) translate(l *Launch, attr *os.ProcAttr) (err error) {
	kind := platform.KindOf(l.Path)
	if kind != platform.Binary && kind != platform.Batch {
		return syscall.ENOEXEC
	}
	attr.Env, l.Args = platform.Environ(l.Dir, l.Env), slices.Clone(l.Args)
	if strings.Contains(l.Args[0], "/") { // cmd.exe would read switches in it
		l.Args[0] = filepath.FromSlash(l.Path)
	}
	if !slices.ContainsFunc(l.Env, forbidsConversion) {
		for i := 1; i < len(l.Args) && err == nil; i++ {
			l.Args[i], err = p.argument(l.Args[i], l.Files)
		}
	}
	if kind == platform.Batch && err == nil {
		attr.Sys.CmdLine, err = batchCommandLine(filepath.FromSlash(l.Path), l.Args[1:])
		system, _ := windows.GetSystemDirectory() // starting it fails if this did
		l.Path = filepath.Join(system, "cmd.exe")
	}
	return err
}

// forbidsConversion knows the variables that do so in Git Bash and MSYS2.
func forbidsConversion(entry string) bool {
	return strings.HasPrefix(entry, "MSYS_NO_PATHCONV=") || entry == "MSYS2_ARG_CONV_EXCL=*"
}

// argument respells a path, and gives a descriptor's name a pipe that the program can open.
func (p *Process) argument(text string, files []*os.File) (string, error) {
	lead := text[:strings.IndexByte(text, '=')+1]
	if strings.HasPrefix(text, "@") {
		lead = "@"
	}
	n, ok := DescriptorNumber(text[len(lead):])
	if !ok || n < 0 || n >= len(files) || files[n] == nil {
		return platform.Argument(text), nil
	}
	b, err := newBridge(files[n], n)
	if err != nil {
		return "", err
	}
	p.bridges = append(p.bridges, b)
	return lead + b.name, nil
}

// withSystemRoot adds what Windows's own libraries need, even under env -i.
func withSystemRoot(env []string) []string {
	if slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(strings.ToUpper(entry), "SYSTEMROOT=") }) {
		return env
	}
	return append(env, "SYSTEMROOT="+os.Getenv("SYSTEMROOT"))
}

// join puts the suspended process into a group, and lets it run.
func (p *Process) join(leader int) error {
	if group, err := platform.OpenGroup(leader); err == nil {
		p.group = &group
		_ = group.Add(p.PID()) // a job that forbids nesting costs only the signals to the group
	}
	err := platform.Resume(p.PID())
	if err != nil {
		_ = p.process.Kill()
	}
	return err
}

// PID returns the process's id.
func (p *Process) PID() int { return p.process.Pid }

// Wait blocks until the process ends.
func (p *Process) Wait() Exit {
	defer p.release()
	state, err := p.process.Wait()
	if err != nil {
		return Exit{Status: 127}
	}
	running.CompareAndDelete(p.PID(), p)
	exit := exitOf(uint32(state.ExitCode()))
	if killed := KilledBy(Signal(p.killer.Load())); killed.Signal != 0 && killed.Status == exit.Status {
		exit = killed
	}
	exit.User, exit.System = state.UserTime(), state.SystemTime()
	return exit
}

func (p *Process) release() {
	for _, b := range p.bridges {
		b.close()
	}
	if p.group != nil {
		p.group.Close()
	}
}

// exitOf narrows Windows's 32 bits, without making a success of a failure.
func exitOf(code uint32) Exit {
	switch windows.NTStatus(code) {
	case windows.STATUS_CONTROL_C_EXIT, 128 + windows.NTStatus(syscall.SIGINT):
		return KilledBy(syscall.SIGINT)
	case windows.STATUS_ACCESS_VIOLATION, windows.STATUS_STACK_OVERFLOW:
		return KilledBy(syscall.SIGSEGV)
	case windows.STATUS_DLL_NOT_FOUND:
		return Exit{Status: 127}
	}
	if code != 0 && code&0xff == 0 {
		return Exit{Status: 0xff}
	}
	return Exit{Status: int(code & 0xff)}
}

// StandFor makes this process, which cannot be replaced, answer for the program
// that exec has started: signals go on to it, and it dies if this one is killed.
func (s *Signals) StandFor(pid int) {
	_ = platform.TieAlone(pid) // it may have ended already
	s.mu.Lock()
	defer s.mu.Unlock()
	s.standsFor = pid
	for _, sig := range append(Terminating(), sigUSR1, sigUSR2) {
		s.catch(sig)
	}
}
