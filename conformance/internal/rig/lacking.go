package rig

import (
	"os/exec"
	"runtime"
	"strings"
)

// Wine has no git, and rings need it only to sync and to pack. So there a test
// goes as far as it can without.
func lacksGit() bool {
	_, err := exec.LookPath("git")
	return runtime.GOOS == "windows" && err != nil
}

func skip(t T, reason string) {
	if test, ok := t.(interface{ Skip(...any) }); ok {
		test.Skip(reason)
	}
}

// NeedGit skips a test on a Windows that has no git.
func NeedGit(t T) {
	if lacksGit() {
		skip(t, "needs git")
	}
}

// SkipIfGitWasMissed is NeedGit for a test whose verb has just failed with that message.
func SkipIfGitWasMissed(t T, stderr string) {
	if strings.Contains(stderr, "git is not on PATH") {
		NeedGit(t)
	}
}

// NeedUnix skips a test on Windows.
func NeedUnix(t T, reason string) {
	if runtime.GOOS == "windows" {
		skip(t, reason)
	}
}
