package vars

import (
	"strings"
	"sync"
)

// Sym is an interned name.
type Sym int32

// Symbols interns the names of a shell and all its subshells.
type Symbols struct {
	mu    sync.RWMutex
	syms  map[string]Sym
	names []string
}

// NewSymbols returns a table in which each of names has its index as its Sym.
func NewSymbols(names []string) *Symbols {
	const room = 128 // for the environment
	s := &Symbols{syms: make(map[string]Sym, len(names)+room), names: make([]string, len(names), len(names)+room)}
	for i, name := range names {
		s.syms[name], s.names[i] = Sym(i), name
	}
	return s
}

// Find returns the Sym of name if it has one.
func (s *Symbols) Find(name string) (Sym, bool) {
	s.mu.RLock()
	sym, ok := s.syms[name]
	s.mu.RUnlock()
	return sym, ok
}

// Intern returns the Sym of name.
func (s *Symbols) Intern(name string) Sym {
	if sym, ok := s.Find(name); ok {
		return sym
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	sym, ok := s.syms[name]
	if !ok {
		sym, name = Sym(len(s.names)), strings.Clone(name)
		s.syms[name], s.names = sym, append(s.names, name)
	}
	return sym
}

// Name returns the name of sym.
func (s *Symbols) Name(sym Sym) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.names[sym]
}
