package awk

import (
	"strconv"
	"strings"

	"github.com/bashy/bashy/shell/internal/regex"
	"github.com/bashy/bashy/shell/internal/userland/cli"
)

// The levels of the binary operators, loosest first.
const (
	levelOr = iota + 1
	levelAnd
	levelIn
	levelMatch
	levelCompare
	levelPipe
	levelConcat
	levelAdd
	levelMultiply
)

func (p *parser) expression() *node {
	defer p.nest()()
	n := p.binary(levelOr)
	if !p.accept("?") {
		return n
	}
	p.skipNewlines()
	then := p.expression()
	p.skipNewlines()
	p.expect(":")
	p.skipNewlines()
	return p.node(opTernary, n, then, p.expression())
}

// level gives that of the current token as a binary operator, or 0.
func (p *parser) level() int {
	switch p.kind {
	case "||":
		return levelOr
	case "&&":
		return levelAnd
	case "in":
		return levelIn
	case "~", "!~":
		return levelMatch
	case "<", "<=", "==", "!=", ">=":
		return levelCompare
	case ">":
		if !p.printing {
			return levelCompare
		}
	case "|":
		if !p.printing {
			return levelPipe
		}
	case tokenNumber, tokenString, tokenName, tokenCall, tokenBuiltin, "$", "(", "!", "++", "--":
		return levelConcat
	case "+", "-":
		return levelAdd
	case "*", "/", "%":
		return levelMultiply
	}
	return 0
}

// binary parses the operators that bind at least as tightly as least.
func (p *parser) binary(least int) *node {
	left := p.unary()
	for level := p.level(); level >= least; level = p.level() {
		if level == levelConcat {
			if left.op != opConcat {
				left = p.node(opConcat, left)
			}
			left.args = append(left.args, p.binary(levelAdd))
			continue
		}
		operator := p.expect(p.kind)
		switch level {
		case levelIn:
			if left.op != opGroup {
				left = p.node(opGroup, left)
			}
			left.op, left.variable = opIn, p.arrayName()
		case levelPipe:
			p.expect("getline")
			left = p.node(opGetline, p.optionalTarget(), left)
			left.word = operator
		default:
			if level <= levelAnd {
				p.skipNewlines()
			}
			ops := [...]op{levelOr: opOr, levelAnd: opAnd, levelMatch: opMatch, levelCompare: opCompare, levelAdd: opArithmetic, levelMultiply: opArithmetic}
			left = p.node(ops[level], left, p.binary(level+1))
			left.word = operator
		}
	}
	return left
}

func (p *parser) arithmetic(op op, left *node, operator string, right *node) *node {
	n := p.node(op, left, right)
	n.word = operator
	return n
}

func constant(number float64) *node { return &node{op: opNumber, number: number} }

func (p *parser) unary() *node {
	defer p.nest()()
	switch {
	case p.accept("!"):
		return p.node(opNot, p.unary())
	case p.accept("-"):
		return p.arithmetic(opArithmetic, constant(-1), "*", p.unary())
	case p.accept("+"):
		return p.arithmetic(opArithmetic, constant(1), "*", p.unary())
	}
	n := p.postfix()
	if p.accept("^") {
		return p.arithmetic(opArithmetic, n, "^", p.unary())
	}
	return n
}

// postfix parses assignments too, since one may stand wherever its target does:
// "a && b = 1" assigns to b.
func (p *parser) postfix() *node {
	n := p.primary()
	if !n.assignable() {
		return n
	}
	switch operator := p.kind; operator {
	case "++", "--":
		p.advance()
		n = p.node(opPostfix, n)
		n.number = float64(',' - int(operator[0])) // the comma lies between + and -
	case "=":
		p.advance()
		p.skipNewlines()
		return p.node(opAssign, n, p.expression())
	case "+=", "-=", "*=", "/=", "%=", "^=":
		p.advance()
		p.skipNewlines()
		return p.arithmetic(opUpdate, n, operator[:1], p.expression())
	}
	return n
}

func (p *parser) primary() *node {
	defer p.nest()()
	n, word := p.node(opString), p.word
	switch n.word = word; {
	case p.accept(tokenString):
	case p.accept(tokenNumber):
		n.op = opNumber
		n.number, _ = cli.ParseFloatPrefix(word)
		if hexadecimal, err := strconv.ParseUint(word, 0, 64); err == nil && strings.ContainsAny(word, "xX") {
			n.number = float64(hexadecimal)
		}
	case p.kind == "/" || p.kind == "/=":
		var err error
		if n.regex, err = regex.Compile(p.regexLiteral(), p.flags); err != nil {
			p.failf("%v", err)
		}
		n.op = opRegex
	case p.accept(tokenName):
		if n.op, n.variable = opVariable, p.lookup(word); p.accept("[") {
			n.op, n.variable.isArray, n.args = opElement, true, p.list("]")
		}
	case p.accept("$"):
		return p.field()
	case p.accept("("):
		n.op, n.args = opGroup, p.list(")")
	case p.accept("++"), p.accept("--"):
		return p.arithmetic(opUpdate, p.target(), word[:1], constant(1))
	case p.accept(tokenCall):
		n.op, n.args = opCall, p.arguments()
		p.calls = append(p.calls, n)
	case p.accept(tokenBuiltin):
		p.builtin(n)
	case p.accept("getline"):
		if n.op, n.word, n.args = opGetline, "", []*node{p.optionalTarget(), nil}; p.accept("<") {
			n.word, n.args[1] = "<", p.binary(levelAdd)
		}
	default:
		p.unexpected()
	}
	return n
}

func (p *parser) field() *node {
	if p.kind == "-" || p.kind == "+" || p.kind == "!" {
		return p.node(opField, p.unary())
	}
	return p.node(opField, p.primary())
}

func (p *parser) target() *node {
	n := p.primary()
	if !n.assignable() {
		p.unexpected()
	}
	return n
}

func (p *parser) optionalTarget() *node {
	if p.kind == tokenName || p.kind == "$" {
		return p.target()
	}
	return nil
}

// list parses one or more expressions, and the bracket that closes them.
func (p *parser) list(closing string) (items []*node) {
	printing := p.printing
	p.printing = false
	for more := true; more; more = p.accept(",") {
		p.skipNewlines()
		items = append(items, p.expression())
		p.skipNewlines()
	}
	p.printing = printing
	p.expect(closing)
	return items
}

func (p *parser) arguments() []*node {
	if p.expect("("); p.accept(")") {
		return nil
	}
	return p.list(")")
}

func (p *parser) builtin(n *node) {
	if n.op = opBuiltin; n.word != "length" || p.kind == "(" {
		n.args = p.arguments()
	}
	least, most, _ := arity(n.word)
	if len(n.args) < least || len(n.args) > most {
		p.failf("%d is invalid as number of arguments for %s", len(n.args), n.word)
	}
	switch n.word {
	case "length", "sub", "gsub", "gensub":
		if len(n.args) < most {
			n.args = append(n.args, p.node(opField, constant(0)))
		}
	case "split":
		p.needArray(n.args[1], "split: second")
	case "match":
		if len(n.args) == most {
			p.needArray(n.args[2], "match: third")
		}
	}
}

func (p *parser) needArray(argument *node, which string) {
	if argument.op != opVariable {
		p.failf("%s argument is not an array", which)
	}
	argument.variable.isArray = true
}
