package quote

import (
	"strings"
	"testing"
)

func FuzzEscapesRoundTrip(f *testing.F) {
	f.Add("a\n'\xff語\x1b")
	f.Add(`\x4\u12\U0010ffff\c?\0777\e\`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, charset := range []Charset{Bytes, UTF8} {
			for dialect := range Argument + 1 {
				charset.Decode(text, dialect)
			}
			text, _, _ := strings.Cut(text, "\x00") // no shell string holds one
			quoted := charset.ANSI(text)
			if back := charset.DecodeDollar(quoted[len("$'") : len(quoted)-1]); back != text {
				t.Errorf("%q is %s, which reads as %q", text, quoted, back)
			}
		}
	})
}
