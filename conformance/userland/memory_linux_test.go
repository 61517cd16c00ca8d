package userland_test

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/bashy/bashy/conformance/internal/rig"
)

// BenchmarkMemory reports the shell's peak memory while a tool takes 1 GB.
func BenchmarkMemory(b *testing.B) {
	for _, command := range []string{"cat", "wc", "tail", "tr a-z A-Z", "cut -c3-", "uniq", "grep fox", "sed s/fox/dog/", "awk '{print $2}'", "sort"} {
		b.Run(strings.Fields(command)[0], func(b *testing.B) {
			for b.Loop() {
				shell := exec.Command(rig.Binary(), "-c", "yes the quick brown fox jumps over the lazy dog | head -c 1G | "+command)
				if err := shell.Run(); err != nil {
					b.Fatal(err)
				}
				if usage, ok := shell.ProcessState.SysUsage().(*syscall.Rusage); ok {
					b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MiB")
				}
			}
		})
	}
}
