//go:build linux

package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bashy/bashy/conformance/internal/rig"
)

// growingJob is a script, and the files that it needs at the size n, which it also gets as $N.
type growingJob struct {
	name   string
	usual  int
	script string
	files  func(n int) tree
}

// tree is the content of files, by name.
type tree map[string]string

// numbered repeats a text with each number in the place of %, and the next in the place of @.
func numbered(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "@", fmt.Sprint(i+1)), "%", fmt.Sprint(i)))
	}
	return all.String()
}

func oneFile(name, head, repeated, tail string) func(int) tree {
	return func(n int) tree { return tree{name: head + numbered(n, repeated) + tail} }
}

func manyFiles(name, content string) func(int) tree {
	return func(n int) tree {
		files := tree{}
		for i := range n {
			files[strings.ReplaceAll(name, "%", fmt.Sprint(i))] = strings.ReplaceAll(content, "%", fmt.Sprint(i))
		}
		return files
	}
}

const skillHead = "---\nname: s\ndescription: d\n"

var growingJobs = []growingJob{
	{"pages", 300, "bashy kb import in; bashy kb search cache; bashy kb doctor; bashy kb export out; bashy ring verify", manyFiles("in/p%.md", "# Cache rule %\n\nClear the cache w%, see [[p1]] and [[missing%]].\n")},
	{"memex", 300, "bashy kb transfer --from memex in; bashy kb transfer --from memex in", manyFiles("in/m%.md", "---\nname: m%\n---\nNote %.\n")},
	{"body", 5000, "bashy kb add --title T --description D --body - <b; bashy kb show t; bashy kb context --for word; bashy kb doctor", oneFile("b", "", "word w% [[l%]] token=a%\n", "")},
	{"tags", 3000, "bashy kb import in; bashy kb list; bashy kb update p --tags x", oneFile("in/p.md", "---\ntags: [", "t%, ", "]\n---\nText\n")},
	{"fields", 3000, "bashy kb import in; bashy kb show p; bashy kb export out", oneFile("in/p.md", "---\n", "k%: v\n", "---\nText\n")},
	{"query", 1000, `bashy kb add --title w1 --description D; bashy kb search "$(<q)"; bashy kb context --for "$(<q)"`, oneFile("q", "", "w% ", "")},
	{"relations", 1000, "bashy kb import in; bashy graph recall f1; bashy graph pitfalls; bashy kb export out", oneFile("in/graph.jsonl", "", `{"op":"observe","target":"f%","outcome":"failure","text":"t"}`+"\n", "")},
	{"todo-chain", 500, "bashy todo import --from beads b; bashy todo list; bashy todo next; bashy todo export", oneFile("b", `{"id":"b0","title":"T"}`+"\n", `{"id":"b@","title":"T","dependencies":["b%"]}`+"\n", "")},
	{"merge", 3000, `git init -q --bare r; bashy ring remote r; bashy kb add --title T --description D --body - <b; bashy sync
		(export BASHY_RINGS_DIR=$PWD/other; bashy ring remote r; bashy sync; sed '0~3s/$/ x/' b | bashy kb update t --body -; bashy sync)
		sed '0~7d' b | bashy kb update t --body -; bashy sync; bashy kb history t`, oneFile("b", "", "line %\n\n", "")},
	{"targets", 1000, "bashy dag --check; bashy dag -n t0; bashy dag --graph; bashy dag t0", func(n int) tree {
		return tree{"TASKS.md": numbered(n, "## t%\nRequires: t@\n```\n:\n```\n") + fmt.Sprintf("## t%d\n", n)}
	}},
	{"target-keys", 3000, "bashy dag --check; bashy dag -n t", oneFile("TASKS.md", "## t\n", "Env: V%=1\nGenerates: g%\n", "```\n:\n```\n")},
	{"skill-files", 190, "bashy skill add ./s; bashy skill show s --yaml | bashy skill add -", func(n int) tree {
		files := manyFiles("s/f%", "File %\n")(n)
		files["s/SKILL.md"] = skillHead + "---\n"
		return files
	}},
	{"skill-steps", 2000, "bashy skill add ./s; bashy skill show s; bashy skill list", oneFile("s/SKILL.md", skillHead+"metadata:\n", "  step-%: a\n  check-%: b\n", "---\n")},
	{"ast", 1000, `bashy ast symbols .; bashy ast refs f1; bashy ast search 'g($$$)'; bashy ast map`, oneFile("a.go", "package a\n", "func f%() { g(f@) }\n", "")},
	{"script", 1000, "bashy s.sh; bashy check --script s.sh", oneFile("s.sh", "", "f%() { v%=$((1+%)); }; f%; : \"${v%:-a}\" <<E\nx\nE\n", "")},
	{"long-line", 5000, "bashy s.sh", oneFile("s.sh", ": ", "$((%))\"${a-b}\"{c,d} ", "\n")},
	{"and-list", 5000, "bashy s.sh", oneFile("s.sh", "", ": && ", ":\n")},
	{"case", 5000, "bashy s.sh", oneFile("s.sh", "case x in\n", "a%) : ;;\n", "esac\n")},
	{"recursion", 900, "f() { local a=$1; ((a)) && f $((a-1)); :; }; for i in {1..20}; do f $N; done", nil},
	{"braces", 100_000, `eval ": {1..$N}{a,b}"`, nil},
	{"arithmetic", 20_000, "e=$(<e); : $((e))", oneFile("e", "", "%+", "0")},
	{"arrays", 30_000, `for ((i = 0; i < N; i++)); do a+=($i); m[N-i]=1; s+=x; done; for ((i = 0; i < N; i++)); do unset "a[i]"; done; set -- "${m[@]}"; while (($#)); do shift; done`, nil},
	{"patterns", 50_000, `s=$(<s); : "${s//a/b}" "${s##*b}" "${s%%b*}" "${s//*c/}" "${s^^}"; [[ $s == *a*a*c || $s =~ (a|b)*c ]] || :`, oneFile("s", "", "a ", "")},
	{"extglob", 2000, `shopt -s extglob; s=$(<s); : "${s//+( )/_}" "${s##+(a| )}"; [[ $s == *(a|a | )c ]] || :`, oneFile("s", "", "a ", "")},
	{"unclosed", 20_000, `shopt -s extglob; s=$(<s); [[ x == $s ]] || :`, oneFile("s", "", "[@(", "")},
	{"regex", 100_000, `grep -cE '(a|aa)*c' s; sed -E 's/(a|b) /\1/g' s; awk '{gsub(/a+/, "b")} 1' s; grep -oE 'a|a.*c' s | wc -l`, oneFile("s", "", "a ", "c\n")},
	{"awk", 50_000, `awk '{a[$1]; s = s $1; $(NF+1) = 1} END {for (k in a) delete a[k]; print length(s)}' s`, oneFile("s", "", "% x\n", "")},
	{"sed", 30_000, `sed -n 'H;${x;s/\n/,/g;p}' s; sed ':a;N;$!ba' s`, oneFile("s", "", "% x\n", "")},
	{"jq", 20_000, `jq -s 'map(.a) | add' s`, oneFile("s", "", `{"a":%}`+"\n", "")},
	{"diff", 20_000, `sed '0~5d' s | diff -u s - || :`, oneFile("s", "", "%\n\n", "")},
}

// cost is processor time, which the machine's other work disturbs little, and the most memory held.
// GNU time measures it: a child of this process would count this one's memory as its own.
func (job growingJob) cost(b *testing.B, n int) (seconds, kilobytes float64) {
	machine := rig.NewMachine(b, b.TempDir()).With(fmt.Sprint("N=", n))
	if job.files != nil {
		for name, content := range job.files(n) {
			machine.WriteFile(name, content)
		}
	}
	run := capped(machine, "set -e; exec >/dev/null 2>errors\n"+job.script, "time", "--format=%M")
	outcome := rig.Finish(run)
	if _, err := fmt.Sscan(outcome.Stderr, &kilobytes); err != nil || outcome.Status != 0 {
		b.Fatalf("at %d: %s%.500s", n, outcome.Stderr, machine.Try("cat", "errors").Stdout)
	}
	return (run.ProcessState.UserTime() + run.ProcessState.SystemTime()).Seconds(), kilobytes
}

// BenchmarkScaling reports the cost of each job at ten times its usual size,
// divided by the cost at that size. Ten is linear, and a hundred is quadratic.
func BenchmarkScaling(b *testing.B) {
	for _, job := range growingJobs {
		b.Run(job.name, func(b *testing.B) {
			for b.Loop() {
				seconds, memory := job.cost(b, job.usual)
				moreSeconds, moreMemory := job.cost(b, 10*job.usual)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(moreSeconds/seconds, "time-ratio")
				b.ReportMetric(moreMemory/memory, "memory-ratio")
				b.ReportMetric(moreSeconds, "large-cpu-s")
			}
		})
	}
}
