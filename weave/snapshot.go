package weave

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bashy/bashy/internal/git"
	"github.com/bashy/bashy/rings"
)

// standing is where a workspace's checkout is.
type standing struct {
	head     string
	onBranch bool     // HEAD is its own branch, and nothing that an agent switched to
	dirty    []string // changed and untracked files
	unmerged []string
	merging  string // the other parent of a merge that is under way
}

func (s standing) clean() bool { return len(s.dirty)+len(s.unmerged) == 0 && s.merging == "" }

// stand reads a checkout without taking its index's lock from the agent. A
// workspace without a folder is its branch.
func (w *Weave) stand(ctx context.Context, d *dossier) (s standing, err error) {
	if !d.hasFolder() {
		if s.head, err = w.resolve(ctx, d.ref()); s.head == "" {
			s.head = d.From
		}
		return s, err
	}
	gitDir, err := gitDirOf(d.Path)
	if err != nil {
		return s, err
	}
	merging, _ := os.ReadFile(filepath.Join(gitDir, "MERGE_HEAD"))
	s.merging, _, _ = strings.Cut(string(merging), "\n")
	lines, err := w.git.At(d.Path).WithOptions("--no-optional-locks").
		List(ctx, "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignore-submodules=none", "-z")
	for _, line := range lines {
		lastOf := func(fields int) string { return strings.SplitN(line, " ", fields)[fields-1] }
		switch {
		case strings.HasPrefix(line, "# branch.oid "):
			s.head = lastOf(3)
		case strings.HasPrefix(line, "# branch.head "):
			s.onBranch = lastOf(3) == d.Branch
		case line[0] == '1':
			s.dirty = append(s.dirty, lastOf(9))
		case line[0] == 'u':
			s.unmerged = append(s.unmerged, lastOf(11))
		case line[0] == '?':
			s.dirty = append(s.dirty, lastOf(2))
		}
	}
	return s, err
}

// scratchIndex runs git on a copy of a checkout's index.
func (w *Weave) scratchIndex(checkout string) (scratch git.Runner, done func(), err error) {
	gitDir, err := gitDirOf(checkout)
	if err != nil {
		return scratch, nil, err
	}
	index := filepath.Join(gitDir, "index.weave-"+rings.NewID())
	if err := copyIndex(filepath.Join(gitDir, "index"), index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return scratch, nil, err
	}
	return w.git.At(checkout).WithEnv("GIT_INDEX_FILE=" + index), func() { os.Remove(index) }, nil
}

// snapshot returns a commit of all that is in a workspace but its ignored
// files, and leaves the workspace as it is. This is how an agent that cannot
// write .git delivers.
func (w *Weave) snapshot(ctx context.Context, d *dossier, s standing) (string, error) {
	if s.clean() {
		return s.head, nil
	}
	scratch, done, err := w.scratchIndex(d.Path)
	if err != nil {
		return "", err
	}
	defer done()
	// Status 1 is for what git cannot add, such as a repository without a commit.
	if err := scratch.Run(ctx, "add", "--all", "--sparse", "--ignore-errors"); git.ExitedWith(err, 1) {
		w.site.Warnf("some files of issue %s cannot be committed: %v", d.ID, err)
	} else if err != nil {
		return "", err
	}
	tree, err := scratch.Line(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	parents := slices.DeleteFunc([]string{s.head, s.merging}, func(parent string) bool { return parent == "" })
	return w.commitTree(ctx, tree, fmt.Sprintf("%s\n\nEdits that %s left uncommitted in %s.", oneLine(d.Title), d.Holder, d.Branch), parents...)
}

// adopt makes a snapshot the workspace's own latest commit. The files stay as they are.
func (w *Weave) adopt(ctx context.Context, d *dossier, s standing, snapshot string) error {
	if s.clean() || !s.onBranch {
		return nil
	}
	return w.git.At(d.Path).WithEnv(w.fallbackIdentity(ctx)...).Run(ctx, "reset", "--quiet", "--mixed", snapshot, "--")
}

// unresolved lists the files of a snapshot that still have conflict markers.
func (w *Weave) unresolved(ctx context.Context, d *dossier, s standing, snapshot string) ([]string, error) {
	suspects := slices.Concat(d.Conflicted, s.unmerged)
	if len(suspects) == 0 {
		return nil, nil
	}
	args := append([]string{"grep", "-l", "-z", "--all-match", "-E", "-e", "^<{7} ", "-e", "^>{7} ", snapshot, "--"}, suspects...)
	files, err := w.git.WithOptions("--literal-pathspecs").List(ctx, args...)
	if git.ExitedWith(err, 1) {
		return nil, nil
	}
	for i, file := range files {
		files[i] = strings.TrimPrefix(file, snapshot+":")
	}
	return files, err
}

// commitLeftovers commits what an agent left in its workspace, unless that
// would commit conflict markers.
func (w *Weave) commitLeftovers(ctx context.Context, d *dossier) error {
	s, err := w.stand(ctx, d)
	if err != nil {
		return err
	}
	snapshot, err := w.snapshot(ctx, d, s)
	if err != nil {
		return err
	}
	if marked, err := w.unresolved(ctx, d, s, snapshot); len(marked) > 0 || err != nil {
		return err
	}
	return w.adopt(ctx, d, s, snapshot)
}
