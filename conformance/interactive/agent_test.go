//go:build unix

package interactive

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// TestLongLivedShell uses one shell as Copilot CLI does: it sends a command with a
// marker after it, reads up to the marker, and stops what hangs with Ctrl-C.
func TestLongLivedShell(t *testing.T) {
	withEachShell(t, func(t *testing.T, shell string) {
		term := open(t, shell, "bashy")
		term.run("stty -echo; set +H; bind 'set disable-completion on'")
		call := func(command, want string) {
			t.Helper()
			term.send(fmt.Sprintf("{ echo BEGIN$((0))\n%s\necho END$((0)) $?; } 2>&1\n", command))
			term.expect("BEGIN0\n")
			if got := strings.Replace(term.expect("\n$ "), "END0 ", "status ", 1); got != want {
				t.Fatalf("%s\nprinted %q, want %q", command, got, want)
			}
		}
		call("mkdir work && cd work && export STAGE=one", "status 0")
		call("cat >notes <<'EOF'\nhello! $STAGE\n\tindented\nEOF", "status 0")
		call("sed s/hello/bye/ notes | sort -r", "bye! $STAGE\n\tindented\nstatus 0")
		call("sh -c 'echo $STAGE; exit 3'", "one\nstatus 3")
		call("echo "+strings.Repeat("a", 20000)+" | wc -c", "20001\nstatus 0")
		for i := range 50 {
			call(fmt.Sprintf("(echo %d) | cat | tail -n 1", i), fmt.Sprintf("%d\nstatus 0", i))
		}
		term.send("sh -c 'echo hung; exec sleep 100'\n")
		term.expect("hung\n")
		term.send("\x03")
		term.expect("$ ")
		call("echo ${PWD##*/} $STAGE", "work one\nstatus 0")
	})
}

func TestHangUpEndsJobsAndSavesHistory(t *testing.T) {
	withEachShell(t, func(t *testing.T, shell string) {
		term := open(t, shell, "bash")
		term.run("mkfifo alive ended")
		term.run(`sh -c 'trap "echo hup >ended; exit" HUP; : >alive; sleep 100 & wait' &`)
		term.run("cat alive")
		if pid := term.run("echo $$"); pid != strconv.Itoa(term.shell.Process.Pid) {
			t.Fatalf("the shell's pid is %q", pid)
		}
		if err := term.shell.Process.Signal(syscall.SIGHUP); err != nil {
			t.Fatal(err)
		}
		term.send("\r") // Bash may notice the signal only when its read returns
		if said := term.Must("timeout", "20", "cat", "ended"); said != "hup" {
			t.Errorf("the job said %q", said)
		}
		_ = term.shell.Wait() // it ends by the signal
		if saved, _ := os.ReadFile(term.Path(".bash_history")); !strings.HasSuffix(string(saved), "cat alive\necho $$\n") {
			t.Errorf("the history file holds %q", saved)
		}
	})
}
