package source

import (
	"fmt"
	"strings"

	"github.com/bashy/bashy/shell/internal/ast"
)

// opener is a construct that has begun and not ended.
type opener struct {
	word string
	line int
}

func nearToken(t token) string {
	text := t.text
	switch {
	case t.kind == newlineToken || t.kind == endToken:
		text = "newline"
	case t.prefix != "":
		text = t.prefix
	}
	return "syntax error near unexpected token `" + text + "'"
}

// unexpected refuses the next token.
func (r *Reader) unexpected() {
	if r.peek().kind != endToken {
		message := nearToken(r.tok)
		if r.inParens > 0 && r.tok.text != ")" && !r.awaits("}") {
			message += " while looking for matching `)'"
		}
		r.fail(message, r.quotedLine())
	}
	if r.inParens > 0 {
		r.unclosed(')', r.Line+1)
	}
	message := "syntax error: unexpected end of file"
	if n := len(r.open); n > 0 {
		message += fmt.Sprintf(" from `%s' command on line %d", r.open[n-1].word, r.open[n-1].line)
	}
	panic(&Error{Line: r.Line + 1, Messages: []string{message}, Incomplete: true})
}

func (r *Reader) takeWord() string {
	if r.peek().kind == endToken && !strings.HasSuffix(r.lastLine, "\n") {
		r.tok.kind = newlineToken // Bash ends the last line for itself
	}
	if r.tok.kind != wordToken {
		r.unexpected()
	}
	return r.take().text
}

// pass copies the next token, which must be text, to the outline.
func (r *Reader) pass(text string) {
	if !r.is(text) {
		r.unexpected()
	}
	r.outline.write(r.take().text)
}

func (r *Reader) skipNewlines() {
	for r.peek().kind == newlineToken {
		r.take()
	}
}

func (r *Reader) skipToCommand() {
	for r.commandToken().kind == newlineToken {
		r.take()
	}
}

func (r *Reader) atLineEnd() bool { return r.tok.kind == newlineToken || r.tok.kind == endToken }

func (r *Reader) topLevelList() {
	for {
		r.andOr()
		if r.is(";") || r.is("&") {
			r.pass(r.tok.text)
			r.commandToken()
		} else if !r.atLineEnd() {
			r.unexpected()
		}
		if r.atLineEnd() {
			return
		}
	}
}

func (r *Reader) startsCommand() bool {
	switch t := r.commandToken(); t.text {
	case "then", "else", "elif", "fi", "do", "done", "esac", "}", "in", "]]":
		return false
	default:
		return t.kind == wordToken || t.kind == redirectToken || t.text == "("
	}
}

func (r *Reader) optionalList() {
	for r.skipToCommand(); r.startsCommand(); r.skipToCommand() {
		r.andOr()
		if !r.is(";") && !r.is("&") && !r.is("\n") {
			r.outline.write("\n")
			return
		}
		r.pass(r.tok.text)
	}
}

func (r *Reader) list() {
	if r.skipToCommand(); !r.startsCommand() {
		r.unexpected()
	}
	r.optionalList()
}

func (r *Reader) andOr() {
	for r.pipeline(); r.is("&&") || r.is("||"); r.pipeline() {
		r.pass(r.tok.text)
		r.skipToCommand()
	}
}

// pipeline outlines "!" and "time" as a first stage of their own, because Bash
// takes any number of them in any order.
func (r *Reader) pipeline() {
	if head := r.pipelinePrefix(); head != nil {
		r.outline.leaf(head)
		if r.atLineEnd() || r.is(";") || r.is(")") && head.Timed {
			return
		}
		r.outline.write("|")
	}
	for r.command(); r.is("|") || r.is("|&"); r.command() {
		r.pass(r.tok.text)
		r.skipToCommand()
	}
}

func (r *Reader) pipelinePrefix() (head *ast.Pipeline) {
	for {
		word := r.commandToken().text
		if word != "!" && word != "time" || word == "time" && r.Posix && r.ahead(1) == '-' {
			return head
		}
		if r.take(); head == nil {
			head = &ast.Pipeline{Line: r.Line}
		}
		if word == "!" {
			head.Negated = !head.Negated
			continue
		}
		head.Timed = true
		for _, option := range []string{"-p", "--"} {
			if r.commandToken().text == option {
				r.take()
				head.PosixTime = true
			}
		}
	}
}

func (r *Reader) command() {
	r.descend()
	switch {
	case !r.startsCommand() || r.is("!"):
		r.unexpected()
	case r.startsCompound():
		r.compound()
	case r.is("function"):
		r.take()
		line := r.Line
		r.function(r.takeWord(), line)
	case r.is("coproc"):
		r.coproc()
	default:
		r.simple(&ast.Simple{})
	}
	r.depth--
}

// simple reads the rest of a simple command, or a function that starts like one.
func (r *Reader) simple(c *ast.Simple) {
	for {
		t := r.nextInSimple(c)
		elements := len(c.Assigns) + len(c.Words) + len(c.Redirects)
		if elements == 1 && len(c.Words) == 1 {
			if t.text == "(" {
				r.function(c.Words[0], c.Line)
				return
			}
			c.Line = r.Line // Bash notes the line only once it has looked this far
		}
		switch {
		case t.kind == redirectToken:
			c.Redirects = append(c.Redirects, r.redirect())
		case t.kind != wordToken:
			r.outline.leaf(c)
			return
		case len(c.Words) == 0 && AssignmentLen(t.text) > 0:
			c.Assigns = append(c.Assigns, r.take().text)
		default:
			c.Words = append(c.Words, r.take().text)
		}
		if elements == 0 {
			c.Line = r.Line
		}
	}
}

func (r *Reader) nextInSimple(c *ast.Simple) *token {
	if len(c.Words) == 0 {
		return r.commandToken()
	}
	name := c.Words[0]
	for i := 1; name == "command" && i < len(c.Words); i++ {
		name = c.Words[i]
	}
	if IsDeclaration(name) || name == "eval" || name == "let" {
		return r.peekAt(declarationPosition)
	}
	return r.peek()
}

func (r *Reader) function(name string, line int) {
	if r.is("(") && r.emptyParentheses() {
		r.take()
		if !r.is(")") {
			r.unexpected()
		}
		r.take()
	}
	if r.skipToCommand(); !r.startsCompound() {
		r.unexpected()
	}
	f := &ast.Function{Line: line, BodyLine: r.Line, Name: name}
	r.outline.wrap(f, r.compound)
	f.EndLine = r.Line
}

// emptyParentheses tells the () after a function's name from a subshell that is its body.
func (r *Reader) emptyParentheses() bool {
	rest := strings.TrimLeft(string(r.buf[r.pos:]), " \t")
	return strings.HasPrefix(rest, ")") || !strings.Contains(string(r.buf[:r.tok.start]), "function")
}

func (r *Reader) coproc() {
	r.take()
	c := &ast.Coproc{Name: "COPROC"}
	r.outline.wrap(c, func() {
		if !r.startsCommand() {
			r.unexpected()
		}
		body := &ast.Simple{Line: r.Line}
		if !r.startsCompound() && r.tok.kind == wordToken && AssignmentLen(r.tok.text) == 0 {
			body.Words = []string{r.take().text}
			r.peek()
		}
		if !r.startsCompound() {
			r.simple(body)
			return
		}
		if len(body.Words) > 0 {
			c.Name = body.Words[0]
		}
		r.compound()
	})
}
