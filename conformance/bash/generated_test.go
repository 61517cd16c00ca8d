//go:build unix

package bash

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
)

// grammar maps a symbol to its alternatives, in which ‹symbol› is expanded again.
// The first alternative of each symbol must not recurse.
type grammar map[string][]string

func (g grammar) expand(random *rand.Rand, text string, depth int) string {
	before, rest, found := strings.Cut(text, "‹")
	if !found {
		return text
	}
	symbol, after, _ := strings.Cut(rest, "›")
	choice := g[symbol][0]
	if depth > 0 {
		choice = g[symbol][random.IntN(len(g[symbol]))]
	}
	return before + g.expand(random, choice, depth-1) + g.expand(random, after, depth)
}

var shellGrammar = grammar{
	"pattern": {"a", "‹atom›", "‹atom›‹atom›", "‹atom›‹pattern›"},
	"atom": {
		"b", "a", "*", "?", "[ab]", "[!a]", "[[:space:]]", `\*`, `"*"`, "$p", `"$p"`, "é", ":",
		"@(‹simple›|‹simple›)", "+(‹simple›)", "a?(‹simple›)", "a*(‹simple›)",
	},
	"simple":  {"a", "b", "ab", "[bc]", "?"},
	"subject": {"a", "''", "ab", "aab", "'ab c'", "'a*'", "bé", "abab:", "'*'"},

	"scalar": {"x", "y", "e", "u", "p", "1", "2", "a[1]", "a", "h[k]", "!r"},
	"list":   {"@", "*", "a[@]", "a[*]", "z[@]"},
	"name":   {"x", "‹scalar›", "‹list›"},
	"parameter": {
		"$x", "${‹name›}", "${‹scalar›‹test›‹word›}", "${‹name›‹removal›‹pattern›}", "${‹name›‹replacement›‹pattern›/‹with›}",
		"${‹name›:‹offset›}", "${‹name›:‹offset›:2}", "${‹name›^^}", "${‹name›@Q}", "${#x}", "${#a[@]}", `$(echo "$y")`, "$((1+2))",
	},
	"test":        {"-", ":-", "+", ":+"},
	"removal":     {"#", "##", "%", "%%"},
	"replacement": {"/", "//", "/#", "/%"},
	"with":        {"", "-", "&&", `\&`, `"&"`, "$y"},
	"offset":      {"1", "2", " -1", "9"},
	"word":        {"a", "''", "'a b'", `\ `, "$y", `"$x"`, "${‹scalar›‹removal›‹pattern›}"},
	"argument":    {"a", "‹parameter›", `"‹parameter›"`, `‹word›‹parameter›`, `"‹parameter›"‹word›`, `"a ‹parameter›:"`},
	"ifs":         {`$' \t\n'`, ":", "' :'"},

	"expression": {
		"1", "‹operand›", "‹expression› ‹operator› ‹expression›", "‹expression› ‹operator› ‹operand›", "(‹expression›)",
		"‹unary› ‹operand›", "‹expression› ? ‹expression› : ‹operand›", "(‹variable› ‹assignment› ‹expression›)",
	},
	"operand":    {"2", "0", "7", "010", "0x1f", "3#21", "9223372036854775807", "‹variable›", "$i", "$j", "$s", "s", "i++", "--j"},
	"variable":   {"i", "j", "n[1]", "n[i&1]"},
	"operator":   {"+", "-", "*", "/", "%", "<<", ">>", "<", ">=", "==", "!=", "&", "^", "|", "&&", "||", ","},
	"unary":      {"-", "+", "!", "~"},
	"assignment": {"=", "+=", "*=", "^="},
}

const prelude = `shopt -s extglob
show() { printf '<%s>' "$@"; }
x='ab c' y=' a:b ' e= p='a*' r=x a=('a b' '' c:d) z=() s='1 + 2'
declare -A h=([k]='v w')
set -- 'a b' '' c
: >ab
`

// TestGenerated compares bashy with the installed Bash on random commands.
// BASHY_TEST_SEED chooses other ones.
func TestGenerated(t *testing.T) {
	const count = 1500
	seed, _ := strconv.ParseUint(os.Getenv("BASHY_TEST_SEED"), 10, 64)
	for kind, template := range map[string]string{
		"expansions": `IFS=‹ifs›; show ‹argument›`,
		"arithmetic": `i=3 j=-5 n=(4 6); show $((‹expression›)) $i $j ${n[@]}`,
		"patterns":   `v=‹subject›; [[ $v == ‹pattern› ]]; show $? "${v‹removal›‹pattern›}" "${v‹replacement›‹pattern›/[&]}"`,
	} {
		t.Run(kind, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			commands, script := make([]string, count), prelude
			for i := range commands {
				commands[i] = shellGrammar.expand(random, template, 5)
				script += fmt.Sprintf("{ %s; } 2>/dev/null\necho\n", commands[i])
			}
			want := strings.Split(withBash(t).transcript(script), "\n")
			got := strings.Split(withBashy(t).transcript(script), "\n")
			if len(got) != count+1 || len(want) != count+1 {
				t.Fatalf("bashy printed %d lines and Bash %d, for %d commands", len(got)-1, len(want)-1, count)
			}
			for i, command := range commands {
				if got[i] != want[i] {
					t.Errorf("%s\n got %s\nwant %s", command, got[i], want[i])
				}
			}
		})
	}
}
