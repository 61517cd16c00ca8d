package frame

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// helpPage is what --help shows.
type helpPage struct {
	Text string `json:"text"`
}

func (h *helpPage) Render(s *Screen) { s.Raw(h.Text) }

// help describes a verb, a group of verbs or, for the zero Verb, all of bashy.
func (p *Program) help(call *Call, verb Verb) Result {
	var text strings.Builder
	s := &Screen{out: bufio.NewWriter(&text), colour: call.Screen.colour && !call.JSON}
	switch {
	case verb.Name == "":
		p.helpOnNouns(s)
	case verb.Action.run != nil:
		helpOnVerb(s, verb)
		p.helpOnGroup(s, verb.Name)
	default:
		s.Line("Usage: bashy %s VERB [flags]", verb.Name)
		p.helpOnGroup(s, verb.Name)
	}
	_ = s.Flush() // a strings.Builder takes everything
	return &helpPage{text.String()}
}

func (p *Program) helpOnNouns(s *Screen) {
	s.Text(`Usage: bashy VERB [arguments] [flags]
       bashy [Bash's options] [SCRIPT | -c COMMAND] [arguments]

A git-backed workspace manager and a Bash 5.3 drop-in, for coding agents.`)
	nouns := NewTable()
	for _, noun := range p.Nouns {
		nouns.Row(noun.Name, noun.Summary)
	}
	section(s, "Verbs", nouns)
	s.Paragraph(`Every verb takes --help, --json and --as NAME.
Status: 0 done, 1 failed or not found, 2 bad usage, 3 precondition not met, 4 conflict.`)
}

func (p *Program) helpOnGroup(s *Screen, group string) {
	noun, _, _ := strings.Cut(group, " ")
	verbs := NewTable()
	for _, verb := range p.noun(noun).Verbs() {
		if strings.HasPrefix(verb.Name, group+" ") && !verb.Hidden {
			verbs.Row(verb.Name, verb.Summary)
		}
	}
	section(s, "Verbs", verbs)
}

func helpOnVerb(s *Screen, verb Verb) {
	model, err := verb.Model()
	if err != nil {
		panic(err) // a bad declaration, which the tests of the table catch
	}
	s.Line("Usage: bashy %s", Usage(verb, model))
	s.Paragraph(verb.Summary)
	s.Paragraph(verb.Details)
	arguments, flags := NewTable(), NewTable()
	for _, argument := range model.Positional {
		arguments.Row(placeholder(argument), describe(argument))
	}
	for _, flag := range model.Flags {
		if !flag.Hidden {
			flags.Row(flagUsage(flag), describe(flag.Value))
		}
	}
	section(s, "Arguments", arguments)
	section(s, "Flags", flags)
	s.Line("")
	s.Heading("Example:")
	s.Line("  bashy %s", verb.Example)
}

func section(s *Screen, title string, table *Table) {
	if len(table.rows) > 0 {
		s.Line("")
		s.Heading("%s:", title)
		s.Columns(table)
	}
}

// Usage is a verb's one line of syntax, without the word bashy.
func Usage(verb Verb, model *kong.Node) string {
	words := []string{verb.Name}
	for _, flag := range model.Flags {
		if flag.Required {
			words = append(words, flagUsage(flag))
		}
	}
	words = append(words, "[flags]")
	for _, argument := range model.Positional {
		word := placeholder(argument)
		if argument.Tag.Has("command") {
			word = "-- " + word
		}
		if !argument.Required {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func placeholder(value *kong.Value) string {
	name := cmp.Or(value.Tag.PlaceHolder, strings.ToUpper(value.Name))
	if value.Flag == nil && value.IsCumulative() {
		name += "…"
	}
	return name
}

func flagUsage(flag *kong.Flag) string {
	usage := "--" + flag.Name
	if flag.Short != 0 {
		usage = fmt.Sprintf("-%c, %s", flag.Short, usage)
	}
	if !flag.IsBool() {
		usage += " " + placeholder(flag.Value)
	}
	return usage
}

func describe(value *kong.Value) string {
	if value.Default == "" {
		return value.Help
	}
	return fmt.Sprintf("%s Default: %s.", value.Help, value.Default)
}
