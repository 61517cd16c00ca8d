// Package build reads what the Go toolchain recorded in the binary. It imports
// nothing of the project.
package build

import (
	"cmp"
	"regexp"
	"runtime/debug"
	"strings"
)

// stamped is "VERSION,COMMIT" in a release. The toolchain's own record is not
// enough there: it has none of a linked worktree, or under -buildvcs=false.
var stamped string

// Info says what a binary was built from.
type Info struct {
	// Version is a tag, Go's pseudo-version of a commit, or "devel".
	Version string `json:"version"`
	// Commit may be abbreviated, and is "" where the toolchain did not know it.
	Commit string `json:"commit"`
	// Dirty says that the checkout had changes beyond the commit.
	Dirty bool `json:"dirty"`

	Module string `json:"-"`
	Cgo    bool   `json:"-"`
}

// Own describes the running binary.
func Own() Info {
	recorded, known := debug.ReadBuildInfo()
	if !known {
		recorded = &debug.BuildInfo{}
	}
	return from(recorded, stamped)
}

func from(recorded *debug.BuildInfo, stamp string) Info {
	version, commit, _ := strings.Cut(cmp.Or(stamp, recorded.Main.Version), ",")
	info := Info{Module: recorded.Main.Path, Commit: commit}
	info.Version, info.Dirty = strings.CutSuffix(version, "+dirty")
	if !strings.HasPrefix(info.Version, "v") {
		info.Version = "devel"
	}
	// "go install MODULE@COMMIT" sees no checkout, and names the commit only here.
	if pseudo := regexp.MustCompile(`[-.]\d{14}-([0-9a-f]{12})$`).FindStringSubmatch(info.Version); pseudo != nil {
		info.Commit = cmp.Or(commit, pseudo[1])
	}
	for _, setting := range recorded.Settings {
		switch setting.Key {
		case "vcs.revision":
			info.Commit = setting.Value
		case "vcs.modified":
			info.Dirty = setting.Value == "true"
		case "CGO_ENABLED":
			info.Cgo = setting.Value == "1"
		}
	}
	return info
}
