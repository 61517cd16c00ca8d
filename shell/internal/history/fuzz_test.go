package history

import (
	"strings"
	"testing"
)

func FuzzExpand(f *testing.F) {
	for _, line := range []string{"!! !-2:1-$:h:q !?b?:%", "^a^&b^:p", `!e:gs/a/\//:& !#:0 '!x' "!$"`} {
		f.Add(line, "echo a/b.c 'd e' >f")
	}
	f.Fuzz(func(t *testing.T, line, past string) {
		if len(line) > 40 { // each !# doubles the line
			t.Skip()
		}
		list := &List{Entries: []Entry{{Line: "ls b"}, {Line: past}}}
		expanded, err := list.Expand(line, Syntax{})
		if !strings.ContainsAny(line, "!^") && err != nil || err == nil && !expanded.Changed && expanded.Line != line {
			t.Errorf("%q gave %+v and %v", line, expanded, err)
		}
		for _, word := range Words(past) {
			if !strings.Contains(past, word) {
				t.Errorf("%q is no word of %q", word, past)
			}
		}
	})
}

func FuzzFile(f *testing.F) {
	f.Add("#1700000000\nls\n\n#12\nfor x\ndo :\ndone\n#comment")
	f.Fuzz(func(t *testing.T, text string) {
		Parse(text, 1, true)
		for _, entry := range Parse(text, 1, false) {
			if strings.Contains(entry.Line, "\n") || !strings.Contains(text, entry.Line) {
				t.Errorf("%q is no line of %q", entry.Line, text)
			}
		}
	})
}
