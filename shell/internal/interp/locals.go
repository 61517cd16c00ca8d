package interp

import (
	"github.com/bashy/bashy/shell/internal/source"
	"github.com/bashy/bashy/shell/internal/vars"
)

// plainLocal is an argument name or name=value of a local command that has no
// options. Nearly every function starts with such a command, so it has a short
// cut that skips turning its arguments into text and parsing them again.
type plainLocal struct {
	sym   vars.Sym
	value func(*Shell) string // nil if it has none
}

func (s *simple) plainLocals() (locals []plainLocal) {
	if s.name != "local" || s.assigns != nil || s.redirects != nil {
		return nil
	}
	for i, raw := range s.node.Words[1:] {
		switch a := s.declared[i+1]; {
		case source.IsName(raw):
			locals = append(locals, plainLocal{sym: s.compiler.symbols.Intern(raw)})
		case a == nil || a.indexed || a.compound != nil || a.mode == extend || mayRunCommands(raw):
			return nil
		default:
			locals = append(locals, plainLocal{a.sym, a.value.text})
		}
		if locals[i].sym < firstPlain {
			return nil
		}
	}
	return locals
}

// declareLocals takes the short cut, or does nothing and returns false.
func (s *simple) declareLocals(sh *Shell) bool {
	level := sh.FunctionLevel
	if level == 0 || sh.on(optXtrace) || sh.on(optAllexport) || sh.on(optLocalvarInherit) ||
		s.resolve(sh, s.name) != (target{builtin: s.builtin}) {
		return false
	}
	for _, l := range s.locals {
		if outer := sh.vars.Get(l.sym); outer != nil && (outer.Attr != 0 || outer.Level() > level) {
			return false
		}
	}
	var room [8]string
	values := room[:0]
	for _, l := range s.locals { // every value is expanded before any name is declared
		if l.value != nil {
			values = append(values, l.value(sh))
		}
	}
	last := len(s.locals) - 1
	if sh.LastArg = s.node.Words[last+1]; s.locals[last].value != nil {
		sh.LastArg = s.declared[last+1].target + values[len(values)-1]
	}
	for _, l := range s.locals {
		if v := sh.vars.Declare(l.sym, level); l.value != nil {
			v.SetText(values[0])
			values = values[1:]
		}
	}
	return true
}
