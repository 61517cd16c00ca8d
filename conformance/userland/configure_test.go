package userland_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/bashy/bashy/conformance/internal/rig"
)

// BenchmarkConfigure times an autoconf, automake and libtool configure under
// each shell, bashy with its userland on. Both must write the same config.h.
func BenchmarkConfigure(b *testing.B) {
	project := b.TempDir()
	if err := os.CopyFS(project, os.DirFS("../bash/programs/project")); err != nil {
		b.Fatal(err)
	}
	if output, err := exec.Command("autoreconf", "--install", project).CombinedOutput(); err != nil {
		b.Fatalf("autoreconf: %v\n%s", err, output)
	}
	bash, err := exec.LookPath("bash")
	if err != nil {
		b.Fatal(err)
	}
	var first []byte
	under := func(shell string) func() time.Duration {
		return func() time.Duration {
			configure := exec.Command(shell, filepath.Join(project, "configure"))
			configure.Dir = b.TempDir()
			configure.Env = append(os.Environ(), "CONFIG_SHELL="+shell, "BASHY_USERLAND=on")
			start := time.Now()
			if output, err := configure.CombinedOutput(); err != nil {
				b.Fatalf("%s configure: %v\n%s", shell, err, output)
			}
			took := time.Since(start)
			header, err := os.ReadFile(filepath.Join(configure.Dir, "config.h"))
			if first == nil {
				first = header
			}
			if err != nil || !bytes.Equal(header, first) {
				b.Fatalf("%s wrote another config.h (%v):\n%s", shell, err, header)
			}
			return took
		}
	}
	rig.Compare(b, under(rig.Binary()), under(bash))
}
