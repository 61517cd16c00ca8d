package windows

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bashy/bashy/conformance/internal/rig"
)

// Each write renames over the branch's file, which Windows refuses while a reader has it open.
func TestWritersAndReadersOfTheHostRing(t *testing.T) {
	const writers, writes = 6, 3
	home := newHome(t)
	home.Bashy("todo", "add", "first")
	branch := filepath.Join(home.Bashy("ring", "path"), "refs", "heads", "main")
	var writing sync.WaitGroup
	for i := range writers {
		writing.Go(func() {
			for n := range writes {
				added := home.Try("bashy", "todo", "add", fmt.Sprint("todo ", i, n))
				if listed := home.Try("bashy", "todo", "list"); added.Status != 0 || !strings.Contains(listed.Stdout, added.Stdout) {
					t.Errorf("a write gave %+v, and then the list %+v", added, listed)
				}
			}
		})
	}
	written := make(chan struct{})
	go holdOftenUntil(branch, written)
	writing.Wait()
	close(written)
	if all := rig.JSON[struct{ Todos []struct{} }](home, "todo", "list").Todos; len(all) != 1+writers*writes {
		t.Errorf("the ring has %d todos", len(all))
	}
}

// holdOftenUntil does what a virus scanner does.
func holdOftenUntil(path string, done <-chan struct{}) {
	for {
		file, _ := os.Open(path) // it may be being replaced
		time.Sleep(20 * time.Millisecond)
		file.Close()
		select {
		case <-done:
			return
		case <-time.After(40 * time.Millisecond):
		}
	}
}

// The protocol tells a dead writer's lock from git's by a hard link.
func TestAWriterThatDiedAtTheBranch(t *testing.T) {
	home := newHome(t)
	home.Bashy("todo", "add", "first")
	ring := home.In(home.Bashy("ring", "path"))
	ring.WriteFile("bashy.pending", strings.Repeat("1", 40)+"\n")
	for _, link := range [][2]string{{"bashy.pending", "refs/heads/main.lock"}, {"refs/heads/main", "bashy.pending"}} {
		if err := os.Link(ring.Path(link[0]), ring.Path(link[1])); err != nil {
			t.Fatal(err)
		}
		home.Bashy("todo", "add", "after a death with "+link[1])
	}
	if all := rig.JSON[struct{ Todos []struct{} }](home, "todo", "list").Todos; len(all) != 3 {
		t.Errorf("the ring has %d todos", len(all))
	}
}

func TestNamesThatWindowsReserves(t *testing.T) {
	home := newHome(t)
	names := []string{"con", "AUX", "aux", "a:b", "dot."}
	for _, agent := range names {
		home.Bashy("kb", "add", "--ring", "agent", "--as", agent, "--title", "Mine", "--description", "of "+agent)
	}
	for _, agent := range names {
		if page := home.Bashy("kb", "show", "mine", "--ring", "agent", "--as", agent); !strings.Contains(page, "of "+agent) {
			t.Errorf("%s has the page:\n%s", agent, page)
		}
	}

	home.Bashy("kb", "add", "--title", "NUL", "--description", "swallows output")
	home.Bashy("-c", `bashy kb export "$PWD/out"`)
	other := home.With("BASHY_RINGS_DIR=" + home.Path("other"))
	other.Bashy("kb", "import", "out")
	if page := other.Bashy("kb", "show", "nul"); !strings.Contains(page, "swallows output") {
		t.Errorf("the page came back as:\n%s", page)
	}
}

func TestAVerbsTextIsNotTakenForAPath(t *testing.T) {
	home := newHome(t)
	home.Bashy("-c", `bashy todo add /tmp/waited; bashy todo add /tmp/apart & wait`)
	if list := home.Bashy("todo", "list"); !strings.Contains(list, "\t/tmp/waited") || !strings.Contains(list, "\t/tmp/apart") {
		t.Errorf("the todos are:\n%s", list)
	}
}
