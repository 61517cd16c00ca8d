package pattern

import "testing"

func FuzzAffixesMatch(f *testing.F) {
	f.Add("a*[!b-d[:alpha:]]?", "axx1é", uint8(0))
	f.Add(`+(a|!(b*))@(\(|*(c))`, "aab(", uint8(Extended|IgnoreCase))
	f.Fuzz(func(t *testing.T, text, subject string, bits uint8) {
		if len(text) > 60 || len(subject) > 30 {
			t.Skip()
		}
		flags := Flags(bits)&(Extended|IgnoreCase) | Bytes
		Compile(text, Flags(bits)).Match(subject)
		if literal := Compile(string(AppendEscaped(nil, subject)), flags); !literal.Match(subject) {
			t.Errorf("%q, escaped, does not match itself", subject)
		}
		p := Compile(text, flags)
		shortest, longest := -1, -1
		for end := len(subject); end >= 0; end-- {
			if p.Match(subject[:end]) {
				shortest, longest = end, max(longest, end)
			}
		}
		if a, b := p.ShortestPrefix(subject), p.LongestPrefix(subject); a != shortest || b != longest {
			t.Errorf("%q matches prefixes of %q from %d to %d, not %d to %d", text, subject, shortest, longest, a, b)
		}
		if start, end := p.Find(subject); start >= 0 && !p.Match(subject[start:end]) {
			t.Errorf("%q finds %q, which it does not match", text, subject[start:end])
		}
	})
}
