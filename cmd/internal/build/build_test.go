package build

import (
	"runtime/debug"
	"testing"
)

func TestEachWayOfBuildingIsUnderstood(t *testing.T) {
	const commit, pseudo = "ffa5635aa6a8920d24287b0dfd1b2115152abcde", "v0.0.0-20260102030405-ffa5635aa6a8"
	checkout := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{{Key: "vcs.revision", Value: commit}, {Key: "vcs.modified", Value: modified}}
	}
	for _, c := range []struct {
		how, version string
		settings     []debug.BuildSetting
		want         Info
	}{
		{"a clone at a tag", "v1.2.3", checkout("false"), Info{Version: "v1.2.3", Commit: commit}},
		{"an edited clone", pseudo + "+dirty", checkout("true"), Info{Version: pseudo, Commit: commit, Dirty: true}},
		{"go install of a commit", pseudo, nil, Info{Version: pseudo, Commit: commit[:12]}},
		{"go install of a commit after a tag", "v1.2.4-0.20260102030405-ffa5635aa6a8", nil,
			Info{Version: "v1.2.4-0.20260102030405-ffa5635aa6a8", Commit: commit[:12]}},
		{"go install of a tag", "v1.2.3", nil, Info{Version: "v1.2.3"}},
		{"go run", "(devel)", []debug.BuildSetting{{Key: "CGO_ENABLED", Value: "1"}}, Info{Version: "devel", Cgo: true}},
	} {
		if got := from(&debug.BuildInfo{Main: debug.Module{Version: c.version}, Settings: c.settings}, ""); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.how, got, c.want)
		}
	}
}

func TestAReleasesStampWins(t *testing.T) {
	got := from(&debug.BuildInfo{Main: debug.Module{Version: "(devel)"}}, "v1.2.3+dirty,abc")
	if want := (Info{Version: "v1.2.3", Commit: "abc", Dirty: true}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
