package editor

import "testing"

func FuzzKeySequences(f *testing.F) {
	f.Add(`\C-x\M-\C-?\e[A\x7\177\"`)
	f.Add(`"\C-a": "macro"`)
	f.Add("Control-Meta-TAB: complete")
	f.Fuzz(func(t *testing.T, text string) {
		for _, keys := range []string{text, ParseKeys(text)} {
			if back := ParseKeys(FormatKeys(keys)); back != keys {
				t.Errorf("%q is written %s, which reads as %q", keys, FormatKeys(keys), back)
			}
		}
		_ = (*Settings)(nil).Clone().BindCommand(text) // it may refuse, and must not crash
	})
}
