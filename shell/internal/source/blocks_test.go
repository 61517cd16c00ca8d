package source_test

import (
	"strings"
	"testing"

	"github.com/bashy/bashy/shell/internal/source"
)

func FuzzBlocks(f *testing.F) {
	f.Add("~~~skill as a\n---\nname: a\n---\n~~~\nif :; then\n~~~python\nprint(1)\n~~~\nfi\n")
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > 1000 {
			t.Skip()
		}
		if skill := source.SkillBlock(text); skill != "" && !strings.Contains(text, "~~~skill") {
			t.Errorf("%q holds the skill %q", text, skill)
		}
		_, asBash := source.ParseAll(text, 1, source.Options{})
		_, asSharp := source.ParseAll(text, 1, source.Options{Blocks: true})
		if !strings.Contains(text, "~~~") && (asBash == nil) != (asSharp == nil) {
			t.Errorf("without a block, Bash says %v and Bash# says %v", asBash, asSharp)
		}
		if asSharp != nil && strings.HasPrefix(asSharp.Error(), "internal error") {
			t.Error(asSharp)
		}
	})
}
