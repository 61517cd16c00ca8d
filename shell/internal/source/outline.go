package source

import (
	"bytes"
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bashy/bashy/shell/internal/ast"
)

// outline is a command as syntax sees it: its operators and reserved words,
// with the number of a leaf wherever text is deferred.
type outline struct {
	text   []byte
	leaves []ast.Command
	parser *syntax.Parser
}

func (o *outline) reset() { o.text, o.leaves = o.text[:0], o.leaves[:0] }

func (o *outline) write(text string) { o.text = append(append(o.text, text...), ' ') }

func (o *outline) leaf(c ast.Command) {
	o.text = append(strconv.AppendInt(append(o.text, '_'), int64(len(o.leaves)), 10), ' ')
	o.leaves = append(o.leaves, c)
}

// wrap outlines a function or coprocess as a function named by its leaf.
func (o *outline) wrap(c ast.Command, body func()) {
	o.write("{")
	o.leaf(c)
	o.write("() {")
	body()
	o.write("; }; }")
}

func (o *outline) parse(r *Reader) ast.Command {
	if o.parser == nil {
		o.parser = syntax.NewParser()
	}
	file, err := o.parser.Parse(bytes.NewReader(o.text), "")
	if err != nil {
		r.fail("internal error: the outline of this command was refused: "+err.Error(), r.quotedLine())
	}
	return o.list(file.Stmts)
}

func (o *outline) named(name string) ast.Command {
	n, _ := strconv.Atoi(name[1:])
	return o.leaves[n]
}

func (o *outline) leafOf(w *syntax.Word) ast.Command {
	return o.named(w.Parts[0].(*syntax.Lit).Value)
}

func (o *outline) list(stmts []*syntax.Stmt) ast.Command {
	switch len(stmts) {
	case 0:
		return nil
	case 1:
		return o.statement(stmts[0])
	}
	list := &ast.List{}
	for _, s := range stmts {
		list.Commands = append(list.Commands, o.statement(s))
		list.Newline = append(list.Newline, !s.Semicolon.IsValid())
	}
	return list
}

func (o *outline) statement(s *syntax.Stmt) ast.Command {
	c := o.command(s.Cmd)
	if len(s.Redirs) > 0 {
		redirected := o.leafOf(s.Redirs[0].Word).(*ast.Redirected)
		redirected.Body, c = c, redirected
	}
	if s.Background {
		return &ast.Background{Body: c}
	}
	return c
}

func (o *outline) command(c syntax.Command) ast.Command {
	switch c := c.(type) {
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			return o.pipeline(c)
		}
		return &ast.AndOr{And: c.Op == syntax.AndStmt, Left: o.statement(c.X), Right: o.statement(c.Y)}
	case *syntax.Block:
		if wrapped, ok := c.Stmts[0].Cmd.(*syntax.FuncDecl); ok {
			return o.wrapped(wrapped)
		}
		return &ast.Group{Body: o.list(c.Stmts)}
	case *syntax.Subshell:
		subshell := o.statement(c.Stmts[0]).(*ast.Subshell)
		subshell.Body = o.list(c.Stmts[1:])
		return subshell
	case *syntax.IfClause:
		return o.ifClause(c)
	case *syntax.WhileClause:
		return &ast.While{Until: c.Until, Cond: o.list(c.Cond), Body: o.list(c.Do)}
	case *syntax.ForClause:
		return withBody(o.leafOf(c.Loop.(*syntax.WordIter).Items[0]), o.list(c.Do))
	case *syntax.CaseClause:
		command := o.leafOf(c.Word).(*ast.Case)
		for i, item := range c.Items {
			command.Clauses[i].Body, command.Clauses[i].End = o.list(item.Stmts), item.Op.String()
		}
		return command
	}
	return o.leafOf(c.(*syntax.CallExpr).Args[0])
}

func (o *outline) wrapped(f *syntax.FuncDecl) ast.Command {
	return withBody(o.named(f.Name.Value), o.list(f.Body.Cmd.(*syntax.Block).Stmts))
}

func withBody(c, body ast.Command) ast.Command {
	switch c := c.(type) {
	case *ast.For:
		c.Body = body
	case *ast.ArithFor:
		c.Body = body
	case *ast.Function:
		c.Body = body
	case *ast.Coproc:
		c.Body = body
	}
	return c
}

func (o *outline) ifClause(c *syntax.IfClause) ast.Command {
	if len(c.Cond) == 0 {
		return o.list(c.Then)
	}
	command := &ast.If{Cond: o.list(c.Cond), Then: o.list(c.Then)}
	if c.Else != nil {
		command.Else = o.ifClause(c.Else)
	}
	return command
}

func (o *outline) pipeline(c *syntax.BinaryCmd) ast.Command {
	left := o.statement(c.X)
	pipeline, ok := left.(*ast.Pipeline)
	if !ok {
		pipeline = &ast.Pipeline{Stages: []ast.Command{left}}
	}
	if c.Op == syntax.PipeAll {
		last := &pipeline.Stages[len(pipeline.Stages)-1]
		*last = withStderrPiped(*last)
	}
	pipeline.Stages = append(pipeline.Stages, o.statement(c.Y))
	return pipeline
}

func withStderrPiped(c ast.Command) ast.Command {
	merge := []*ast.Redirect{{FD: 2, Op: ">&", Word: "1"}}
	switch c := c.(type) {
	case *ast.Simple:
		c.Redirects = slices.Concat(c.Redirects, merge)
	case *ast.Redirected:
		c.Redirects = slices.Concat(c.Redirects, merge)
	default:
		return &ast.Redirected{Body: c, Redirects: merge}
	}
	return c
}
