package conformance

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/bashy/bashy/conformance/internal/rig"
)

// crowd is how many processes race in these tests.
const crowd = 20

func newProject(t *testing.T) rig.Place {
	t.Parallel()
	return rig.NewMachine(t, t.TempDir()).NewProject("app")
}

// atOnce runs a function for each of the crowd, all at the same time.
func atOnce(each func(i int) rig.Outcome) []rig.Outcome {
	outcomes := make([]rig.Outcome, crowd)
	var all sync.WaitGroup
	for i := range outcomes {
		all.Go(func() { outcomes[i] = each(i) })
	}
	all.Wait()
	return outcomes
}

// onlyWinner requires one success, and status 4 for all the rest.
func onlyWinner(t *testing.T, outcomes []rig.Outcome) int {
	t.Helper()
	winner := slices.IndexFunc(outcomes, func(o rig.Outcome) bool { return o.Status == 0 })
	for i, outcome := range outcomes {
		if i != winner && outcome.Status != 4 || winner < 0 {
			t.Fatalf("process %d won, and process %d ended with %d: %s", winner, i, outcome.Status, outcome.Stderr)
		}
	}
	return winner
}

type todoList struct {
	Todos []struct{ ID, Title, Priority, Status, Holder string }
}

func todoIDs(p rig.Place) (ids []string) {
	for _, todo := range rig.JSON[todoList](p, "todo", "list", "--all").Todos {
		ids = append(ids, todo.ID)
	}
	slices.Sort(ids)
	return ids
}

// ringOf is a place inside the repo ring, for plain git.
func ringOf(p rig.Place) rig.Place { return p.In(p.Bashy("ring", "path")) }

func TestEveryAcknowledgedWriteSurvivesACrowdAndGC(t *testing.T) {
	app := newProject(t)
	acknowledged := []string{app.Bashy("todo", "add", "first")}
	ring := ringOf(app)
	writing, packed := make(chan struct{}), make(chan int)
	go func() {
		for runs := 1; ; runs++ {
			prune := []string{"--prune=now", "--prune=2.weeks.ago"}[runs%2]
			ring.Try("git", "-c", "gc.packRefs=true", "gc", "--quiet", prune) // it may lose a race; no write may
			select {
			case <-writing:
				packed <- runs
				return
			default:
			}
		}
	}()
	var mu sync.Mutex
	outcomes := atOnce(func(i int) (last rig.Outcome) {
		for n := range 6 {
			if last = app.Try("bashy", "todo", "add", fmt.Sprint("todo ", i, n)); last.Status != 0 {
				return last
			}
			mu.Lock()
			acknowledged = append(acknowledged, last.Stdout)
			mu.Unlock()
			if listed := app.Try("bashy", "todo", "list"); !strings.Contains(listed.Stdout, last.Stdout) {
				return rig.Outcome{Status: -1, Stderr: "its own write is not listed: " + listed.Stderr}
			}
		}
		return last
	})
	close(writing)
	t.Logf("git gc ran %d times", <-packed)
	for _, outcome := range outcomes {
		if outcome.Status != 0 {
			t.Errorf("a writer failed: %s", outcome.Stderr)
		}
	}
	if slices.Sort(acknowledged); !slices.Equal(todoIDs(app), acknowledged) {
		t.Errorf("the ring has %d todos of the %d acknowledged", len(todoIDs(app)), len(acknowledged))
	}
	ring.Git("fsck", "--strict")
	app.Bashy("ring", "verify")
}

func TestOneOfACrowdWinsAClaim(t *testing.T) {
	app := newProject(t)
	id := app.Bashy("todo", "add", "wanted")
	outcomes := atOnce(func(i int) rig.Outcome { return app.Try("bashy", "todo", "claim", id, "--as", fmt.Sprint("agent-", i)) })
	winner := onlyWinner(t, outcomes)
	for i, outcome := range outcomes {
		if i != winner && !strings.Contains(outcome.Stderr, fmt.Sprintf("held by agent-%d ", winner)) {
			t.Errorf("a loser was not told that agent-%d won: %s", winner, outcome.Stderr)
		}
	}
}

func TestACrowdGetsADifferentNextTodoEach(t *testing.T) {
	app := newProject(t)
	atOnce(func(i int) rig.Outcome { return app.Try("bashy", "todo", "add", fmt.Sprint("todo ", i)) })
	var claimed []string
	for _, outcome := range atOnce(func(int) rig.Outcome { return app.Try("bashy", "todo", "next") }) {
		claimed = append(claimed, outcome.Stdout)
	}
	if slices.Sort(claimed); len(claimed) != crowd || !slices.Equal(claimed, todoIDs(app)) {
		t.Errorf("claimed %v of %v", claimed, todoIDs(app))
	}
}

func TestADuplicateIsRefusedInARace(t *testing.T) {
	app := newProject(t)
	titles := []string{"build-cache", "Build Cache", "BUILD_CACHE", " build  cache! "}
	onlyWinner(t, atOnce(func(i int) rig.Outcome {
		return app.Try("bashy", "kb", "add", "--type", "fact", "--title", titles[i%len(titles)], "--description", fmt.Sprint(i))
	}))
}

func TestTheRemoteDecidesAClaimBetweenMachines(t *testing.T) {
	t.Parallel()
	machines := clones(t, t.TempDir(), 4)
	id := machines[0].Bashy("todo", "add", "wanted")
	machines[0].Bashy("sync")
	onlyWinner(t, atOnce(func(i int) rig.Outcome {
		return machines[i%len(machines)].Try("bashy", "todo", "claim", id, "--sync", "--as", fmt.Sprint("agent-", i))
	}))
}

func TestACrowdOfWeavesStartsAtOnce(t *testing.T) {
	app := newProject(t)
	atOnce(func(i int) rig.Outcome { return app.Try("bashy", "weave", "add", fmt.Sprint("issue ", i)) })
	ids := todoIDs(app)
	for i, outcome := range atOnce(func(i int) rig.Outcome { return app.Try("bashy", "weave", "start", ids[i]) }) {
		if outcome.Status != 0 {
			t.Fatalf("a start failed: %s", outcome.Stderr)
		}
		workspace := app.In(outcome.Stdout)
		if status := workspace.Git("status", "--short", "--branch"); status != "## weave/"+ids[i] {
			t.Errorf("%s is not a clean checkout of its branch: %s", workspace.Dir, status)
		}
		workspace.WriteFile(ids[i], "work\n")
	}
	ports := map[int]bool{}
	for _, workspace := range rig.JSON[struct{ Workspaces []struct{ Port int } }](app, "weave", "list").Workspaces {
		ports[workspace.Port] = true
	}
	if len(ports) != crowd {
		t.Errorf("%d workspaces have %d ports", crowd, len(ports))
	}

	for i, outcome := range atOnce(func(i int) rig.Outcome { return app.Try("bashy", "weave", "pull", ids[i]) }) {
		if _, err := os.Stat(app.Path(ids[i])); outcome.Status != 0 || err != nil {
			t.Errorf("a landing failed: %s (%v)", outcome.Stderr, err)
		}
	}
	if files := strings.Fields(app.Git("ls-files")); len(files) != crowd+1 || app.Git("status", "--porcelain") != "" {
		t.Errorf("after all landings the checkout has %v", files)
	}
}

func TestAStalledReaderBlocksNobody(t *testing.T) {
	app := newProject(t)
	for i := range 100 {
		app.WriteFile(fmt.Sprintf("notes/%d.md", i), fmt.Sprintf("# Page %d %s\n", i, strings.Repeat("wide ", 400)))
	}
	app.Bashy("kb", "import", "notes")
	// Its output is more than a pipe holds, and only the first byte is read.
	reader := app.Command("bashy", "kb", "list")
	output, err := reader.StdoutPipe()
	if err == nil {
		err = reader.Start()
	}
	if err == nil {
		_, err = output.Read(make([]byte, 1))
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		output.Close()
		_ = reader.Wait() // it ends on the broken pipe
	}()

	app.Bashy("kb", "add", "--title", "Zebra", "--description", "stripes")
	app.Bashy("ring", "gc")
	if found := app.Bashy("kb", "search", "stripes"); !strings.HasPrefix(found, "zebra\t") {
		t.Errorf("search gave %q", found)
	}
}
