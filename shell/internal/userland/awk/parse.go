package awk

import (
	"slices"
	"strings"

	"github.com/bashy/bashy/shell/internal/regex"
)

// maxNesting bounds the depth of the tree, and so of the stack.
const maxNesting = 10000

// maxProgramMiB does so for a run of operators, which nests with no brackets.
const maxProgramMiB = 1

type parser struct {
	lexer
	syntax
	flags    regex.Flags
	function *function // the one being parsed
	loops    int
	depth    int
	printing bool // so > and | are redirections
}

func parse(src source) *parser {
	p := &parser{lexer: lexer{text: src.text}, flags: src.flags}
	p.functions, p.globals = map[string]*function{}, map[string]*variable{}
	for name := range strings.FieldsSeq(specialNames) {
		p.lookup(name).isArray = name == "ARGV" || name == "ENVIRON"
	}
	if len(src.text) > maxProgramMiB<<20 {
		p.failf("the program is past the limit of %d MiB", maxProgramMiB)
	}
	p.advance()
	for p.skipTerminators(); p.kind != tokenEnd; p.skipTerminators() {
		p.item()
	}
	p.inferArrays()
	return p
}

func (p *parser) lookup(name string) *variable {
	if p.function != nil {
		if i := slices.IndexFunc(p.function.parameters, func(v *variable) bool { return v.name == name }); i >= 0 {
			return p.function.parameters[i]
		}
	}
	if p.globals[name] == nil {
		p.globals[name] = &variable{name: name, index: len(p.globals)}
	}
	return p.globals[name]
}

// inferArrays spreads what is known of arrays through calls, in both directions.
func (p *parser) inferArrays() {
	for changed := true; changed; {
		changed = false
		for _, call := range p.calls {
			f := p.functions[call.word]
			if p.start = call.offset; f == nil {
				p.failf("function `%s' not defined", call.word)
			}
			if len(call.args) > len(f.parameters) {
				p.failf("function `%s' called with more arguments than declared", call.word)
			}
			for i, arg := range call.args {
				if arg.op == opVariable && arg.variable.isArray != f.parameters[i].isArray {
					arg.variable.isArray, f.parameters[i].isArray, changed = true, true, true
				}
			}
		}
	}
}

func (p *parser) accept(kind string) bool {
	if p.kind != kind {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(kind string) string {
	word := p.word
	if !p.accept(kind) {
		p.unexpected()
	}
	return word
}

func (p *parser) unexpected() {
	if p.kind == tokenEnd || p.kind == tokenNewline {
		p.failf("syntax error: unexpected %s", p.kind)
	}
	p.failf("syntax error at or near %s", p.text[p.start:p.at])
}

func (p *parser) skipNewlines() {
	for p.accept(tokenNewline) {
	}
}

func (p *parser) skipTerminators() {
	for p.accept(tokenNewline) || p.accept(";") {
	}
}

func (p *parser) node(op op, args ...*node) *node { return &node{op: op, args: args, offset: p.start} }

// nest counts a level, until the function that it gives is called.
func (p *parser) nest() func() {
	if p.depth++; p.depth > maxNesting {
		p.failf("the program is nested more than %d deep", maxNesting)
	}
	return func() { p.depth-- }
}

func (p *parser) item() {
	switch {
	case p.accept("BEGIN"):
		p.begin = append(p.begin, p.block())
	case p.accept("END"):
		p.end = append(p.end, p.block())
	case p.accept("function"), p.accept("func"):
		p.definition()
	default:
		var r rule
		if p.kind != "{" {
			if r.from = p.expression(); p.accept(",") {
				p.skipNewlines()
				r.to = p.expression()
			}
		}
		if p.kind == "{" {
			r.action = p.block()
		} else {
			p.endStatement()
		}
		p.rules = append(p.rules, r)
	}
}

func (p *parser) definition() {
	name := p.word
	if p.functions[name] != nil {
		p.failf("function name `%s' previously defined", name)
	}
	if !p.accept(tokenCall) {
		p.expect(tokenName)
	}
	f := &function{}
	for p.expect("("); !p.accept(")"); p.skipNewlines() {
		if f.parameters != nil {
			p.expect(",")
			p.skipNewlines()
		}
		f.parameters = append(f.parameters, &variable{name: p.expect(tokenName), index: len(f.parameters), local: true})
	}
	p.skipNewlines()
	p.functions[name], p.function = f, f
	f.body, p.function = p.block(), nil
}

func (p *parser) block() *node {
	block := p.node(opBlock)
	p.expect("{")
	for p.skipTerminators(); !p.accept("}"); p.skipTerminators() {
		block.args = append(block.args, p.statement())
	}
	return block
}

func (p *parser) atStatementEnd() bool {
	return p.kind == ";" || p.kind == tokenNewline || p.kind == "}" || p.kind == tokenEnd
}

func (p *parser) endStatement() {
	if !p.atStatementEnd() {
		p.unexpected()
	}
	p.accept(";")
	p.skipNewlines()
}

func (p *parser) statement() *node {
	defer p.nest()()
	p.skipNewlines()
	var n *node
	switch {
	case p.kind == "{":
		return p.block()
	case p.accept(";"):
		return p.node(opBlock)
	case p.accept("if"):
		n = p.node(opIf, p.condition(), p.statement(), nil)
		if p.skipTerminators(); p.accept("else") {
			n.args[2] = p.statement()
		}
		return n
	case p.accept("while"):
		return p.node(opLoop, nil, p.condition(), nil, p.loopBody())
	case p.accept("for"):
		return p.forLoop()
	case p.accept("do"):
		body := p.loopBody()
		p.skipTerminators()
		p.expect("while")
		n = p.node(opDo, nil, p.condition(), nil, body)
	default:
		n = p.simpleStatement()
	}
	p.endStatement()
	return n
}

func (p *parser) condition() *node {
	p.expect("(")
	n := p.expression()
	p.expect(")")
	return n
}

func (p *parser) loopBody() *node {
	p.loops++
	defer func() { p.loops-- }()
	return p.statement()
}

func (p *parser) forLoop() *node {
	p.expect("(")
	loop := p.node(opLoop, nil, nil, nil, nil)
	if p.kind != ";" {
		first := p.simpleStatement()
		if first.op == opIn && len(first.args) == 1 && first.args[0].op == opVariable && p.accept(")") {
			first.op, first.args = opForIn, append(first.args, p.loopBody())
			return first
		}
		loop.args[0] = first
	}
	p.expect(";")
	if p.skipNewlines(); p.kind != ";" {
		loop.args[1] = p.expression()
	}
	p.expect(";")
	if p.skipNewlines(); p.kind != ")" {
		loop.args[2] = p.simpleStatement()
	}
	p.expect(")")
	loop.args[3] = p.loopBody()
	return loop
}

func (p *parser) simpleStatement() *node {
	if jump := flow(slices.Index([]string{"break", "continue", "next", "nextfile", "exit", "return"}, p.kind) + 1); jump != proceed {
		return p.jump(jump)
	}
	switch {
	case p.accept("print"):
		return p.print(opPrint)
	case p.accept("printf"):
		return p.print(opPrintf)
	case p.accept("delete"):
		n := p.node(opDelete)
		if n.variable = p.arrayName(); p.accept("[") {
			n.args = p.list("]")
		}
		return n
	}
	return p.expression()
}

func (p *parser) jump(jump flow) *node {
	if jump <= continuing && p.loops == 0 || jump == returning && p.function == nil {
		p.failf("`%s' is not allowed here", p.word)
	}
	n := p.node(opJump)
	n.jump = jump
	if p.advance(); jump >= exiting && !p.atStatementEnd() {
		n.args = []*node{p.expression()}
	}
	return n
}

func (p *parser) print(op op) *node {
	n := p.node(op)
	p.printing = true
	for more := !p.atStatementEnd() && !p.atRedirection() && p.kind != ")"; more; more = p.accept(",") {
		p.skipNewlines()
		n.args = append(n.args, p.expression())
	}
	if len(n.args) == 1 && n.args[0].op == opGroup {
		n.args = n.args[0].args
	}
	if op == opPrintf && n.args == nil {
		p.failf("printf: no format")
	}
	if p.atRedirection() {
		n.word = p.expect(p.kind)
		n.target = p.binary(levelConcat)
	}
	p.printing = false
	return n
}

func (p *parser) atRedirection() bool { return p.kind == ">" || p.kind == ">>" || p.kind == "|" }

func (p *parser) arrayName() *variable {
	v := p.lookup(p.expect(tokenName))
	if !v.local && v.index < varARGV {
		p.failf("attempt to use scalar `%s' as an array", v.name)
	}
	v.isArray = true
	return v
}
