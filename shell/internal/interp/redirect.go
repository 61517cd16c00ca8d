package interp

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/bashy/bashy/shell/internal/ast"
	"github.com/bashy/bashy/shell/internal/fd"
	"github.com/bashy/bashy/shell/internal/sys"
	"github.com/bashy/bashy/shell/internal/word"
)

// maxDescriptor bounds the table, as the limit on open files does in Bash.
const maxDescriptor = 1 << 16

type redirect struct {
	*ast.Redirect
	target argument
	moves  bool                // n>&m-
	text   func(*Shell) string // of a here-document or here-string
}

// savedFile is what a descriptor held before a redirection.
type savedFile struct {
	n    int
	file *fd.File
}

func (c compiler) redirects(nodes []*ast.Redirect) (redirects []*redirect) {
	for _, node := range nodes {
		r := &redirect{Redirect: node}
		switch {
		case node.IsHereDoc() && node.Word != node.Delimiter:
			r.text = func(*Shell) string { return node.Body }
		case node.IsHereDoc():
			r.text = c.word(node.Body, word.HereDocument).text
		case node.Op == "<<<":
			text := c.word(node.Word, word.Plain).text
			r.text = func(sh *Shell) string { return text(sh) + "\n" }
		case strings.HasSuffix(node.Op, "&") && len(node.Word) > 1 && strings.HasSuffix(node.Word, "-"):
			r.target, r.moves = c.argument(strings.TrimSuffix(node.Word, "-")), true
		default:
			r.target = c.argument(node.Word)
		}
		redirects = append(redirects, r)
	}
	return redirects
}

func (c compiler) redirected(node *ast.Redirected) code {
	if subshell, ok := node.Body.(*ast.Subshell); ok { // its redirections are made inside it
		inner := &ast.Redirected{Line: node.Line, Body: subshell.Body, Redirects: node.Redirects}
		if _, nested := subshell.Body.(*ast.Subshell); nested {
			inner.Body = &ast.Group{Body: subshell.Body}
		}
		return c.subshell(&ast.Subshell{Line: subshell.Line, Body: inner})
	}
	redirects, body := c.redirects(node.Redirects), c.command(node.Body)
	feeds := slices.ContainsFunc(node.Redirects, func(r *ast.Redirect) bool { return r.Target() == 0 })
	return closingSubstitutions(node, func(sh *Shell) {
		if feeds && !sh.StdinRedirected {
			sh.StdinRedirected = true
			defer func() { sh.StdinRedirected = false }()
		}
		mark := len(sh.savedFiles)
		defer sh.restoreFiles(mark)
		if sh.Line = node.Line; sh.redirect(redirects) {
			body(sh)
			return
		}
		sh.restoreFiles(mark)
		sh.finish(1)
	})
}

// replaceFile puts f, which it takes, at n until restoreFiles.
func (sh *Shell) replaceFile(n int, f *fd.File) {
	sh.batch.Sync()
	sh.savedFiles = append(sh.savedFiles, savedFile{n, sh.fds.Swap(n, f)})
}

// setFile puts f, which it takes, at n for good.
func (sh *Shell) setFile(n int, f *fd.File) {
	sh.batch.Sync()
	sh.fds.Set(n, f)
}

// restoreFiles undoes the redirections made since savedFiles had the given length.
func (sh *Shell) restoreFiles(mark int) {
	for i := len(sh.savedFiles) - 1; i >= mark; i-- {
		if saved := sh.savedFiles[i]; sh.keepRedirects {
			saved.file.Release()
		} else {
			sh.setFile(saved.n, saved.file)
		}
	}
	sh.savedFiles, sh.keepRedirects = sh.savedFiles[:min(mark, len(sh.savedFiles))], false
}

// closeFiles closes every descriptor of a shell that has no more use for them.
func (sh *Shell) closeFiles() {
	sh.batch.Sync()
	sh.keepRedirects = true
	sh.restoreFiles(0)
	sh.fds.Close()
}

// redirect makes redirections, or reports why it could not.
func (sh *Shell) redirect(redirects []*redirect) bool {
	sh.keepRedirects = false
	for _, r := range redirects {
		if !r.apply(sh) {
			return false
		}
	}
	return true
}

func (r *redirect) apply(sh *Shell) bool {
	if r.text != nil {
		return r.install(sh, fd.FromText(r.text(sh)))
	}
	var names []string
	if sh.on(optPosix) && !sh.on(optInteractive) {
		names = []string{r.target.text(sh)}
	} else if names = r.target.appendFields(sh, nil); len(names) != 1 {
		return r.ambiguous(sh, r.Word)
	}
	if strings.HasSuffix(r.Op, "&") {
		return r.duplicate(sh, names[0])
	}
	return r.open(sh, r.Op, names[0])
}

func (r *redirect) ambiguous(sh *Shell, name string) bool {
	sh.errorf("%s: ambiguous redirect", name)
	return false
}

func badDescriptor(sh *Shell, name string) bool {
	sh.errorf("%s: %s", name, sys.Describe(syscall.EBADF))
	return false
}

// install takes f and puts it at the redirection's descriptor.
func (r *redirect) install(sh *Shell, f *fd.File) bool {
	if r.Var == "" {
		if r.Target() >= maxDescriptor {
			f.Release()
			return badDescriptor(sh, strconv.Itoa(r.Target()))
		}
		sh.replaceFile(r.Target(), f)
		return true
	}
	n := sh.fds.Free(10)
	if !sh.setNamed(r.Var, strconv.Itoa(n)) {
		f.Release()
		sh.errorf("%s: cannot assign fd to variable", r.Var)
		return false
	}
	if sh.on(optVarredirClose) {
		sh.replaceFile(n, f)
	} else {
		sh.setFile(n, f)
	}
	return true
}

func (r *redirect) duplicate(sh *Shell, name string) bool {
	if name == "-" {
		return r.close(sh)
	}
	if strings.Trim(name, "0123456789") != "" {
		if r.Op == ">&" && r.Target() == 1 && r.Var == "" && !r.moves {
			return r.open(sh, "&>", name)
		}
		return r.ambiguous(sh, name)
	}
	n, err := strconv.Atoi(name)
	switch {
	case err == nil && n == r.Target() && r.Var == "":
		return true
	case err != nil || sh.fds.Get(n) == nil:
		return badDescriptor(sh, strings.TrimSuffix(r.Word, "-"))
	case !r.install(sh, sh.fds.Get(n).Hold()):
		return false
	case r.moves:
		sh.setFile(n, nil)
	}
	return true
}

func (r *redirect) close(sh *Shell) bool {
	n := r.Target()
	if r.Var != "" {
		at, _ := sh.locateText(r.Var)
		text, _ := sh.load(at)
		var ok bool
		if n, ok = parseNumber(text); !ok || n < 0 {
			return r.ambiguous(sh, r.Var)
		}
	}
	if n < maxDescriptor {
		sh.replaceFile(n, nil)
	}
	return true
}

var errClobber = errors.New("cannot overwrite existing file")

func (r *redirect) open(sh *Shell, op, name string) bool {
	if sh.on(optRestricted) && op != "<" {
		sh.errorf("%s: restricted: cannot redirect output", name)
		return false
	}
	f, err := sh.openFor(op, name)
	if err != nil {
		sh.errorf("%s: %s", name, sys.Describe(err))
		return false
	}
	if op[0] == '&' {
		sh.replaceFile(2, f.Hold())
	}
	return r.install(sh, f)
}

func (sh *Shell) openFor(op, name string) (*fd.File, error) {
	switch op {
	case "<":
		return sh.open(name, os.O_RDONLY)
	case "<>":
		return sh.open(name, os.O_RDWR|os.O_CREATE)
	case ">>", "&>>":
		return sh.open(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND)
	}
	if op == ">|" || !sh.on(optNoclobber) {
		return sh.open(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	}
	if info, err := os.Stat(sh.path(name)); err == nil && !info.Mode().IsRegular() {
		return sh.open(name, os.O_WRONLY)
	}
	f, err := sh.open(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if errors.Is(err, fs.ErrExist) {
		err = errClobber
	}
	return f, err
}

// open opens a path, which may name one of the shell's descriptors or a socket.
func (sh *Shell) open(name string, flag int) (*fd.File, error) {
	if n, ok := descriptorNumber(name); ok && sh.fds.Get(n) != nil && !sh.fds.Get(n).IsRegular() {
		return sh.fds.Get(n).Hold(), nil
	}
	var f *os.File
	var err error
	if network, address, ok := socketAddress(name); ok {
		sh.batch.Sync()
		sh.refuseLaunch()
		f, err = sh.world.Effects.Dial(sh.ctx, network, address)
	} else {
		f, err = sh.openPath(sh.path(name), flag)
	}
	if err != nil {
		return nil, err
	}
	return fd.FromOS(f), nil
}

func (sh *Shell) openPath(path string, flag int) (*os.File, error) {
	open := func() (*os.File, error) { return sh.world.Effects.OpenFile(path, flag, 0o666&^sh.Umask) }
	if sh.launching == nil && !sh.interruptible() {
		return open()
	}
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return open()
	}
	// Opening a named pipe waits for its other end.
	sh.refuseLaunch()
	var f *os.File
	var err error
	opened := make(chan struct{})
	go func() {
		defer close(opened)
		f, err = open()
	}()
	select {
	case <-opened:
		return f, err
	case <-sh.ctx.Done():
		sh.attend()
		return nil, syscall.EINTR
	}
}

func socketAddress(name string) (network, address string, ok bool) {
	if !strings.HasPrefix(name, "/dev/tcp/") && !strings.HasPrefix(name, "/dev/udp/") {
		return "", "", false
	}
	host, port, ok := strings.Cut(name[len("/dev/tcp/"):], "/")
	return name[len("/dev/"):len("/dev/tcp")], net.JoinHostPort(host, port), ok
}

// descriptorNumber recognises the paths that stand for a descriptor.
func descriptorNumber(path string) (int, bool) {
	switch path {
	case "/dev/stdin":
		return 0, true
	case "/dev/stdout":
		return 1, true
	case "/dev/stderr":
		return 2, true
	}
	digits, ok := strings.CutPrefix(path, "/dev/fd/")
	if !ok {
		digits, ok = strings.CutPrefix(path, "/proc/self/fd/")
	}
	if !ok {
		return 0, false
	}
	n, err := strconv.Atoi(digits)
	return n, err == nil
}

// realDescriptorPath translates a path such as /dev/fd/3 from the shell's
// table to the process's. A closed descriptor becomes a path that does not exist.
func (sh *Shell) realDescriptorPath(path string) string {
	n, ok := descriptorNumber(path)
	if !ok {
		return path
	}
	if f := sh.fds.Get(n); f != nil {
		if exposed, err := f.Expose(); err == nil {
			return sys.DescriptorPath(exposed)
		}
	}
	return ""
}
