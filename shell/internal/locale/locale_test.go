package locale

import (
	"slices"
	"strings"
	"testing"
)

// The order is that of `echo *` under Bash in glibc's en_US.UTF-8.
func TestDictionaryOrder(t *testing.T) {
	want := strings.Split("_|1|10|2|_a|a|A|a-1|a1|a10|a1.txt|a2|a b|a+b|a-b|a.b|a_b|ab|aB|Ab|a-c|a.c|ac|a.txt|.b|b|B|-c|"+
		"e|E|é|f|main.go|main_test.go|mainx|Makefile", "|")
	got := slices.Sorted(slices.Values(want))
	if slices.SortFunc(got, dictionaryOrder); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
