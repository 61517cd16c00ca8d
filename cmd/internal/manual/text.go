package manual

import (
	"slices"
	"strings"

	"github.com/bashy/bashy/cmd/internal/atlas"
	"github.com/bashy/bashy/cmd/internal/frame"
	"github.com/bashy/bashy/cmd/internal/surface"
)

// term is a name and what it means.
type term struct{ name, meaning string }

// format is what the manual needs of Markdown or roff. Prose is plain text.
type format interface {
	section(title string)
	subsection(title string)
	prose(text string)
	code(lines ...string)
	terms(kind string, terms []term)
	names(lead string, names []string)
}

// explained adds the choices that the help does not name itself.
func explained(parameter atlas.Parameter) term {
	unnamed := func(choice string) bool { return !strings.Contains(parameter.Help, choice) }
	if slices.ContainsFunc(parameter.Choices, unnamed) {
		parameter.Help += " One of: " + strings.Join(parameter.Choices, ", ") + "."
	}
	return term{parameter.Spelling, parameter.Explained()}
}

func writeConventions(out format) {
	var flags []term
	for _, flag := range frame.CommonFlags() {
		flags = append(flags, explained(flag))
	}
	out.section("What all verbs share")
	out.terms("Flag", append(flags,
		term{"--no-json", "Print for people, even under BASHY_AGENTIC=1."},
		term{"-h, --help", "Explain the verb."},
	))
	out.prose("A verb that creates something prints its id alone on standard output, and the rest on standard error. " +
		"Any unique start of an id stands for it. Where long text is taken, the value - reads it from standard input.")
	out.prose("A JSON document has the key schema, such as bashy.kb.add.v1, beside the verb's own fields. " +
		"It may have warnings, and after a failure it has error, with a code, a message and a hint. Lists are never null. " +
		"Later releases add flags and fields, and neither remove nor change any.")
	out.section("Exit status")
	out.terms("Status", []term{
		{"0", "Done. A search that finds nothing is done too."},
		{"1", "Failed, or not found. The error's code is failed or not_found."},
		{"2", "Bad usage. The code is usage."},
		{"3", "Something else must happen first. The code is precondition or untrusted."},
		{"4", "A conflict: a lost claim, a duplicate, a merge. The code is conflict."},
	})
	out.prose("A script, and a verb that runs one for you, exits with the script's own status.")
	out.section("Environment")
	out.terms("Variable", []term{
		{"BASHY_AGENT", "Who acts, unless --as says so."},
		{"BASHY_AGENTIC", "At 1, JSON is the default for a verb that is typed, but not for one in a script file."},
		{"BASHY_EPISODE", "The piece of work that notes and observations belong to."},
		{"BASHY_HOME", "Where the pinned source, workspaces, logs and caches are. The default is ~/.bashy."},
		{"BASHY_RINGS_DIR", "Where the host's and the agents' rings are. The default is ~/.config/bashy."},
		{"BASHY_SHAPE", "At off, no hook shapes a verb."},
		{"BASHY_USERLAND", "At off, the shell runs PATH's tools rather than its own; at on, its own also when it is started as bash or sh."},
		{"NO_COLOR", "If it is set, there is no colour."},
	})
}

func writeVerb(out format, verb frame.Verb) {
	command := verb.Describe()
	var parameters []term
	for _, parameter := range slices.DeleteFunc(command.Parameters, frame.IsCommon) {
		parameters = append(parameters, explained(parameter))
	}
	out.code("bashy " + command.Usage)
	out.prose(command.Summary + " " + command.Details)
	out.terms("Takes", parameters)
	out.names("JSON", topFields(verb))
	if verb.Example != verb.Name {
		out.names("Example", []string{command.Example})
	}
}

// topFields leaves what is nested to the pinned surface.
func topFields(verb frame.Verb) (names []string) {
	for _, field := range surface.Fields(verb.Action.Result) {
		if name := field.Path[1:]; !strings.ContainsAny(name, ".[{") {
			if strings.HasPrefix(field.Type, "list") {
				name += "[]"
			}
			names = append(names, name)
		}
	}
	return names
}

// writeVerbs gives a noun that is its own only verb no second heading.
func writeVerbs(out format, noun frame.Noun) {
	verbs := slices.DeleteFunc(noun.Verbs(), func(verb frame.Verb) bool { return verb.Hidden })
	if len(verbs) == 1 && verbs[0].Name == noun.Name {
		writeVerb(out, verbs[0])
		return
	}
	out.prose(noun.Summary)
	for _, verb := range verbs {
		out.subsection("bashy " + verb.Name)
		writeVerb(out, verb)
	}
}
