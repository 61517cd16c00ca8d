package conformance

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bashy/bashy/conformance/internal/rig"
)

// quickProperties seeds rapid and keeps it short, unless the command line chooses.
func quickProperties() {
	for name, value := range map[string]string{"rapid.checks": "8", "rapid.seed": "1", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value) // rapid declares these, and flag.Parse comes later
	}
}

// clones makes machines, each with its own home and its own clone of one remote.
func clones(t rig.T, root string, count int) []rig.Place {
	remote := rig.NewMachine(t, root).NewRemote("remote.git")
	machines := make([]rig.Place, count)
	for i := range machines {
		name := fmt.Sprint("machine-", i)
		machines[i] = rig.NewMachine(t, root+"/"+name).With("BASHY_AGENT="+name).Clone(remote, "app")
	}
	return machines
}

type sharedPage struct {
	Title, Description, Body string
	Tags                     []string
}

// world is three machines, and what must be true of them once they have all synced.
type world struct {
	machines []rig.Place
	lines    [3]string // the latest of each machine's own line of the shared page
	tags     []string
	todos    []string
	clashing []string // descriptions; one wins, and the others stay in history
	edits    int
}

func (w *world) step(t *rapid.T) {
	who := rapid.IntRange(0, len(w.machines)-1).Draw(t, "machine")
	m := w.machines[who]
	w.edits++
	word := fmt.Sprint("edit", w.edits)
	page := rig.JSON[sharedPage](m, "kb", "show", "shared")
	switch rapid.SampledFrom([]string{"line", "tag", "clash", "todo", "claim", "finish", "sync", "sync", "pull", "peer"}).Draw(t, "action") {
	case "line":
		lines := strings.Split(page.Body, "\n")
		lines[who], w.lines[who] = word, word
		m.Bashy("kb", "update", "shared", "--body", strings.Join(lines, "\n"))
	case "tag":
		m.Bashy("kb", "update", "shared", "--tags", strings.Join(append(page.Tags, word), ","))
		w.tags = append(w.tags, word)
	case "clash":
		m.Bashy("kb", "update", "shared", "--description", word)
		w.clashing = append(w.clashing, word)
	case "todo":
		w.todos = append(w.todos, m.Bashy("todo", "add", word))
	case "claim":
		m.Try("bashy", "todo", "next")
	case "finish":
		for _, todo := range rig.JSON[todoList](m, "todo", "list", "--mine").Todos {
			m.Bashy("todo", "done", todo.ID)
		}
	case "sync":
		m.Bashy("sync")
	case "pull":
		m.Bashy("sync", "--pull")
	case "peer": // straight from another machine, which makes criss-cross histories
		peer := ringOf(w.machines[(who+1)%len(w.machines)])
		peer.Git("update-ref", "refs/bashy/repo", "main")
		m.Bashy("ring", "remote", peer.Dir)
		m.Bashy("sync", "--pull")
		m.Bashy("ring", "remote", "--unset")
	}
}

func (w *world) settle(t *rapid.T) {
	order := rapid.Permutation(w.machines).Draw(t, "order")
	for _, m := range slices.Concat(order, order) {
		m.Bashy("sync")
	}
	tip := ringOf(w.machines[0]).Git("rev-parse", "main")
	for _, m := range w.machines {
		if report := m.Bashy("sync"); !strings.Contains(report, "up to date") || ringOf(m).Git("rev-parse", "main") != tip {
			t.Fatalf("a further sync changed something, or the machines differ: %s", report)
		}
	}
}

func (w *world) check(t *rapid.T) {
	m := w.machines[0]
	m.Bashy("ring", "verify")
	page := rig.JSON[sharedPage](m, "kb", "show", "shared")
	if want := strings.Join(w.lines[:], "\n"); page.Body != want {
		t.Fatalf("the body is %q, want %q", page.Body, want)
	}
	if !slices.Equal(slices.Sorted(slices.Values(page.Tags)), slices.Sorted(slices.Values(w.tags))) {
		t.Fatalf("the tags are %v, want %v", page.Tags, w.tags)
	}
	if slices.Sort(w.todos); !slices.Equal(todoIDs(m), w.todos) {
		t.Fatalf("the todos are %v, want %v", todoIDs(m), w.todos)
	}
	history := m.Bashy("kb", "history", "shared")
	for _, description := range w.clashing {
		if !strings.Contains(history, "+description: "+description+"\n") {
			t.Fatalf("%s is not in the history", description)
		}
	}
	if len(w.clashing) > 0 && !slices.Contains(w.clashing, page.Description) {
		t.Fatalf("the description %q is none of %v", page.Description, w.clashing)
	}
}

func TestThreeClonesConverge(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		root, err := os.MkdirTemp("", "converge")
		if err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(root)
		w := &world{machines: clones(t, root, 3), lines: [3]string{"zero", "one", "two"}}
		for i, m := range w.machines { // each starts its ring apart
			w.todos = append(w.todos, m.Bashy("todo", "add", fmt.Sprint("own ", i)))
		}
		w.machines[0].Bashy("kb", "add", "--title", "Shared", "--description", "first", "--body", strings.Join(w.lines[:], "\n"))
		w.machines[0].Bashy("sync")
		w.machines[1].Bashy("sync", "--pull")
		w.machines[2].Bashy("sync", "--pull")
		for range rapid.IntRange(10, 30).Draw(t, "steps") {
			w.step(t)
		}
		w.settle(t)
		w.check(t)
	})
}

func TestTheOrderOfSyncsPicksNoWinner(t *testing.T) {
	t.Parallel()
	var results []string
	for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}, {1, 2, 0}} {
		machines := clones(t, t.TempDir(), 3)
		machines[0].Bashy("kb", "add", "--title", "Shared", "--description", "first", "--body", "line")
		for _, m := range machines {
			m.Bashy("sync")
		}
		for i, m := range machines {
			m.Bashy("kb", "update", "shared", "--description", fmt.Sprint("by ", i), "--title", fmt.Sprint("Title ", i), "--body", fmt.Sprint("line ", i))
		}
		for _, i := range order {
			machines[i].Bashy("sync")
		}
		results = append(results, fmt.Sprint(rig.JSON[sharedPage](machines[order[2]], "kb", "show", "shared")))
	}
	if len(slices.Compact(slices.Clone(results))) != 1 {
		t.Errorf("the orders gave %q", results)
	}
}
