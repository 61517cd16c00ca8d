package objects

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A tree from elsewhere may nest without end, or name one subtree a billion times.
const (
	maxTreeDepth   = 32
	maxTreeEntries = 5_000_000
)

const (
	modeFile = "100644"
	modeTree = "40000"
)

// Entry is a name in a tree. The zero Entry stands for one that is absent.
type Entry struct {
	Name string
	Hash Hash
	mode string
}

// FileEntry is an ordinary file with the given content.
func FileEntry(blob Hash) Entry { return Entry{Hash: blob, mode: modeFile} }

// Exists is false for the zero Entry.
func (e Entry) Exists() bool { return e.mode != "" }

// IsTree says that the entry is a folder.
func (e Entry) IsTree() bool { return e.mode == modeTree }

// compareEntries is git's order, in which a folder's name ends in a slash.
func compareEntries(a, b Entry) int {
	n := min(len(a.Name), len(b.Name))
	next := func(e Entry) int {
		switch {
		case len(e.Name) > n:
			return int(e.Name[n])
		case e.IsTree():
			return '/'
		}
		return 0
	}
	return cmp.Or(strings.Compare(a.Name[:n], b.Name[:n]), next(a)-next(b))
}

// Tree lists a folder. The caller must not change the result.
func (r *Repo) Tree(h Hash) ([]Entry, error) {
	if entries, ok := r.trees[h]; ok || h.IsZero() {
		return entries, nil
	}
	data, err := r.read(h, plumbing.TreeObject)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for rest := string(data); rest != ""; rest = rest[len(h):] {
		var head string
		head, rest, _ = strings.Cut(rest, "\x00")
		mode, name, ok := strings.Cut(head, " ")
		if !ok || mode == "" || len(rest) < len(h) {
			return nil, fmt.Errorf("tree %s in %s is damaged", h, r.dir)
		}
		entry := Entry{Name: name, mode: mode}
		copy(entry.Hash[:], rest)
		entries = append(entries, entry)
	}
	const maxCachedTrees = 2048
	if len(r.trees) >= maxCachedTrees {
		clear(r.trees)
	}
	r.trees[h] = entries
	return entries, nil
}

// Lookup follows a slash-separated path down from a tree.
func (r *Repo) Lookup(root Hash, path string) (Entry, error) {
	found := Entry{Hash: root, mode: modeTree}
	for name := range strings.SplitSeq(path, "/") {
		if !found.IsTree() {
			return Entry{}, nil
		}
		entries, err := r.Tree(found.Hash)
		i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name })
		if i < 0 {
			return Entry{}, err
		}
		found = entries[i]
	}
	return found, nil
}

// StageTree stages root with each path set to its entry, or removed where the
// entry is zero. Folders are made as needed and vanish when empty.
func (r *Repo) StageTree(root Hash, edits map[string]Entry) (Hash, error) {
	old, err := r.Tree(root)
	if err != nil {
		return Hash{}, err
	}
	byName := make(map[string]Entry, len(old))
	for _, entry := range old {
		byName[entry.Name] = entry
	}
	below := map[string]map[string]Entry{}
	for path, entry := range edits {
		name, rest, nested := strings.Cut(path, "/")
		switch {
		case !nested:
			byName[name] = entry
		case below[name] == nil:
			below[name] = map[string]Entry{rest: entry}
		default:
			below[name][rest] = entry
		}
	}
	for name, edits := range below {
		subtree, err := r.StageTree(byName[name].subtree(), edits)
		if err != nil {
			return Hash{}, err
		}
		if !subtree.IsZero() || byName[name].IsTree() {
			byName[name] = Entry{Hash: subtree, mode: modeTree}
		}
	}
	return r.stageEntries(byName), nil
}

func (e Entry) subtree() Hash {
	if e.IsTree() {
		return e.Hash
	}
	return Hash{}
}

func (r *Repo) stageEntries(byName map[string]Entry) Hash {
	entries := make([]Entry, 0, len(byName))
	for name, entry := range byName {
		if !entry.Hash.IsZero() {
			entry.Name = name
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return Hash{}
	}
	slices.SortFunc(entries, compareEntries)
	var data bytes.Buffer
	for _, entry := range entries {
		data.WriteString(entry.mode + " " + entry.Name + "\x00")
		data.Write(entry.Hash[:])
	}
	return r.stage(plumbing.TreeObject, data.Bytes())
}

// Change is a file that differs between two trees.
type Change struct {
	Path     string
	Old, New Entry
}

// Changes visits each file that differs, in git's order, and reads only the
// folders that do.
func (r *Repo) Changes(from, to Hash, visit func(Change) error) error {
	walk := treeWalk{repo: r, visit: visit}
	return walk.compare("", from, to, 0)
}

type treeWalk struct {
	repo  *Repo
	visit func(Change) error
	seen  int
}

func (w *treeWalk) compare(prefix string, from, to Hash, depth int) error {
	if from == to {
		return nil
	}
	if depth > maxTreeDepth {
		return fmt.Errorf("%w: %s is nested more than %d deep", ErrTooLarge, prefix, maxTreeDepth)
	}
	olds, err := w.repo.Tree(from)
	if err != nil {
		return err
	}
	news, err := w.repo.Tree(to)
	if err != nil {
		return err
	}
	if w.seen += len(olds) + len(news); w.seen > maxTreeEntries {
		return fmt.Errorf("%w: more than %d files", ErrTooLarge, maxTreeEntries)
	}
	for len(olds)+len(news) > 0 {
		var change Change
		switch {
		case len(news) == 0 || len(olds) > 0 && compareEntries(olds[0], news[0]) < 0:
			change.Old, olds = olds[0], olds[1:]
		case len(olds) == 0 || compareEntries(olds[0], news[0]) > 0:
			change.New, news = news[0], news[1:]
		default:
			change.Old, change.New, olds, news = olds[0], news[0], olds[1:], news[1:]
		}
		if change.Old == change.New {
			continue
		}
		change.Path = prefix + cmp.Or(change.Old.Name, change.New.Name)
		if change.Old.IsTree() || change.New.IsTree() {
			err = w.compare(change.Path+"/", change.Old.Hash, change.New.Hash, depth+1)
		} else {
			err = w.visit(change)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
