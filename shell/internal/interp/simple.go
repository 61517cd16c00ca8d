package interp

import (
	"slices"
	"strings"
	"sync"

	"github.com/bashy/bashy/shell/internal/ast"
	"github.com/bashy/bashy/shell/internal/source"
	"github.com/bashy/bashy/shell/internal/vars"
	"github.com/bashy/bashy/shell/internal/word"
)

// simple is a compiled simple command.
type simple struct {
	node      *ast.Simple
	compiler  compiler
	assigns   []*assignment
	words     []argument
	declared  []*assignment // parallel to words, for the assignments given to declare and its like
	redirects []*redirect
	builtin   *builtin // what the first word names, if it is constant

	keywordOnce sync.Once
	keyword     *simple // the same command as set -k reads it
}

// compoundArgument is the expanded list of an argument name=(…) of a declaration.
type compoundArgument struct {
	fromEnd  int // its place among the arguments, counted so that a "command" in front does not matter
	elements []element
}

func (c compiler) simple(node *ast.Simple) *simple {
	s := &simple{node: node, compiler: c, words: c.arguments(node.Words), redirects: c.redirects(node.Redirects)}
	for _, raw := range node.Assigns {
		s.assigns = append(s.assigns, c.assignment(raw))
	}
	if len(s.words) == 0 {
		return s
	}
	if s.words[0].constant {
		s.builtin = findBuiltin(s.words[0].text(nil))
	}
	name := slices.IndexFunc(node.Words, func(raw string) bool { return raw != "command" })
	if name < 0 || !source.IsDeclaration(node.Words[name]) {
		return s
	}
	s.declared = make([]*assignment, len(s.words))
	for i, raw := range node.Words {
		if source.AssignmentLen(raw) == 0 {
			continue
		}
		if a := c.assignment(raw); a.compound != nil || !s.words[i].hasBraces() && (name == 0 || c.syntax.Posix) {
			s.declared[i] = a
		}
	}
	return s
}

func (s *simple) withKeywords() *simple {
	s.keywordOnce.Do(func() {
		node := *s.node
		node.Assigns, node.Words = slices.Clone(node.Assigns), nil
		for _, raw := range s.node.Words {
			if source.AssignmentLen(raw) > 0 {
				node.Assigns = append(node.Assigns, raw)
			} else {
				node.Words = append(node.Words, raw)
			}
		}
		s.keyword = s.compiler.simple(&node)
	})
	return s.keyword
}

func (s *simple) run(sh *Shell) {
	if !sh.begin(s.node, s.node.Line) {
		return
	}
	if sh.on(optKeyword) {
		s = s.withKeywords()
	}
	substitutions, trapped := len(sh.substitutions), sh.Traps.Err
	sh.substituted = false
	var status int
	if args := s.expand(sh); len(args) == 0 {
		status = s.withoutCommand(sh)
		sh.LastArg = ""
	} else {
		status = s.withCommand(sh, args)
		sh.LastArg = args[len(args)-1]
	}
	if len(sh.substitutions) > substitutions {
		sh.closeSubstitutions(substitutions)
	}
	if sh.setStatus(status); status != 0 && (trapped || sh.on(optErrexit)) {
		sh.Line = s.node.Line
		sh.checkFailure()
	}
	sh.checkSignals()
}

func (s *simple) expand(sh *Shell) []string {
	if s.declared == nil {
		args := sh.expandArguments(s.words)
		sh.compounds = nil
		return args
	}
	args := make([]string, 0, len(s.words))
	var compounds []compoundArgument
	for i, a := range s.declared {
		switch {
		case a == nil:
			args = s.words[i].appendFields(sh, args)
		case a.compound != nil:
			elements := a.compound.expand(sh, sh.declaresAssociative(args, a.sym))
			compounds = append(compounds, compoundArgument{len(args), elements})
			args = append(args, a.target)
		case a.indexed:
			args = append(args, s.words[i].text(sh))
		default:
			args = append(args, a.target+a.value.text(sh))
		}
	}
	for i := range compounds {
		compounds[i].fromEnd = len(args) - compounds[i].fromEnd
	}
	sh.compounds = compounds
	return args
}

// declaresAssociative looks at the options that a declaration has so far.
func (sh *Shell) declaresAssociative(args []string, sym vars.Sym) bool {
	local := sh.FunctionLevel > 0 && args[0] != "export" && args[0] != "readonly"
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, "Aa") {
			return strings.Contains(arg, "A")
		}
		local = local && (!strings.HasPrefix(arg, "-") || !strings.Contains(arg, "g"))
	}
	v := sh.lookup(sym)
	return v.Is(vars.Associative) && (!local || v.Level() == sh.FunctionLevel || sh.on(optLocalvarInherit))
}

func (s *simple) withoutCommand(sh *Shell) int {
	for _, a := range s.assigns {
		if !a.perform(sh) {
			if sh.on(optErrexit) {
				sh.exit(1)
			}
			sh.abandon()
		}
	}
	if s.redirects != nil {
		defer sh.restoreFiles(len(sh.savedFiles))
		if !sh.redirect(s.redirects) {
			return 1
		}
	}
	if sh.substituted {
		return sh.Status
	}
	return 0
}

func (s *simple) withCommand(sh *Shell, args []string) int {
	compounds := sh.compounds
	t := sh.resolve(args[0], s.builtin)
	if sh.launching != nil && (t.function != nil || t.builtin != nil) {
		sh.refuseLaunch()
	}
	var bindings []binding
	if s.assigns != nil {
		bindings = s.expandBindings(sh, t)
	}
	if sh.on(optXtrace) {
		sh.traceCommand(args, compounds)
	}
	if s.redirects != nil {
		defer sh.restoreFiles(len(sh.savedFiles))
		if !sh.redirect(s.redirects) {
			if t.isSpecial() {
				sh.posixFatal(1)
			}
			return 1
		}
	}
	if t.function != nil {
		return sh.call(t.function, args, bindings)
	}
	if bindings != nil {
		sh.vars.Open()
		defer sh.closeScope()
		sh.bind(bindings...)
	}
	if t.builtin != nil {
		sh.compounds, sh.redirecting, sh.bound = compounds, s.redirects != nil, bindings != nil
		return sh.runBuiltin(t.builtin, args[1:])
	}
	return sh.runProgram(args, s.node == sh.finalSimple && !sh.Traps.any() && sh.Depth == sh.finalDepth)
}

// target is what a command's name stands for. If both are nil, it is a program.
type target struct {
	function *function
	builtin  *builtin
}

func (t target) isSpecial() bool { return t.function == nil && t.builtin != nil && t.builtin.special }

// resolve looks up a name. guess is the builtin that it is likely to be, or nil.
func (sh *Shell) resolve(name string, guess *builtin) target {
	if guess == nil || guess.name != name || len(sh.tables.disabled.value) > 0 {
		guess = sh.enabledBuiltin(name)
	}
	if guess != nil && guess.special && sh.on(optPosix) {
		return target{builtin: guess}
	}
	return target{sh.tables.functions.value[name], guess}
}

// binding is an assignment in front of a command, expanded.
type binding struct {
	sym  vars.Sym
	text string
}

// expandBindings expands the assignments, each of which sees those before it.
// Redirections must see none of them, so they are bound again afterwards.
func (s *simple) expandBindings(sh *Shell, t target) (bindings []binding) {
	if t.isSpecial() && sh.on(optPosix) {
		for _, a := range s.assigns {
			if !a.perform(sh) {
				sh.abandon()
			}
			sh.vars.Export(sh.vars.Edit(a.sym))
		}
		return nil
	}
	if len(s.assigns) > 1 {
		sh.vars.Open()
		defer sh.closeScope()
	}
	bindings = make([]binding, 0, len(s.assigns))
	for _, a := range s.assigns {
		if b, ok := a.binding(sh); ok {
			if bindings = append(bindings, b); len(s.assigns) > 1 {
				sh.bind(b)
			}
		}
	}
	return bindings
}

func (a *assignment) binding(sh *Shell) (b binding, ok bool) {
	if a.indexed {
		left, _ := splitTarget(a.target)
		sh.errorf("`%s': not a valid identifier", left)
		return b, false
	}
	at, _ := sh.follow(a.sym)
	v := sh.binding(at)
	if v.Is(vars.ReadOnly) {
		if sh.errorf("%s: readonly variable", sh.nameOf(at.Sym)); sh.on(optPosix) {
			panic(&unwinding{kind: abandonCommand, status: 1})
		}
		return b, false
	}
	if b.sym = at.Sym; a.compound != nil {
		b.text = sh.compiler().word(a.raw[len(a.target):], word.Value).text(sh)
	} else {
		b.text = a.value.text(sh)
	}
	if a.mode == extend && v != nil {
		old, _ := v.Text()
		b.text = sh.converted(v.Attr, old, b.text, extend)
	}
	if sh.on(optXtrace) {
		sh.traceAssignment(sh.nameOf(a.sym)+"=", b.text)
	}
	return b, true
}

// bind puts bindings in the innermost scope.
func (sh *Shell) bind(bindings ...binding) {
	for _, b := range bindings {
		v := sh.vars.Declare(b.sym, sh.vars.Level())
		v.Attr = vars.Temporary
		v.SetText(b.text)
		sh.vars.Export(v)
		sh.changed(b.sym)
	}
}
