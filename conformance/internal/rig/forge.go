package rig

import (
	"encoding/hex"
	"fmt"
	"strings"
)

// The modes of a tree's entries.
const (
	ModeFile      = "100644"
	ModeFolder    = "40000"
	ModeLink      = "120000"
	ModeSubmodule = "160000"
)

// TreeEntry is a line of a git tree.
type TreeEntry struct{ Mode, Name, Hash string }

// Forge is a bare repository that plain git writes to, with none of its checks.
type Forge struct{ Place }

// Object stores any bytes as an object of the kind, and returns its hash.
func (f Forge) Object(kind, content string) string {
	f.T.Helper()
	store := f.Command("git", "hash-object", "-w", "--literally", "--stdin", "-t", kind)
	store.Stdin = strings.NewReader(content)
	outcome := Finish(store)
	if outcome.Status != 0 {
		f.T.Fatalf("git hash-object: %s", outcome.Stderr)
	}
	return outcome.Stdout
}

// File stores a file under a name.
func (f Forge) File(name, content string) TreeEntry {
	return TreeEntry{ModeFile, name, f.Object("blob", content)}
}

// Folder stores the entries as they are given: unsorted, twice, or with any name.
func (f Forge) Folder(name string, entries ...TreeEntry) TreeEntry {
	var tree strings.Builder
	for _, entry := range entries {
		hash, _ := hex.DecodeString(entry.Hash) // git printed it
		fmt.Fprintf(&tree, "%s %s\x00%s", entry.Mode, entry.Name, hash)
	}
	return TreeEntry{ModeFolder, name, f.Object("tree", tree.String())}
}

// Entries lists a tree.
func (f Forge) Entries(tree string) (entries []TreeEntry) {
	for line := range strings.SplitSeq(f.Git("ls-tree", "-z", tree), "\x00") {
		if head, name, ok := strings.Cut(line, "\t"); ok {
			fields := strings.Fields(head)
			entries = append(entries, TreeEntry{strings.TrimLeft(fields[0], "0"), name, fields[2]})
		}
	}
	return entries
}

// Insert adds entries to the folder at a path below a tree, and returns the new tree.
func (f Forge) Insert(tree, path string, added ...TreeEntry) string {
	var entries []TreeEntry
	if tree != "" {
		entries = f.Entries(tree)
	}
	if path == "" {
		return f.Folder("", append(entries, added...)...).Hash
	}
	name, rest, _ := strings.Cut(path, "/")
	for i, entry := range entries {
		if entry.Name == name && entry.Mode == ModeFolder {
			entries[i].Hash = f.Insert(entry.Hash, rest, added...)
			return f.Folder("", entries...).Hash
		}
	}
	return f.Folder("", append(entries, TreeEntry{ModeFolder, name, f.Insert("", rest, added...)})...).Hash
}

// Commit puts a tree on top of main. signature is "NAME <ADDRESS> SECONDS ZONE".
func (f Forge) Commit(tree, signature, message string) {
	text := fmt.Sprintf("tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\n%s\n", tree, f.Git("rev-parse", "main"), signature, message)
	f.Git("update-ref", "refs/heads/main", f.Object("commit", text))
}
