package interp

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/bashy/bashy/shell/internal/complete"
	"github.com/bashy/bashy/shell/internal/fd"
	"github.com/bashy/bashy/shell/internal/source"
	"github.com/bashy/bashy/shell/internal/sys"
	"github.com/bashy/bashy/shell/internal/vars"
)

// Version is the release of Bash that the shell stands in for.
const Version = "5.3.9"

// defaultPath is PATH when the environment has none.
const defaultPath = "/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin:."

// farewell is how long a shell that is ending waits for its process substitutions.
const farewell = 50 * time.Millisecond

func newShell(ctx context.Context, config Config) *Shell {
	if config.Effects == nil {
		config.Effects = System{}
	}
	w := &world{Config: config, ctx: ctx, pid: os.Getpid(), started: time.Now()}
	sh := &Shell{world: w, vars: vars.NewStore(vars.NewSymbols(knownNames)), isRoot: true}
	sh.Options, sh.Umask, sh.Random, sh.Started = defaultOptions(), sys.Umask(), newSeed(), w.started.Unix()
	sh.attach(ctx, w.pid)
	w.root = sh.proc
	return sh
}

// Run runs a command line inside the calling process, whose state it leaves alone.
func Run(ctx context.Context, config Config, in Invocation) int {
	sh := newShell(ctx, config)
	sh.Dir = in.Dir
	sinks := sh.connect(in.Stdin, in.Stdout, in.Stderr)
	onTerminal := sh.fds.Get(0).IsTerminal() || sh.fds.Get(1).IsTerminal() || sh.fds.Get(2).IsTerminal()
	sh.world.killsGroups = ctx.Done() != nil && !onTerminal
	defer sh.world.root.kill(nil)
	exit := sh.lifetime(func(sh *Shell) { sh.invoke(in.Args, in.Env) })
	for _, sink := range sinks {
		sink.Wait(ctx)
	}
	if ctx.Err() != nil {
		awaitNone(&sh.world.tasks, time.Second) // so that they are dead when the caller goes on
	}
	return exit.Status
}

// Main runs the process's own command line. It may replace the process, or end it by a signal.
func Main(config Config) int {
	sh := newShell(context.Background(), config)
	w := sh.world
	w.signals = &sys.Signals{Deliver: w.receive}
	w.invoked.Ignored = w.signals.Start()
	w.root.ignored.Store(uint64(w.invoked.Ignored))
	for n, f := range sys.InheritedFiles() {
		sh.fds.Set(n, fd.FromOS(f))
	}
	sh.inProcessDir = true

	var exit sys.Exit
	if len(os.Args) == 2 && strings.HasPrefix(os.Args[1], childFlag) {
		exit = sh.resumeChild(os.Args[1])
	} else {
		exit = sh.lifetime(func(sh *Shell) {
			sh.findDirectory("shell-init")
			sh.invoke(os.Args, os.Environ())
		})
	}
	awaitNone(&w.inProcess, farewell)
	if exit.Signal != 0 {
		sys.Die(exit.Signal)
	}
	return exit.Status
}

func awaitNone(running *atomic.Int32, limit time.Duration) {
	for deadline := time.Now().Add(limit); running.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(100 * time.Microsecond)
	}
}

func (sh *Shell) findDirectory(during string) {
	dir, err := syscall.Getwd()
	if sh.Dir = filepath.ToSlash(dir); err != nil {
		sh.Dir = "."
		sh.printError(during + ": error retrieving current directory: getcwd: cannot access parent directories: " +
			sys.Describe(err) + "\n")
	}
}

// importEnviron makes variables and functions of the environment.
func (sh *Shell) importEnviron(env []string) {
	for _, entry := range env {
		name, text, found := strings.Cut(entry, "=")
		if runtime.GOOS == "windows" && strings.EqualFold(name, "PATH") {
			name = "PATH"
		}
		function, isFunction := strings.CutPrefix(name, "BASH_FUNC_")
		function, hasSuffix := strings.CutSuffix(function, "%%")
		switch {
		case !found || name == "":
		case isFunction && hasSuffix && strings.HasPrefix(text, "() {"):
			if !sh.on(optPrivileged) && !sh.on(optRestricted) {
				sh.importFunction(function, text)
			}
		case !source.IsName(name):
			sh.Foreign = append(sh.Foreign, entry)
		case name == "_":
			sh.LastArg = text
		case name == "SHELLOPTS" || name == "BASHOPTS":
			sh.importOptions(name, text)
		default:
			v := sh.vars.Edit(sh.intern(name))
			v.SetText(text)
			v.Attr = vars.Export
		}
	}
}

func (sh *Shell) importOptions(variable, names string) {
	sh.vars.Edit(sh.intern(variable)).Attr |= vars.Export
	group := setOptions
	if variable == "BASHOPTS" {
		group = shoptOptions
	}
	for name := range strings.SplitSeq(names, ":") {
		if opt, ok := group.find(name); ok && !sh.on(optPrivileged) && opt != optLoginShell && opt != optRestrictedShell {
			sh.setOption(opt, true)
		}
	}
}

func (sh *Shell) preset(name, text string, attr vars.Attr) {
	v := sh.vars.Edit(sh.intern(name))
	v.SetText(text)
	v.Attr |= attr
}

func (sh *Shell) presetUnlessSet(name, text string, attr vars.Attr) {
	if _, set := sh.get(name); !set {
		sh.preset(name, text, attr)
	}
}

func machineType() (architecture, triple string) {
	switch architecture = runtime.GOARCH; architecture {
	case "amd64":
		architecture = "x86_64"
	case "arm64":
		architecture = "aarch64"
	}
	return architecture, architecture + "-" + sys.Vendor + "-" + sys.OSType
}

// presetVariables sets the variables that Bash starts with.
func (sh *Shell) presetVariables() {
	architecture, triple := machineType()
	hostname, _ := os.Hostname()
	for _, p := range [][2]string{
		{"PATH", defaultPath}, {"TERM", "dumb"}, {"HOSTNAME", hostname}, {"HOSTTYPE", architecture},
		{"OSTYPE", sys.OSType}, {"MACHTYPE", triple}, {"PS4", "+ "},
	} {
		sh.presetUnlessSet(p[0], p[1], 0)
	}
	if _, set := sh.get("SHELL"); !set {
		sh.preset("SHELL", loginShell(), 0)
	}
	if os.Geteuid() == 0 { // root takes no code from the environment
		sh.preset("PS4", "+ ", 0)
	}
	sh.preset("IFS", " \t\n", 0)
	sh.preset("OPTIND", "1", vars.Integer)
	sh.preset("COMP_WORDBREAKS", complete.WordBreaks, 0)
	sh.preset("OPTERR", "1", 0)
	sh.preset("BASH", sh.shellPath(), 0)
	sh.preset("BASH_VERSION", Version+"(1)-release", 0)
	sh.preset("PPID", strconv.Itoa(os.Getppid()), vars.Integer|vars.ReadOnly)
	sh.presetUnlessSet("UID", strconv.Itoa(os.Getuid()), vars.Integer|vars.ReadOnly)
	sh.presetUnlessSet("EUID", strconv.Itoa(os.Geteuid()), vars.Integer|vars.ReadOnly)
	versions := sh.vars.Edit(sh.intern("BASH_VERSINFO"))
	versions.Clear()
	versions.Attr, versions.Array = vars.Indexed|vars.ReadOnly, vars.NewArray(append(strings.Split(Version, "."), "1", "release", triple))

	inherited, _ := sh.get("SHLVL")
	level, _ := parseNumber(inherited)
	if level = max(level+1, 0); level >= 1000 {
		sh.errorf("warning: shell level (%d) too high, resetting to 1", level)
		level = 1
	}
	sh.preset("SHLVL", strconv.Itoa(level), vars.Export)
	sh.presetDirectories()
	sh.Charset = sh.localeCharset()
	sh.checkLocale(symLCAll)
	sh.checkLocale(symLCCtype)
	if sh.vars.Get(symPosixlyCorrect) != nil {
		sh.changed(symPosixlyCorrect)
	}
	if seconds, ok := parseNumber(sh.text(symSeconds)); ok {
		sh.Started -= int64(seconds)
	}
	sh.declareComputed()
}

func (sh *Shell) presetDirectories() {
	if sh.world.signals == nil {
		sh.LogicalDir = sh.Dir
		if physical, err := filepath.EvalSymlinks(sh.Dir); err == nil {
			sh.Dir = filepath.ToSlash(physical)
		}
	}
	if pwd := sh.text(symPWD); isAbsolute(pwd) && (pwd == sh.Dir || sh.sameFile(pwd, ".")) {
		sh.LogicalDir = path.Clean(pwd)
	}
	sh.LogicalDir = cmp.Or(sh.LogicalDir, sh.Dir)
	sh.preset("PWD", sh.LogicalDir, vars.Export)
	old := sh.vars.Edit(symOldPWD)
	if old.Attr |= vars.Export; old.IsSet() && !sh.isDirectory(sh.text(symOldPWD)) {
		old.Clear()
	}
}

// shellPath returns the value of BASH.
func (sh *Shell) shellPath() string {
	name := strings.TrimPrefix(sh.world.invoked.ShellName, "-")
	if hasSlash(name) {
		return sh.absolute(name)
	}
	if path, executable := sh.search(name, sh.text(symPath)); executable {
		return sh.absolute(path)
	}
	self, _ := os.Executable()
	return cmp.Or(self, name)
}

// absolute returns a clean absolute path.
func (sh *Shell) absolute(name string) string {
	if isAbsolute(name) {
		return name
	}
	return path.Join(sh.Dir, name)
}

// loginShell reads the one field of the user's account that os/user leaves out.
func loginShell() string {
	accounts, _ := os.ReadFile("/etc/passwd")
	for line := range strings.Lines(string(accounts)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) == 7 && fields[2] == strconv.Itoa(os.Getuid()) {
			return fields[6]
		}
	}
	return "/bin/sh"
}
