package sed

import (
	"slices"
	"testing"

	"github.com/bashy/bashy/shell/internal/regex"
)

func FuzzParse(f *testing.F) {
	f.Add(`:a;/[/]/I,+2!{s,\(a\),\U\1&,2gp;y/ab/\n\\/;ba};$a\` + "\ntext")
	f.Fuzz(func(t *testing.T, text string) {
		compiled, err := parse(source{text: text, flags: regex.SedEscapes})
		if err == nil && slices.ContainsFunc(compiled.commands, func(c command) bool { return c.target > len(compiled.commands) }) {
			t.Fatal("a jump leads out of the script")
		}
	})
}
