package process

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

const roleVariable = "PROCESS_TEST_ROLE"

// TestMain also plays an agent, whose child leaves an orphan and ends.
func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "supervisor":
		agent := playing("agent", os.Stdout)
		Detach(agent)
		_ = Start(agent) // the test hears nothing if any of these fails
	case "agent":
		_ = playing("child", os.Stdout).Run()
		fmt.Println("ready")
	case "child":
		_ = playing("orphan", os.Stdout).Start()
		return
	case "":
		os.Exit(m.Run())
	}
	time.Sleep(10 * time.Minute)
}

func playing(role string, output *os.File) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.Command(self)
	cmd.Env, cmd.Stdout = append(os.Environ(), roleVariable+"="+role), output
	return cmd
}

// The pipe reaches its end only once every process that inherited it has died.
func TestAFamilyEnds(t *testing.T) {
	for role, end := range map[string]func(*os.Process){
		"agent":      func(p *os.Process) { Kill(p.Pid) },
		"supervisor": func(p *os.Process) { _ = p.Kill() },
	} {
		t.Run("with its "+role, func(t *testing.T) {
			output, writer, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer output.Close()
			cmd := playing(role, writer)
			Detach(cmd)
			if err := Start(cmd); err != nil {
				t.Fatal(err)
			}
			writer.Close()
			if line, err := bufio.NewReader(output).ReadString('\n'); err != nil {
				t.Fatalf("it said %q: %v", line, err)
			}
			end(cmd.Process)
			if _, err := io.ReadAll(output); err != nil || cmd.Wait() == nil {
				t.Errorf("it ended with %v, and its output with %v", cmd.ProcessState, err)
			}
		})
	}
}
