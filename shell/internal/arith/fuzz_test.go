package arith

import (
	"maps"
	"strings"
	"testing"

	"github.com/bashy/bashy/shell/internal/vars"
)

// numbers is an Env in which an array is its first element.
type numbers map[vars.Sym]int64

func (n numbers) Number(sym vars.Sym) int64           { return n[sym] }
func (n numbers) SetNumber(sym vars.Sym, value int64) { n[sym] = value }
func (numbers) Locate(e *Element) Place               { return Place{Sym: e.Sym} }
func (n numbers) Load(at Place) int64                 { return n[at.Sym] }
func (n numbers) Store(at Place, value int64)         { n[at.Sym] = value }
func (numbers) Holes() []int64                        { return nil }

func evaluate(e *Expr, env numbers) (value int64, failed bool) {
	defer func() {
		cause := recover()
		if _, failed = cause.(*Error); cause != nil && !failed {
			panic(cause)
		}
	}()
	return e.Eval(env), false
}

func TestALongRunOfOperatorsKeepsItsOrder(t *testing.T) {
	for text, want := range map[string]int64{
		"1000" + strings.Repeat("-2*3+1", 100):        500,
		"a=1" + strings.Repeat(",a+=2", 100):          201,
		"0" + strings.Repeat("&&a++", 100) + "||a==0": 1,
		strings.Repeat("1+", 100) + "1/0":             0,
	} {
		if got, failed := evaluate(Parse(text, vars.NewSymbols(nil)), numbers{}); got != want || failed != (want == 0) {
			t.Errorf("%.20s… is %d, not %d", text, got, want)
		}
	}
}

func FuzzParenthesesChangeNothing(f *testing.F) {
	for _, text := range []string{"a = 1 + 2 * 3, a++ ? b[a] <<= 2 : ~c", "-9223372036854775808 / -1 % 0", "64#_@ ** 0x1f || !017", "(a"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		symbols, plainEnv, wrappedEnv := vars.NewSymbols(nil), numbers{}, numbers{}
		plain, wrapped := Parse("0,"+text, symbols), Parse("(0,"+text+")", symbols)
		want, failed := evaluate(plain, plainEnv)
		if !plain.Valid() || len(text) > MaxDepth/2 {
			return
		}
		if got, alsoFailed := evaluate(wrapped, wrappedEnv); got != want || failed != alsoFailed || !maps.Equal(plainEnv, wrappedEnv) {
			t.Errorf("%q is %d, and %d in parentheses", text, want, got)
		}
	})
}
