package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A fleet asks where its branches are several times for each issue, and a
// process costs a hundred times what reading git's files does. Git itself is
// asked where the files cannot tell, as under reftable.

// Head returns the ref that the runner's worktree stands on. If it stands on
// none, git's status is 1.
func (r Runner) Head(ctx context.Context) (string, error) {
	if project := RootedAt(r.dir); project != nil && !project.hasReftable() {
		if ref, ok := strings.CutPrefix(firstLine(filepath.Join(project.GitDir, "HEAD")), "ref: "); ok {
			return ref, nil
		}
	}
	return r.Line(ctx, "symbolic-ref", "--quiet", "HEAD")
}

// Tip returns the commit of a branch, or "" if there is no such branch. ref
// must be a valid, full name.
func (r Runner) Tip(ctx context.Context, ref string) (string, error) {
	if project := RootedAt(r.dir); project != nil && !project.hasReftable() {
		if tip, err := project.readRef(ref); err == nil && strings.Trim(tip, "0123456789abcdef") == "" {
			return tip, nil
		}
	}
	return r.Resolve(ctx, ref)
}

// Resolve returns the hash that a ref or an expression names, or "".
func (r Runner) Resolve(ctx context.Context, rev string) (string, error) {
	hash, err := r.Line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev)
	if ExitedWith(err, 1) {
		return "", nil
	}
	return hash, err
}

func (p *Project) hasReftable() bool {
	_, err := os.Stat(filepath.Join(p.CommonDir, "reftable"))
	return err == nil
}

// readRef tries the loose file first, since git pack-refs removes it only after packing it.
func (p *Project) readRef(ref string) (string, error) {
	loose, err := os.ReadFile(filepath.Join(p.CommonDir, filepath.FromSlash(ref)))
	if !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSpace(string(loose)), err
	}
	packed, err := os.ReadFile(filepath.Join(p.CommonDir, "packed-refs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	before, _, found := strings.Cut(string(packed), " "+ref+"\n")
	if !found {
		return "", nil
	}
	return before[strings.LastIndexByte(before, '\n')+1:], nil
}
