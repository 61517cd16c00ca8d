package clock

import (
	"testing"
	"time"
)

func FuzzParse(f *testing.F) {
	for _, text := range []string{"2031-01-31T09:00:00.5+05:30", "next friday 3 days ago 5pm", "@-1.5", "Jan 2, 2006 12:00 UTC", "1/2/03", "0#"} {
		f.Add(text)
	}
	now := time.Unix(1e9, 0).UTC()
	f.Fuzz(func(t *testing.T, text string) {
		at, ok := Parse(text, now)
		if at = at.UTC(); !ok || at.Year() < 1000 || at.Year() > 9999 {
			return
		}
		if back, ok := Parse(Format("%F %T.%N %z", at), now); !ok || !back.Equal(at) {
			t.Errorf("%q is %v, which reads back as %v", text, at, back)
		}
	})
}
