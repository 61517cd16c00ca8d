//go:build unix

package bash

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/bashy/bashy/conformance/internal/rig"
)

func expect(t *testing.T, got rig.Outcome, status int, stdout string) {
	t.Helper()
	if got.Status != status || got.Stdout != stdout || got.Stderr != "" {
		t.Errorf("got %+v, want status %d and %q", got, status, stdout)
	}
}

// Claude Code dumps a login shell's state once, and sources the dump before each command.
func TestClaudeCodeSnapshot(t *testing.T) {
	m := withBashy(t)
	m.WriteFile(".bash_profile", `
		shopt -s extglob
		set -o pipefail
		alias greet='shout "it'\''s"'
		shout() { case $1 in +([a-z])\'s) cat <<-END; esac; }
			${1^^} $2
		END`)
	expect(t, rig.Finish(m.bash("-c", "-l", `{ shopt -p; declare -f; set -o | awk '$2 == "on" { print "set -o " $1 }'
		echo 'shopt -s expand_aliases'; alias; } >snapshot`)), 0, "")
	expect(t, rig.Finish(m.bash("-c", `source snapshot && eval 'greet me; false | true' </dev/null && pwd -P >|cwd`)), 1, "IT'S me")
}

func TestCodexLoginCommand(t *testing.T) {
	m := withBashy(t)
	m.WriteFile(".profile", "export FROM_PROFILE=yes")
	expect(t, rig.Finish(m.bash("-lc", `shopt -q login_shell && printenv FROM_PROFILE`)), 0, "yes")
}

// Gemini CLI learns of background programs from an EXIT trap.
func TestGeminiJobList(t *testing.T) {
	m := withBashy(t)
	expect(t, rig.Finish(m.bash("-c", `shopt -u promptvars nullglob extglob nocaseglob dotglob
		trap 'jobs -p >pids' EXIT
		sleep 1000 >/dev/null 2>&1 &
		exit 3`)), 3, "")
	expect(t, rig.Finish(m.bash("-c", `env kill "$(<pids)"`)), 0, "")
}

func TestOpencodeCommand(t *testing.T) {
	expect(t, rig.Finish(withBashy(t).bash("-c", `echo "$0 $1"; exit 7`, "name", "first")), 7, "name first")
}

// Cursor passes the shell's state in on descriptor 3 and takes it back on 4.
func TestCursorStateDescriptors(t *testing.T) {
	m := withBashy(t)
	m.WriteFile("in", "count=1\n")
	in, err := os.Open(m.Path("in"))
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	state, out, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer state.Close()
	cmd := m.bash("-O", "extglob", "-c", `snap=$(command cat <&3) && builtin eval -- "$snap" && builtin eval "$1"; declare -p count >&4`,
		"--", `[[ $count == +([0-9]) ]] && echo $((++count))`)
	cmd.ExtraFiles = []*os.File{in, out}
	expect(t, rig.Finish(cmd), 0, "2")
	out.Close()
	if got, _ := io.ReadAll(state); string(got) != "declare -- count=\"2\"\n" {
		t.Errorf("the state came back as %q", got)
	}
}

func TestScriptOnStandardInputIsReadNoFurtherThanNeeded(t *testing.T) {
	cmd := withBashy(t).bash("-s", "argument")
	cmd.Stdin = strings.NewReader("read line\ndata\necho $1 $line\ncat\nnot a command\n")
	expect(t, rig.Finish(cmd), 0, "argument data\nnot a command")
}

func TestJobOutlivesTheShell(t *testing.T) {
	m := withBashy(t)
	expect(t, rig.Finish(m.bash("-c", `mkfifo gate answer`)), 0, "")
	for _, job := range []string{"job", "{ job; }", "(job)", "while :; do job; exit; done"} {
		// Finish returns only if the job has let go of the shell's output.
		expect(t, rig.Finish(m.bash("-c", `x=kept; job() { read <gate; echo $x >answer; }; `+job+` >/dev/null 2>&1 &`)), 0, "")
		expect(t, rig.Finish(m.bash("-c", `echo >gate; cat answer`)), 0, "kept")
	}
}

func TestExecKeepsThePid(t *testing.T) {
	expect(t, rig.Finish(withBashy(t).bash("-c", `exec sh -c 'echo $(($$ - $1))' sh $$`)), 0, "0")
}
