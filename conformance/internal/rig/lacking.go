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

// NeedGit skips a test on a Windows that has no git.
func NeedGit(t T) {
	if test, ok := t.(interface{ Skip(...any) }); ok && lacksGit() {
		test.Skip("needs git")
	}
}

// SkipIfGitWasMissed is NeedGit for a test whose verb has just failed with that message.
func SkipIfGitWasMissed(t T, output string) {
	if strings.Contains(output, "git is not on PATH") {
		NeedGit(t)
	}
}
