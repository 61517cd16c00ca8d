//go:build linux

package conformance

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bashy/bashy/conformance/internal/rig"
)

// prose makes text whose words are as unevenly common as a language's.
type prose struct{ ranks *rand.Zipf }

func newProse() prose { return prose{rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 3, 30000)} }

func (p prose) words(count int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = wordOfRank(p.ranks.Uint64())
	}
	return strings.Join(words, " ")
}

func wordOfRank(rank uint64) (word string) {
	for rank += 70; rank > 0; rank /= 70 {
		word += string("bdfgklmnprtvzh"[rank%70/5]) + string("aeiou"[rank%5])
	}
	return word
}

// projectWithPages has the pages, of about 1 KB each, both as its files and in its ring.
func projectWithPages(b *testing.B, count int) rig.Place {
	machine, text := rig.NewMachine(b, b.TempDir()), newProse()
	for i := range count {
		machine.WriteFile(fmt.Sprintf("app/notes/%02x/page-%d.md", i%256, i), fmt.Sprintf("# %s %d\n\n%s\n", text.words(6), i, text.words(170)))
	}
	app := machine.NewProject("app")
	app.Git("gc", "--quiet")
	reportMemory(b, app, "import-MB", "kb", "import", "notes")
	reportMemory(b, app, "cold-search-MB", "kb", "search", "warm")
	return app
}

// reportMemory waits for the end of the benchmark, since b.Loop drops earlier metrics.
func reportMemory(b *testing.B, p rig.Place, unit string, args ...string) {
	cmd := p.Command("bashy", args...)
	if outcome := rig.Finish(cmd); outcome.Status != 0 {
		b.Fatal(outcome.Stderr)
	}
	b.Cleanup(func() { b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, unit) })
}

func BenchmarkWriteThenSearchAt14000Against1400Pages(b *testing.B) {
	text := newProse()
	writeThenSearch := func(app rig.Place) func() time.Duration {
		return func() time.Duration {
			title, query := text.words(8), text.words(3)
			return rig.Timed(func() {
				app.Bashy("kb", "add", "--title", title, "--description", text.words(20))
				app.Bashy("kb", "search", query)
			})
		}
	}
	rig.Compare(b, writeThenSearch(projectWithPages(b, 14000)), writeThenSearch(projectWithPages(b, 1400)))
}

func BenchmarkSearchAgainstGitGrepAt10000Pages(b *testing.B) {
	app, word := projectWithPages(b, 10000), wordOfRank(100)
	reportMemory(b, app, "search-MB", "kb", "search", word)
	rig.Compare(b,
		func() time.Duration { return rig.Timed(func() { app.Bashy("kb", "search", word) }) },
		func() time.Duration { return rig.Timed(func() { app.Git("grep", "-l", word) }) })
}

func BenchmarkTodoAddAgainstGitCommitAt10000Records(b *testing.B) {
	app, text := projectWithPages(b, 10000), newProse()
	var export strings.Builder
	for i := range 10000 {
		fmt.Fprintf(&export, `{"id":"t-%d","title":%q}`+"\n", i, text.words(8))
	}
	app.WriteFile("../todos.jsonl", export.String())
	app.Bashy("todo", "import", "../todos.jsonl")
	reportMemory(b, app, "add-MB", "todo", "add", "warm")
	reportMemory(b, app, "list-MB", "todo", "list")
	n := 0
	rig.Compare(b,
		func() time.Duration { return rig.Timed(func() { app.Bashy("todo", "add", text.words(8)) }) },
		func() time.Duration {
			n++
			name := fmt.Sprintf("notes/%02x/new-%d.md", n%256, n)
			app.WriteFile(name, text.words(8))
			return rig.Timed(func() {
				app.Git("-c", "core.fsync=all", "add", name)
				app.Git("-c", "core.fsync=all", "commit", "--quiet", "--message=Add")
			})
		})
}

func readJSONL[T any](b *testing.B, path string) (rows []T) {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	for decoder := json.NewDecoder(bufio.NewReader(file)); decoder.More(); {
		var row T
		if err := decoder.Decode(&row); err != nil {
			b.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// BenchmarkRanking reads documents.jsonl (id, title, text) and queries.jsonl
// (query, relevant) from the folder that BASHY_RETRIEVAL names.
func BenchmarkRanking(b *testing.B) {
	dir := os.Getenv("BASHY_RETRIEVAL")
	if dir == "" {
		b.Skip("BASHY_RETRIEVAL names no judged collection")
	}
	machine := rig.NewMachine(b, b.TempDir())
	for _, document := range readJSONL[struct{ ID, Title, Text string }](b, filepath.Join(dir, "documents.jsonl")) {
		machine.WriteFile("notes/"+document.ID+".md", fmt.Sprintf("---\ntitle: %q\n---\n%s\n", document.Title, document.Text))
	}
	machine.Bashy("kb", "import", "notes")
	queries := readJSONL[struct {
		Query    string
		Relevant []string
	}](b, filepath.Join(dir, "queries.jsonl"))

	for b.Loop() {
		total := 0.0
		for _, judged := range queries {
			var gain, ideal float64
			hits := rig.JSON[struct{ Hits []struct{ Slug string } }](machine, "kb", "search", " "+judged.Query, "-k", "10").Hits
			for rank := range 10 {
				discount := 1 / math.Log2(float64(rank+2))
				if rank < len(hits) && slices.Contains(judged.Relevant, hits[rank].Slug) {
					gain += discount
				}
				if rank < len(judged.Relevant) {
					ideal += discount
				}
			}
			total += gain / ideal
		}
		b.ReportMetric(total/float64(len(queries)), "nDCG@10")
	}
}
