package conformance

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/bashy/bashy/conformance/internal/rig"
)

func TestNoSecretReachesAGitObject(t *testing.T) {
	app := newProject(t)
	// In parts, so that no scanner takes this file for a leak.
	const tokenTail, keyLine = "Zq8Xw2Lm4Np6Rs1Tv3Yb5Cd7Ef9Gh0Jk2Mn4", "MIIEowIBAAKCAQEAu7Kq3Zx9Vb2Nm5Lp8Rt1Yw4Hs6Df0Gj3Kc5Xe7Qa9Uo2Ii4"
	token := "ghp" + "_" + tokenTail
	key := "-----BEGIN RSA PRIVATE" + " KEY-----\n" + keyLine + "\n-----END RSA PRIVATE" + " KEY-----"
	for i, secret := range []string{token, key} {
		text := fmt.Sprintf("leak%d %s", i, secret)
		oneLine := strings.ReplaceAll(text, "\n", " ")
		as := app.With("BASHY_EPISODE="+text, "BASHY_AGENT=ann "+token)
		slug := as.Bashy("kb", "add", "--title", text, "--description", text, "--body", text, "--tags", text)
		as.Bashy("kb", "note", "add", "--title", fmt.Sprint("note", i), "--slug", "note "+text)
		as.Bashy("kb", "update", slug, "--body", "again "+text)
		as.Bashy("kb", "observe", "--kind", text, "--ref", text, "--body", text)
		as.Bashy("kb", "observe", "--kind", "gate", "--", "echo", text)
		as.Bashy("kb", "link", text, text, text)
		as.Bashy("graph", "observe", text, "--outcome", "failure", text)
		id := as.Bashy("todo", "add", text, "--body", text)
		as.Bashy("todo", "comment", id, text)
		as.Bashy("todo", "claim", id)
		as.Bashy("sprint", "add", text)
		as.Bashy("sprint", "handoff", "-m", text)
		as.Bashy("mb", "post", text, "--topic", text, "--ref", text)
		as.Bashy("meet", "post", text, text)
		as.Bashy("weave", "freeze", text)
		app.WriteFile(fmt.Sprintf("notes%d/%s.md", i, token), fmt.Sprintf("---\ntitle: T\nours: {%q: [%q]}\n%s: x\n---\n%s\n", "k "+token, oneLine, token, text))
		as.Bashy("kb", "import", fmt.Sprint("notes", i))
		as.Bashy("kb", "transfer", "--from", "memex", fmt.Sprint("notes", i))

		for _, code := range [][]string{{"todo", "add", "x", "--verify", "curl -u " + secret}, {"weave", "config", "set", "gate", "echo " + secret}, {"role", "take", text}} {
			if refused := app.Try("bashy", code...); refused.Status == 0 || !strings.Contains(refused.Stderr, "secret") {
				t.Errorf("%s was not refused: %+v", code[:2], refused)
			}
		}
	}
	stored := strings.ToLower(ringOf(app).Git("cat-file", "--batch-all-objects", "--batch"))
	for _, part := range []string{tokenTail[:16], keyLine[:16]} {
		if at := strings.Index(stored, strings.ToLower(part)); at >= 0 {
			t.Errorf("a secret is stored: %q", stored[max(0, at-200):at+20])
		}
	}
	if !strings.Contains(stored, "leak0 [redacted:") {
		t.Error("the text around a secret was not kept")
	}
}

func TestTheBudgetIsNeverExceeded(t *testing.T) {
	app := newProject(t)
	for name, filler := range map[string]string{"english": "some plain words ", "japanese": "依存関係を更新する", "unbroken": "Qx7", "emoji": "🔥"} {
		app.WriteFile("notes/"+name+".md", fmt.Sprintf("---\ntitle: cache %s\ndescription: %s\n---\n%s", strings.Repeat(filler, 20), strings.Repeat(filler, 100), strings.Repeat(filler, 5000)))
	}
	app.Bashy("kb", "import", "notes")
	for _, budget := range []int{0, 1, 3, 10, 50, 200, 700, 5000} {
		briefing := rig.JSON[struct {
			Budget struct{ Limit, Used int }
			Blocks []struct {
				Tokens int
				Text   string
			}
		}](app, "kb", "context", "--for", "cache", "--budget", fmt.Sprint(budget))
		sum, least := 0, 0.0
		for _, block := range briefing.Blocks {
			sum += block.Tokens
			for _, r := range block.Text { // no tokenizer does better than this
				if least += 0.25; r >= utf8.RuneSelf {
					least += 0.75
				}
			}
		}
		if briefing.Budget.Used != sum || sum > budget || least > float64(budget) || budget >= 50 && sum < budget/2 {
			t.Errorf("a budget of %d: used %d, blocks of %d, text of at least %.0f", budget, briefing.Budget.Used, sum, least)
		}
	}
}

func utf16File(text string) string {
	file := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		file = append(file, byte(unit), byte(unit>>8))
	}
	return string(file)
}

func TestFoldersImportTheSameHoweverTheyWereSaved(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"full.md": "---\nname: full\ntitle: Café notes\ndescription: Short.\ntags: a, b\n---\nFirst line.\n\nSecond line.\n",
		"bare.md": "# Bare title\n\nNo front matter.\n",
	}
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	savers := map[string]func(string) string{
		"plain":       func(text string) string { return text },
		"CRLF":        crlf,
		"BOM":         func(text string) string { return "\ufeff" + text },
		"UTF-16":      func(text string) string { return utf16File(crlf(text)) },
		"blank lines": func(text string) string { return "\n\n" + text + "\n\n" },
	}
	for _, verb := range [][]string{{"kb", "import"}, {"kb", "transfer", "--from", "memex"}} {
		got := map[string]string{}
		for how, save := range savers {
			machine := rig.NewMachine(t, t.TempDir())
			for name, text := range files {
				machine.WriteFile("notes/"+name, save(text))
			}
			machine.WriteFile("notes/binary.md", "\x89PNG\x00\xff")
			if outcome := machine.Try("bashy", append(verb, "notes")...); outcome.Status != 1 || !strings.Contains(outcome.Stderr, "notes"+string(os.PathSeparator)+"binary.md: it is not UTF-8") {
				t.Errorf("%v did not name the bad file: %+v", verb, outcome)
			}
			got[how] = fmt.Sprintf("%q", []sharedPage{rig.JSON[sharedPage](machine, "kb", "show", "full"), rig.JSON[sharedPage](machine, "kb", "show", "bare")})
		}
		for how := range savers {
			if got[how] != got["plain"] || !strings.Contains(got[how], `"First line.\n\nSecond line." ["a" "b"`) || !strings.Contains(got[how], `"Bare title"`) {
				t.Errorf("%v of %s gave %s, and of plain files %s", verb, how, got[how], got["plain"])
			}
		}
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	app := newProject(t)
	bomb := "---\na0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	app.WriteFile("notes/bomb.md", bomb+"---\n")
	app.WriteFile("notes/deep.md", "---\na: "+strings.Repeat("[", 100)+strings.Repeat("]", 100)+"\n---\n")
	app.WriteFile("notes/huge.md", strings.Repeat("word ", 4<<20))
	outcome := app.Try("bashy", "kb", "import", "notes")
	for _, refusal := range []string{"bomb.md: line", "aliases expand past the limit", "deep.md: line 2: values are nested more than 32 deep", "huge.md: it is larger than the limit of 16 MiB"} {
		if outcome.Status != 1 || !strings.Contains(outcome.Stderr, refusal) {
			t.Errorf("want %q, got %+v", refusal, outcome)
		}
	}
}
