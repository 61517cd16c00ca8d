//go:build linux

package bash

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bashy/bashy/conformance/internal/rig"
)

// corpusFloor is how many of the corpus's 1,944 scripts must behave as under
// Bash 5.3. Raise it whenever more do, but leave room for the few whose results
// depend on a 10 ms sleep, or on whether gawk and strace are installed.
const corpusFloor = 1935

// TestCorpus scores the shell on the Oils project's spec tests, which are kept
// outside the repository: in BASHY_BASH_SPEC, or else in ../shared/bash-spec.
func TestCorpus(t *testing.T) {
	scorer := filepath.Join(cmp.Or(os.Getenv("BASHY_BASH_SPEC"), "../../../shared/bash-spec"), "score")
	if _, err := os.Stat(scorer); err != nil || testing.Short() {
		t.Skip("needs the corpus, and a minute")
	}
	for _, userland := range []string{"off", "on"} {
		cmd := exec.Command(scorer, rig.Binary())
		cmd.Env = append(os.Environ(), "BASHY_USERLAND="+userland)
		report := rig.Finish(cmd)
		var passed int
		if _, err := fmt.Sscan(report.Stdout[strings.LastIndexByte(report.Stdout, '\n')+1:], &passed); err != nil || passed < corpusFloor {
			t.Errorf("with the userland %s, fewer than %d pass:\n%s\n%s", userland, corpusFloor, report.Stdout, report.Stderr)
		}
	}
}
