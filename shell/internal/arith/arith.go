// Package arith parses and evaluates Bash's integer expressions. Variables are
// reached through an Env. It imports vars for its symbols, and source to find
// where a subscript ends.
package arith

import (
	"strconv"
	"strings"

	"github.com/bashy/bashy/shell/internal/vars"
)

// Hole stands in the text of a template for a number that is supplied when it
// is evaluated, so that $(($n + 1)) is parsed only once.
const Hole = "\x01"

// Env gives an expression its variables.
type Env interface {
	Number(vars.Sym) int64
	SetNumber(vars.Sym, int64)
	// Locate evaluates a subscript, once, for Load and Store.
	Locate(*Element) Place
	Load(Place) int64
	Store(Place, int64)
	// Holes returns the numbers for the template being evaluated.
	Holes() []int64
}

// Element is name[Subscript] in an expression.
type Element struct {
	Sym       vars.Sym
	Subscript string
	// Index is Subscript parsed, if it is an expression that needs no expansion.
	Index *Expr
}

// Place is a variable or one of its elements.
type Place struct {
	Sym     vars.Sym
	Element bool
	Global  bool // the outermost binding is meant
	Invalid bool
	// BadSubscript is the brackets of an invalid place, if they are at fault.
	BadSubscript string
	Index        int64
	Key          string
}

// Error is a fault in an expression. Eval panics with one.
type Error struct{ Expr, Problem, Token string }

func (e *Error) Error() string {
	return strings.TrimLeft(e.Expr, " \t") + ": " + e.Problem + ` (error token is "` + e.Token + `")`
}

// Expr is a parsed expression. It is safe for concurrent use.
type Expr struct {
	op      operator
	assigns bool // op's result is stored in x
	value   int64
	sym     vars.Sym
	x, y, z *Expr
	element *Element
	fault   *Error // what to say if op fails
}

// Valid reports whether the text had no syntax error.
func (e *Expr) Valid() bool { return e.op != opFault }

// Decimal returns the value of text if it is an integer written just as the
// shell would print it.
func Decimal(text string) (int64, bool) {
	digits := strings.TrimPrefix(text, "-")
	if digits == "" || len(digits) > 18 || digits[0] == '0' && len(text) > 1 {
		return 0, false
	}
	var n int64
	for i := range len(digits) {
		if digits[i]-'0' > 9 {
			return 0, false
		}
		n = n*10 + int64(digits[i]-'0')
	}
	if len(digits) < len(text) {
		n = -n
	}
	return n, true
}

func (e *Expr) fail(env Env) {
	fault := *e.fault
	if count := strings.Count(fault.Expr, Hole); count > 0 && count <= len(env.Holes()) {
		tokenStart := count - strings.Count(fault.Token, Hole)
		for i, n := range env.Holes()[:count] {
			fault.Expr = strings.Replace(fault.Expr, Hole, strconv.FormatInt(n, 10), 1)
			if i >= tokenStart {
				fault.Token = strings.Replace(fault.Token, Hole, strconv.FormatInt(n, 10), 1)
			}
		}
	}
	panic(&fault)
}
