package userland_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bashy/bashy/conformance/internal/rig"
)

func timeScript(b *testing.B, shell, script string) ([]byte, time.Duration) {
	start := time.Now()
	output, err := exec.Command(shell, script).Output()
	if err != nil {
		b.Fatalf("%s %s: %v", shell, script, err)
	}
	return output, time.Since(start)
}

// BenchmarkBesideBash runs each workload under both shells in turn, start-up
// included. BASHY_WORKLOADS may name another folder of scripts.
func BenchmarkBesideBash(b *testing.B) {
	scripts, err := filepath.Glob(filepath.Join(cmp.Or(os.Getenv("BASHY_WORKLOADS"), "testdata/workloads"), "*.sh"))
	if err != nil || scripts == nil {
		b.Fatal("no workloads:", err)
	}
	product, count := 1.0, 0.0
	for _, script := range scripts {
		b.Run(strings.TrimSuffix(filepath.Base(script), ".sh"), func(b *testing.B) {
			var ours, theirs time.Duration
			for b.Loop() {
				want, theirTime := timeScript(b, "bash", script)
				got, ourTime := timeScript(b, rig.Binary(), script)
				if ours, theirs = ours+ourTime, theirs+theirTime; !bytes.Equal(got, want) {
					b.Fatalf("bashy printed %.200q, and Bash %.200q", got, want)
				}
			}
			b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(theirs.Seconds()/ours.Seconds(), "times-faster")
			if filepath.Base(script) != "startup.sh" {
				product, count = product*theirs.Seconds()/ours.Seconds(), count+1
			}
		})
	}
	fmt.Printf("geometric mean, without startup: %.2f times faster\n", math.Pow(product, 1/count))
}
