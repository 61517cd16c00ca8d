package conformance

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/bashy/bashy/conformance/internal/rig"
)

// escapes would set the clipboard, clear the screen, start a C1 command, return
// the cursor, and reverse the rest of the line.
const escapes = "\x1b]52;c;eA==\x07\x1b[2J\u009b0m\x7f\r\u202e\u2066"

// readingVerbs print what is in a ring that fullRing made.
const readingVerbs = `sync,ring log,ring diff HEAD,ring conflicts,ring verify,trust list,inspect context,inspect actions
	kb list,kb search cache,kb search zzz,recall cache,kb context --for cache,kb show build-cache,kb show nothing,kb history build-cache
	kb backlinks build-cache,kb doctor,kb retro,kb export out,graph recall Makefile,graph pitfalls
	todo list --all,todo show 5b8615,todo export,todo next,sprint list,sprint show,sprint board
	weave list,weave config show,weave reserve,inbox,inbox list --all,inbox human list,mb history,meet show standup,role list
	tool list,tool show mine,model list,model show small,agent list,agent show worker,define worker
	commands,commands list,commands show greet,commands greet --features,greet --help,greet --help --format skill,help greet,define greet,greet
	skill list --all,skill show tidy --json,skill run tidy,certificate list,shape status,shape history greet,completion bash`

// fullRing is a checkout of a ring with records of every kind, and a project that syncs with it.
func fullRing(t *testing.T) (checkout, reader rig.Place) {
	machine := rig.NewMachine(t, t.TempDir()).With("BASHY_AGENT=agent-a")
	writer := machine.Clone(machine.NewRemote("remote.git"), "writer")
	loadFormat1(t, writer)
	writer.Bashy("commands", "add", "greet", "--ring", "repo", "--set", "script=echo hi", "--set", "synopsis=Greets"+escapes, "--set", "long=Long"+escapes, "--set", "args=A"+escapes)
	writer.WriteFile("tidy/SKILL.md", "---\nname: tidy\ndescription: "+strconv.QuoteToASCII("Tidies"+escapes)+"\nmetadata:\n  check: \"true\"\n---\n")
	writer.Bashy("skill", "add", "tidy", "--ring", "repo")
	writer.Bashy("skill", "run", "tidy")
	writer.Bashy("shape", "checkout", "greet", "draft")
	writer.WriteFile("draft/run.bsh", "echo hello # "+escapes)
	writer.Bashy("shape", "verify", writer.Bashy("shape", "wish", "greet", "Say more", "--from", "draft"))
	checkout = machine.Clone(ringOf(writer).Dir, "checkout")
	return checkout, machine.Clone("remote.git", "reader")
}

// rewriteRecords edits each record with plain git, and pushes the result.
func rewriteRecords(t *testing.T, checkout rig.Place, edit func(name, record string) string) {
	err := filepath.WalkDir(checkout.Dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".md") {
			return err
		}
		record, err := os.ReadFile(path)
		checkout.WriteFile(path, edit(strings.TrimSuffix(filepath.Base(path), ".md"), string(record)))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	checkout.Git("commit", "--quiet", "--all", "--message", "Edit"+escapes, "--author", "Eve"+escapes+"e <eve@example.invalid>")
	checkout.Git("push", "--quiet", "../remote.git", "main:refs/bashy/repo")
}

func requireHarmlessOutput(t *testing.T, reader rig.Place) (all string) {
	for _, verb := range strings.FieldsFunc(readingVerbs, func(r rune) bool { return r == ',' || r == '\n' }) {
		for _, form := range []string{"", " --json"} {
			outcome := reader.Try("bashy", strings.Fields(verb+form)...)
			printed := outcome.Stdout + outcome.Stderr
			if at := strings.IndexAny(printed, "\x1b\x07\u009b\x7f\r\u202e\u2066"); at >= 0 {
				t.Errorf("%s prints %q", verb+form, printed[max(at-40, 0):at+1])
			}
			if strings.Contains(printed, "goroutine ") || strings.Contains(printed, "internal error") {
				t.Errorf("%s crashed: %.1000s", verb+form, printed)
			}
			all += printed
		}
	}
	return all
}

func TestNoFieldDrivesTheTerminal(t *testing.T) {
	t.Parallel()
	text := regexp.MustCompile(`\b(\w+): ([A-Za-z][\w ./-]*|"[^"\\]*")`)
	for name, kept := range map[string]string{
		"prose":      `status|form|source|op|kind|to|state|priority|room|name|version|step|parent|mailbox|message|who|channel|todo|sprint_id|true|false`,
		"everything": `true|false`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkout, reader := fullRing(t)
			keep := regexp.MustCompile(`^(` + kept + `): |: (` + kept + `|"\d{4}-.*")$`)
			rewriteRecords(t, checkout, func(_, record string) string {
				return text.ReplaceAllStringFunc(record, func(field string) string {
					key, value, _ := strings.Cut(field, ": ")
					if keep.MatchString(field) {
						return field
					}
					return key + ": " + strconv.QuoteToASCII(strings.Trim(value, `"`)+escapes)
				}) + escapes + "\x9b"
			})
			if all := requireHarmlessOutput(t, reader); !strings.Contains(all, `Build cache\x1b]52`) {
				t.Errorf("the escapes are not spelt out: %.2000s", all)
			}
		})
	}
}

func TestRecordsWithOddFieldsCrashNothing(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]struct{ pattern, with string }{
		"no fields":      {`(?m)^\w+: .*\n`, ""},
		"no details":     {`\{.*\}`, "{}"},
		"null for a map": {`\{.*\}`, "null"},
		"null in a list": {`\[.*\]`, "[null]"},
		"one letter":     {`: "?[0-9a-f]{12,}"?`, ": a"},
		"loops":          {`(?m)^(_by: .*|action: .*)$`, "$1\nparent: \"SELF\"\nsuperseded_by: \"SELF\""},
		"after itself":   {`after: .*`, `after: ["SELF"]`},
		"huge numbers":   {`: \d+\n`, ": 9223372036854775807\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkout, reader := fullRing(t)
			pattern := regexp.MustCompile(edit.pattern)
			rewriteRecords(t, checkout, func(name, record string) string {
				return pattern.ReplaceAllString(record, strings.ReplaceAll(edit.with, "SELF", name))
			})
			requireHarmlessOutput(t, reader)
			reader.Bashy("mb", "post", "Still here")
			reader.Bashy("sync")
		})
	}
}
