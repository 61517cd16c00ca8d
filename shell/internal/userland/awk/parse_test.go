package awk

import (
	"testing"

	"github.com/bashy/bashy/shell/internal/regex"
)

func FuzzCompile(f *testing.F) {
	f.Add(`function f(a, i) { for (i in a) delete a[i]; return -$i ^ 2 } /[/]/, NR > 1 { printf("%d", f(x)) > "o"; "c" | getline $1 }`)
	f.Fuzz(func(t *testing.T, text string) {
		if compiled, err := compile(source{text, regex.Extended | regex.AwkEscapes}); (compiled == nil) == (err == nil) {
			t.Fatalf("got program %v and error %v", compiled, err)
		}
	})
}
