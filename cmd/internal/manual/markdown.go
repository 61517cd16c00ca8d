package manual

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/bashy/bashy/cmd/internal/frame"
)

// ReferenceFile is where the command reference is kept, from the root of the project.
const ReferenceFile = "docs/commands.md"

const referenceHeading = `<!-- Written by "go run ./cmd/internal/generate" from the verbs' declarations. -->
# Commands

Every verb, with its flags and its JSON. ` + "`bashy VERB --help` and `man bashy-NOUN`" + ` tell the same.
[The pinned surface](../cmd/internal/surface/surface.txt) has the nested fields and their types.
Any other command line is [the shell's](shell.md).

| Noun | For |
|---|---|
`

// Reference is the content of ReferenceFile.
func Reference(program *frame.Program) string {
	out := &markdown{literal: regexp.MustCompile(literalPattern)}
	out.WriteString(referenceHeading)
	for _, noun := range program.Nouns {
		fmt.Fprintf(out, "| [%s](#%[1]s) | %s |\n", noun.Name, out.cell(noun.Summary))
	}
	writeConventions(out)
	for _, noun := range program.Nouns {
		out.section(noun.Name)
		writeVerbs(out, noun)
	}
	return out.String()
}

// literalPattern finds, after a blank, what prose means to be typed as it is:
// a flag, a variable, or a word with a character that Markdown would read.
const literalPattern = `(^|[ (])(--?[a-zA-Z][\w-]*|[^\s("]*[_*~$<\\\[{][^\s,;]*[^\s,;.:")])`

type markdown struct {
	strings.Builder
	literal *regexp.Regexp
}

func (m *markdown) inline(text string) string {
	return m.literal.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1`$2`")
}

func (m *markdown) cell(text string) string { return strings.ReplaceAll(m.inline(text), "|", `\|`) }

func (m *markdown) section(title string)    { fmt.Fprintf(m, "\n## %s\n", title) }
func (m *markdown) subsection(title string) { fmt.Fprintf(m, "\n### %s\n", title) }
func (m *markdown) prose(text string)       { fmt.Fprintf(m, "\n%s\n", m.inline(text)) }

func (m *markdown) code(lines ...string) {
	fmt.Fprintf(m, "\n```\n%s\n```\n", strings.Join(lines, "\n"))
}

func (m *markdown) terms(kind string, terms []term) {
	if len(terms) > 0 {
		fmt.Fprintf(m, "\n| %s | Meaning |\n|---|---|\n", kind)
	}
	for _, term := range terms {
		fmt.Fprintf(m, "| `%s` | %s |\n", strings.ReplaceAll(term.name, "|", `\|`), m.cell(term.meaning))
	}
}

func (m *markdown) names(lead string, names []string) {
	if len(names) > 0 {
		fmt.Fprintf(m, "\n%s: `%s`\n", lead, strings.Join(names, "`, `"))
	}
}
