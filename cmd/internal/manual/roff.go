package manual

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/bashy/bashy/cmd/internal/frame"
)

// ManPages is bashy.1 and a page for each noun, by the name of its file.
func ManPages(program *frame.Program) map[string]string {
	pages := map[string]string{"bashy.1": mainPage(program)}
	for _, noun := range program.Nouns {
		out := newPage("bashy-"+noun.Name, noun.Summary)
		out.section("Description")
		writeVerbs(out, noun)
		out.section("See also")
		out.prose("bashy(1) tells of the flags, exit statuses and variables that all verbs share.")
		pages["bashy-"+noun.Name+".1"] = out.String()
	}
	return pages
}

func mainPage(program *frame.Program) string {
	out := newPage("bashy", "A git-backed workspace manager and a Bash 5.3 drop-in.")
	out.section("Synopsis")
	out.code("bashy VERB [arguments] [flags]", "bashy [Bash's options] [SCRIPT | -c COMMAND] [arguments]")
	out.section("Description")
	out.prose("bashy keeps the knowledge, todos and mail of coding agents in git repositories called rings, " +
		"gives each issue a worktree, and lands the work that passes your checks.")
	out.prose("A first argument that names a verb is that verb. Any other command line means what it means to Bash. " +
		"Started as bash or sh, it is only Bash.")
	var nouns []term
	for _, noun := range program.Nouns {
		nouns = append(nouns, term{"bashy-" + noun.Name + "(1)", noun.Summary})
	}
	out.section("Verbs")
	out.terms("", nouns)
	writeConventions(out)
	out.section("See also")
	out.prose("bash(1), git(1), and the manual in share/bashy/docs, beside the folder that holds the binary.")
	return out.String()
}

type roff struct{ strings.Builder }

// newPage turns off hyphenation and justifying, which would garble flags.
func newPage(name, summary string) *roff {
	out := &roff{}
	fmt.Fprintf(out, ".TH %s 1 \"\" bashy \"bashy manual\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n",
		escape(strings.ToUpper(name)), escape(name), escape(strings.ToLower(summary[:1])+strings.TrimSuffix(summary[1:], ".")))
	return out
}

// escape makes one line of text that can be copied from the page into a shell.
func escape(text string) string {
	plain := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "~", `\(ti`, "^", `\(ha`, "…", "...")
	var out strings.Builder
	if strings.HasPrefix(text, ".") {
		out.WriteString(`\&`)
	}
	for _, r := range plain.Replace(strings.Join(strings.Fields(text), " ")) {
		if r > unicode.MaxASCII {
			fmt.Fprintf(&out, `\[u%04X]`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (r *roff) section(title string)    { fmt.Fprintf(r, ".SH %s\n", escape(strings.ToUpper(title))) }
func (r *roff) subsection(title string) { fmt.Fprintf(r, ".SS %s\n", escape(title)) }
func (r *roff) prose(text string)       { fmt.Fprintf(r, ".PP\n%s\n", escape(text)) }

func (r *roff) code(lines ...string) {
	for _, line := range lines {
		fmt.Fprintf(r, ".PP\n\\fB%s\\fR\n", escape(line))
	}
}

func (r *roff) terms(_ string, terms []term) {
	for _, term := range terms {
		fmt.Fprintf(r, ".TP\n\\fB%s\\fR\n%s\n", escape(term.name), escape(term.meaning))
	}
}

func (r *roff) names(lead string, names []string) {
	if len(names) > 0 {
		r.prose(lead + ": " + strings.Join(names, ", "))
	}
}
