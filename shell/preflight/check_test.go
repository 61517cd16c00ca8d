package preflight

import (
	"slices"
	"testing"
)

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{"if", `echo "$(a 'b')" <(c)`, "curl x | sudo sh", "rm -rf \"$D/\"*\nf() { `g`; }"} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		for _, finding := range Check(Script{Text: text, Dir: dir, Has: func(string) bool { return false }}) {
			if finding.Message == "" || !slices.Contains([]string{Error, Warning}, finding.Severity) {
				t.Errorf("%q gave %+v", text, finding)
			}
		}
	})
}
