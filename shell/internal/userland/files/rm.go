package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/bashy/bashy/shell/internal/sys"
	"github.com/bashy/bashy/shell/internal/userland/cli"
	"github.com/bashy/bashy/shell/internal/userland/inode"
)

// Rm is rm.
var Rm = cli.Tool{
	Name: "rm", Summary: "Remove files and directories", Usage: "[OPTION]... FILE...",
	Example: "mkdir -p a/b; rm -r a", Effects: "destroy", Main: rm,
	Options: `
		-f --force  accept missing files, and never ask
		-i  ask before each removal
		-I  ask once, before removing more than three files or a directory
		--interactive[=WHEN]  ask never, once or always
		-r -R --recursive  remove directories and what is in them
		-d --dir  remove empty directories
		--one-file-system  stay on the file system of each operand
		--preserve-root  refuse to remove /, as by default
		-v --verbose  name what is removed`,
}

// remover never follows a symbolic link.
type remover struct {
	*cli.Run
	recursive, verbose, asking, guarding bool
	device                               uint64
}

func rm(r *cli.Run) {
	forced, asks := r.Last("f", "i", "I") == "f", map[string]string{"f": "never", "i": "always", "I": "once"}[r.Last("f", "i", "I")]
	if r.Last("f", "i", "I", "interactive") == "interactive" {
		asks = r.Choose("--interactive", cmp.Or(r.Value("interactive", ""), "always"), "never", "once", "always")
	}
	if !forced {
		r.NeedOperands(1, -1)
	}
	if asks == "once" && (len(r.Operands) > 3 || r.Has("r")) && !confirmOnce(r) {
		return
	}
	remover := remover{Run: r, recursive: r.Has("r"), verbose: r.Has("v"), asking: asks == "always", guarding: asks != "never" && cli.IsTerminal(r.Stdin)}
	for _, name := range r.Operands {
		info, err := r.Lstat(name)
		switch base := cli.Base(name); {
		case forced && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, sys.ENOTDIR)):
		case r.Failed(err, "cannot remove %s", name):
		case info.IsDir() && !r.Has("r", "d"):
			r.Failed(syscall.EISDIR, "cannot remove %s", name)
		case base == "." || base == "..":
			r.Errorf("refusing to remove '.' or '..' directory: skipping %s", cli.Quote(name))
		case info.IsDir() && isRoot(r, name, info):
			r.Errorf("it is dangerous to operate recursively on %s", cli.Quote(name))
		default:
			remover.device = inode.Of(info).Device
			remover.remove(name, info.Mode())
		}
	}
}

func confirmOnce(r *cli.Run) bool {
	question := fmt.Sprintf("remove %d argument", len(r.Operands))
	if len(r.Operands) != 1 {
		question += "s"
	}
	if r.Has("r") {
		question += " recursively"
	}
	return r.Confirm("%s", question)
}

func isRoot(r *cli.Run, name string, info fs.FileInfo) bool {
	root, err := os.Stat(filepath.VolumeName(r.Path(name)) + "/")
	return err == nil && os.SameFile(root, info)
}

// remove says whether the file is gone.
func (m *remover) remove(name string, kind fs.FileMode) bool {
	if kind.IsDir() && m.recursive && !m.empty(name) || !m.allowed(name, kind) {
		return false
	}
	err := m.Files.Remove(m.Path(name))
	if !errors.Is(err, fs.ErrNotExist) && m.Failed(err, "cannot remove %s", name) {
		return false
	}
	if m.verbose && kind.IsDir() {
		m.Out.Printf("removed directory %s\n", cli.Quote(name))
	} else if m.verbose {
		m.Out.Printf("removed %s\n", cli.Quote(name))
	}
	return true
}

func (m *remover) allowed(name string, kind fs.FileMode) bool {
	protected := m.guarding && kind&fs.ModeSymlink == 0 && !inode.Accessible(m.Path(name), inode.Write)
	if !m.asking && !protected {
		return true
	}
	info, err := m.Lstat(name)
	if protected && err == nil {
		return m.Confirm("remove write-protected %s %s", inode.Describe(info), cli.Quote(name))
	}
	return err != nil || m.Confirm("remove %s %s", inode.Describe(info), cli.Quote(name))
}

func (m *remover) empty(dir string) bool {
	if m.Has("one-file-system") {
		if info, err := m.Lstat(dir); err == nil && inode.Of(info).Device != m.device {
			m.Errorf("skipping %s, since it's on a different device", cli.Quote(dir))
			return false
		}
	}
	entries, _ := m.ReadDir(dir) // if it cannot be read it may still be empty; removing it tells
	if m.asking && len(entries) > 0 && !m.Confirm("descend into directory %s", cli.Quote(dir)) {
		return false
	}
	emptied := true
	for _, entry := range entries {
		emptied = m.remove(cli.Join(dir, entry.Name()), entry.Type()) && emptied
	}
	return emptied
}
