package source

import (
	"strings"

	"github.com/bashy/bashy/shell/internal/ast"
)

func (r *Reader) startsCompound() bool {
	switch r.tok.text {
	case "(", "{", "if", "while", "until", "for", "select", "case", "[[":
		return true
	}
	return false
}

// compound reads a compound command and the redirections after it.
func (r *Reader) compound() {
	word := r.tok.text
	r.open = append(r.open, opener{word, r.Line})
	switch word {
	case "(":
		r.subshellOrArithmetic()
	case "{":
		r.pass("{")
		r.list()
		r.pass("}")
	case "if":
		r.ifCommand()
	case "while", "until":
		r.pass(word)
		r.list()
		r.pass("do")
		r.list()
		r.pass("done")
	case "for", "select":
		r.forCommand()
	case "case":
		r.caseCommand()
	case "[[":
		r.testCommand()
	}
	r.open = r.open[:len(r.open)-1]
	redirected := ast.Redirected{Line: r.Line}
	for r.afterCompound().kind == redirectToken {
		redirected.Redirects = append(redirected.Redirects, r.redirect())
	}
	if redirected.Redirects != nil {
		r.outline.write(">")
		r.outline.leaf(&redirected)
	}
}

// afterCompound lets the brace of ${ …; } follow a compound command at once.
func (r *Reader) afterCompound() *token {
	if r.awaits("}") {
		return r.peekAt(commandPosition)
	}
	return r.peek()
}

// doubleParentheses reads ((text)) when the next token is its first
// parenthesis. If they do not close together it reads nothing.
func (r *Reader) doubleParentheses() (text string, ok bool) {
	if r.char() != '(' || r.subshellAt[r.pos] {
		return "", false
	}
	first, start := r.tok, r.pos
	r.pos++
	r.balanced('(', ')')
	if end := r.pos - 1; r.accept(')') {
		r.peeked = false
		return string(r.buf[start+1 : end]), true
	}
	if r.subshellAt == nil {
		r.subshellAt = map[int]bool{}
	}
	r.pos, r.tok, r.peeked, r.subshellAt[start] = start, first, true, true
	return "", false
}

func (r *Reader) subshellOrArithmetic() {
	if text, ok := r.doubleParentheses(); ok {
		r.outline.leaf(&ast.Arith{Line: r.Line, Text: text})
		return
	}
	r.take()
	subshell := &ast.Subshell{}
	r.outline.write("(")
	r.outline.leaf(subshell)
	r.outline.write(";")
	r.list()
	r.pass(")")
	subshell.Line = r.Line
}

func (r *Reader) ifCommand() {
	for keyword := "if"; r.is(keyword); keyword = "elif" {
		r.pass(keyword)
		r.list()
		r.pass("then")
		r.list()
	}
	if r.is("else") {
		r.pass("else")
		r.list()
	}
	r.pass("fi")
}

func (r *Reader) forCommand() {
	keyword := r.take().text
	r.outline.write("for _ in")
	if keyword == "for" && r.is("(") {
		r.outline.leaf(r.arithmeticHeader())
	} else {
		r.outline.leaf(r.wordsHeader(keyword))
	}
	if r.is(";") {
		r.take()
	}
	r.skipToCommand()
	closer := "done"
	if r.is("{") {
		closer = "}"
	} else if !r.is("do") {
		r.unexpected()
	}
	r.take()
	r.outline.write("; do")
	if r.list(); !r.is(closer) {
		r.unexpected()
	}
	r.take()
	r.outline.write("done")
}

func (r *Reader) wordsHeader(keyword string) *ast.For {
	loop := &ast.For{Select: keyword == "select", Name: r.takeWord(), Line: r.Line}
	if r.is(";") {
		loop.Words = []string{`"$@"`}
		return loop
	}
	if r.skipNewlines(); !r.is("in") {
		loop.Words = []string{`"$@"`}
		return loop
	}
	for r.take(); r.peek().kind == wordToken; {
		loop.Words = append(loop.Words, r.take().text)
	}
	if !r.is(";") && !r.is("\n") {
		r.unexpected()
	}
	return loop
}

func (r *Reader) arithmeticHeader() *ast.ArithFor {
	line := r.Line
	text, ok := r.doubleParentheses()
	if !ok {
		r.unexpected()
	}
	var parts []string
	start := 0
	for i := 0; i >= 0 && i < len(text); i = SpanEnd(text, i) {
		if text[i] == ';' {
			parts = append(parts, strings.TrimLeft(text[start:i], " \t"))
			start = i + 1
		}
	}
	if len(parts) != 2 {
		problem := "syntax error: arithmetic expression required"
		if len(parts) > 2 {
			problem = "syntax error: `;' unexpected"
		}
		r.fail(problem, "syntax error: `(("+text+"))'")
	}
	return &ast.ArithFor{Line: line, Init: parts[0], Cond: parts[1], Step: strings.TrimLeft(text[start:], " \t")}
}

func (r *Reader) caseCommand() {
	r.pass("case")
	c := &ast.Case{Word: r.takeWord(), Line: r.Line}
	r.outline.leaf(c)
	r.skipNewlines()
	r.pass("in")
	for r.skipNewlines(); !r.is("esac"); r.skipNewlines() {
		c.Clauses = append(c.Clauses, ast.Clause{Patterns: r.patterns()})
		r.outline.write("_)")
		if r.optionalList(); !r.is(";;") && !r.is(";&") && !r.is(";;&") {
			break
		}
		r.pass(r.tok.text)
	}
	r.pass("esac")
}

func (r *Reader) patterns() []string {
	if r.is("(") {
		r.take()
	}
	patterns := []string{r.takeWord()}
	for r.is("|") {
		r.take()
		patterns = append(patterns, r.takeWord())
	}
	if !r.is(")") {
		r.unexpected()
	}
	r.take()
	return patterns
}
