package conformance

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/bashy/bashy/conformance/internal/rig"
)

// BenchmarkDagWithNothingToDo runs bashy and go-task by turns on one graph of
// 1,000 targets that are all up to date. Each has a source and an output, and
// the graph is a tree, since go-task checks a shared target once for each path.
func BenchmarkDagWithNothingToDo(b *testing.B) {
	const targets, fanOut = 1000, 10
	task, err := exec.LookPath("task")
	if err != nil {
		b.Skip("go-task is not on PATH")
	}
	place := rig.NewMachine(b, b.TempDir()).In("project")
	var tasks, taskfile strings.Builder
	taskfile.WriteString("version: '3'\nsilent: true\ntasks:\n")
	for n := range targets {
		var children []string
		for child := n*fanOut + 1; child <= (n+1)*fanOut && child < targets; child++ {
			children = append(children, fmt.Sprint("t", child))
		}
		requires, body := strings.Join(children, ", "), fmt.Sprintf("echo %d > out/%[1]d; echo ran", n)
		fmt.Fprintf(&tasks, "## t%d\nRequires: %s\nSources: src/%[1]d\nGenerates: out/%[1]d\n```\n%[3]s\n```\n", n, requires, body)
		fmt.Fprintf(&taskfile, "  t%d:\n    deps: [%s]\n    sources: [src/%[1]d]\n    generates: [out/%[1]d]\n    cmds: [%[3]q]\n", n, requires, body)
		place.WriteFile(fmt.Sprint("src/", n), strings.Repeat(fmt.Sprintln("source", n), 100))
	}
	place.WriteFile("TASKS.md", tasks.String())
	place.WriteFile("Taskfile.yml", taskfile.String())
	place.WriteFile("out/.keep", "")
	place.Must(task, "t0")
	place.Bashy("dag", "t0")

	idle := func(name string, args ...string) time.Duration {
		started := time.Now()
		if output := place.Must(name, args...); output != "" {
			b.Fatalf("%s had something to do", name)
		}
		return time.Since(started)
	}
	var ours, theirs time.Duration
	for b.Loop() {
		ours += idle("bashy", "dag", "t0")
		theirs += idle(task, "t0")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "bashy-ms")
	b.ReportMetric(theirs.Seconds()*1000/float64(b.N), "task-ms")
	b.ReportMetric(float64(theirs)/float64(ours), "times-faster")
}
