package fd

import "slices"

// Table maps descriptors to files. It holds each file that is in it.
type Table struct{ files []*File }

// Get returns the file at n, or nil.
func (t *Table) Get(n int) *File {
	if uint(n) < uint(len(t.files)) {
		return t.files[n]
	}
	return nil
}

// Len is one more than the highest descriptor that may be open.
func (t *Table) Len() int { return len(t.files) }

// Swap puts f, which may be nil, at n. It takes the caller's hold on f, and
// gives the caller its hold on the file that was there.
func (t *Table) Swap(n int, f *File) *File {
	for n >= len(t.files) {
		if f == nil {
			return nil
		}
		t.files = append(t.files, nil)
	}
	old := t.files[n]
	t.files[n] = f
	for len(t.files) > 0 && t.files[len(t.files)-1] == nil {
		t.files = t.files[:len(t.files)-1]
	}
	return old
}

// Set is Swap that releases the old file.
func (t *Table) Set(n int, f *File) { t.Swap(n, f).Release() }

// Free returns the lowest closed descriptor from first on.
func (t *Table) Free(first int) int {
	for t.Get(first) != nil {
		first++
	}
	return first
}

// Clone returns a table with the same files.
func (t *Table) Clone() Table {
	for _, f := range t.files {
		f.Hold()
	}
	return Table{slices.Clone(t.files)}
}

// Close releases every file.
func (t *Table) Close() {
	for _, f := range t.files {
		f.Release()
	}
	t.files = nil
}

// Relayed reports whether some exposed file works only while this process lives.
func (t *Table) Relayed() bool {
	return slices.ContainsFunc(t.files, func(f *File) bool {
		p := f.pipe()
		if p == nil {
			return false
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.relayed
	})
}
