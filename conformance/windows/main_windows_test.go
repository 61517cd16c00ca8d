package windows

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bashy/bashy/conformance/internal/rig"
)

func TestMain(m *testing.M) {
	if self, _ := os.Executable(); filepath.Base(self) == "probe.exe" {
		if err := probe(os.Args[1], os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	rig.Main(m)
}

// probe is a Windows program that knows nothing of the shell.
func probe(action string, args []string) error {
	switch action {
	case "args":
		fmt.Printf("%q\n", args)
	case "env":
		fmt.Println(os.Getenv(args[0]))
	case "exit":
		code, _ := strconv.Atoi(args[0])
		os.Exit(code)
	case "read":
		for _, name := range args {
			if err := statAndPrint(name); err != nil {
				return err
			}
		}
	case "write":
		return writeLine(args[0], args[1])
	case "stay": // until it is killed, having said who it is
		if err := writeLine(args[0], strconv.Itoa(os.Getpid())); err != nil {
			return err
		}
		time.Sleep(10 * time.Minute)
	}
	return nil
}

// writeLine does not truncate, which Wine refuses of a pipe.
func writeLine(name, line string) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, line)
	return errors.Join(err, f.Close())
}

func statAndPrint(name string) error {
	if _, err := os.Stat(name); err != nil {
		return err
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(os.Stdout, f)
	return err
}

var probeInstalled sync.Once

// newHome is an empty home, with only bashy, the probe and Windows's own programs in PATH.
func newHome(t *testing.T) rig.Place {
	t.Parallel()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	machine := rig.NewMachine(t, root)
	probeInstalled.Do(func() {
		self, _ := os.Executable()
		content, err := os.ReadFile(self)
		if err != nil {
			t.Fatal(err)
		}
		machine.In(filepath.Dir(rig.Binary())).WriteFile("probe.exe", string(content))
	})
	if err := os.Remove(machine.Path("home/.keep")); err != nil {
		t.Fatal(err)
	}
	path := []string{filepath.Dir(rig.Binary()), filepath.Join(os.Getenv("SYSTEMROOT"), "System32")}
	return machine.In("home").With("PATH=" + strings.Join(path, ";"))
}
