package conformance

import (
	"os"
	"strings"
	"testing"

	"github.com/bashy/bashy/conformance/internal/rig"
)

// TestAStoredFormat1RingOpensWhole reads a ring that an earlier bashy wrote. The
// file is git fast-export's, and must never be regenerated.
func TestAStoredFormat1RingOpensWhole(t *testing.T) {
	app := newProject(t).With("BASHY_AGENT=agent-a")
	loadFormat1(t, app)
	for _, read := range []struct{ verb, want string }{
		{"ring verify --ring repo", " 0 problems"},
		{"kb show build-cache", "validated gotcha, a page in the repo ring\ntags: build, ci"},
		{"kb show build-cache", "Clear it: \"make clean\".\n\nSee Makefile and [[検索]].\n\n---\nMore."},
		{"kb search 索引", "検索\trepo\tcandidate"},
		{"kb backlinks 検索", "build-cache\tmentions"},
		{"graph recall Makefile", "build-cache about Makefile"},
		{"todo list", "p1\tclaimed\tagent-b\tMake it fast"},
		{"todo list", "p2\tblocked\t-\tRelease"},
		{"todo show 5b8615", "The linker."},
		{"sprint list", "1\t0/1\topen, managed by agent-a\tFirst"},
		{"ring conflicts", `the title is "Make it fast" (agent-b), not "Speed it up" (agent-a)`},
		{"inbox list --all --search dealt", "acked"},
		{"role list", "reviewer\tagent-a"},
		{"meet show standup", "Hello"},
		{"weave config show", "gate: make check"},
		{"weave reserve", "docs"},
		{"tool show mine", "mine {prompt}"},
		{"model show small", "context_length: 8000"},
		{"agent show worker", "tool: mine"},
	} {
		if got := app.Bashy(strings.Fields(read.verb)...); !strings.Contains(got, read.want) {
			t.Errorf("%s lacks %q:\n%s", read.verb, read.want, got)
		}
	}
	app.Bashy("kb", "update", "build-cache", "--tags", "build")
	app.Bashy("ring", "verify")
}

func loadFormat1(t *testing.T, app rig.Place) {
	export, err := os.Open("testdata/format-1.export")
	if err != nil {
		t.Fatal(err)
	}
	defer export.Close()
	load := ringOf(app).Command("git", "fast-import", "--quiet")
	load.Stdin = export
	if outcome := rig.Finish(load); outcome.Status != 0 {
		t.Fatal(outcome.Stderr)
	}
}
