package cli

import (
	"cmp"
	"math/rand/v2"
	"os"
)

// Scratch is a private temporary file. It is no effect of the tool, so it does
// not pass through Call.Files.
type Scratch struct {
	*os.File
	unlinked bool
}

// TempDir is where temporary files go.
func (r *Run) TempDir() string {
	return cmp.Or(r.Getenv("TMPDIR"), "/tmp")
}

// NewScratch makes a Scratch in dir or, if that is empty, in TempDir.
func (r *Run) NewScratch(dir string) *Scratch {
	dir = cmp.Or(dir, r.TempDir())
	file, err := os.CreateTemp(r.Path(dir), r.tool.Name)
	r.Must(err, "cannot create temporary file in %s", dir)
	// Where an open file can be unlinked, not even kill -9 leaves it behind.
	return &Scratch{file, os.Remove(file.Name()) == nil}
}

// Close closes and removes the file.
func (s *Scratch) Close() error {
	err := s.File.Close()
	if !s.unlinked {
		s.unlinked = true
		return os.Remove(s.Name())
	}
	return err
}

// RandomName fills a name of n characters that nobody can guess.
func RandomName(n int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	name := make([]byte, n)
	for i := range name {
		name[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(name)
}

// Sibling gives a fresh hidden name in the same directory as name.
func Sibling(name string) string { return Join(Parent(name), ".bashy"+RandomName(10)) }
