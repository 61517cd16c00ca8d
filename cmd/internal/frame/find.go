package frame

import (
	"slices"
	"strings"

	"github.com/bashy/bashy/internal/fault"
)

// leadingWords returns the words that may be a verb's name, and where each
// stands. The flags that many verbs share may come between them.
func leadingWords(args []string) (words []string, at []int) {
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		switch {
		case name == "--json", name == "--no-json":
		case name == "--as", name == "--ring":
			if !hasValue {
				i++
			}
		case strings.HasPrefix(name, "-"):
			return words, at
		default:
			words, at = append(words, args[i]), append(at, i)
		}
	}
	return words, at
}

// NameWords is the words of a command line that may be a verb's name.
func NameWords(args []string) []string {
	words, _ := leadingWords(args)
	return words
}

// find picks the verb with the longest name that args start with, and returns
// the other words. If args stop at a group such as "kb", the error says so and
// the Verb has only that name.
func (p *Program) find(args []string) (Verb, []string, error) {
	words, at := leadingWords(args)
	var verbs []Verb
	if len(words) > 0 {
		if noun := p.noun(words[0]); noun != nil {
			verbs = noun.Verbs()
		}
	}
	for n := len(words); n > 0; n-- {
		name := strings.Join(words[:n], " ")
		rest := slices.Clone(args)
		for _, i := range slices.Backward(at[:n]) {
			rest = slices.Delete(rest, i, i+1)
		}
		if i := slices.IndexFunc(verbs, func(v Verb) bool { return v.Name == name }); i >= 0 {
			return verbs[i], rest, nil
		}
		if next := wordsAfter(name, verbs); len(next) > 0 {
			if n == len(words) {
				return Verb{Name: name}, rest, fault.Usage("it needs one of: %s", strings.Join(next, ", ")).Try("%s --help", name)
			}
			unknown := fault.Usage("there is no verb %q", name+" "+words[n]).Try("%s --help", name)
			return Verb{Name: name}, rest, offer(unknown, guessWord(words[n], next))
		}
	}
	unknown := fault.Usage("there is no verb %q", strings.Join(words[:min(len(words), 1)], " ")).Try("--help")
	if len(words) > 0 {
		unknown = offer(unknown, p.guessNoun(words[0]))
	}
	return Verb{}, args, unknown
}

// wordsAfter lists the words that can follow a group's name.
func wordsAfter(group string, verbs []Verb) []string {
	var next []string
	for _, verb := range verbs {
		if rest, ok := strings.CutPrefix(verb.Name, group+" "); ok && !verb.Hidden {
			if word, _, _ := strings.Cut(rest, " "); !slices.Contains(next, word) {
				next = append(next, word)
			}
		}
	}
	return next
}

// NounNames lists the first words of all verbs.
func (p *Program) NounNames() []string {
	names := make([]string, len(p.Nouns))
	for i, noun := range p.Nouns {
		names[i] = noun.Name
	}
	return names
}

// redirectHelp turns "NAME… --help" into the verb "help NAME…". It keeps only
// the flags that say how help is shown.
func (p *Program) redirectHelp(args []string) []string {
	if len(args) > 0 && !hasFlag(args, "--help", "-h") {
		return args
	}
	verb, _, _ := p.find(args)
	name := strings.Fields(verb.Name)
	if words, _ := leadingWords(args); verb.Name == "" {
		name = words[:min(len(words), 1)]
	}
	help := []string{"help"}
	if !hasFlag(args, "--json") {
		help = append(help, "--no-json") // help is for reading, also under BASHY_AGENTIC
	}
	for i, word := range args {
		if word == "--json" || strings.HasPrefix(word, "--format=") {
			help = append(help, word)
		} else if word == "--format" {
			help = append(help, args[i:min(i+2, len(args))]...)
		}
	}
	return append(help, name...)
}

// Verb returns the verb of exactly that name.
func (p *Program) Verb(name string) (Verb, bool) {
	verb, _, err := p.find(strings.Fields(name))
	return verb, err == nil && verb.Name == name
}

// dryRunFlag is the verb dry-run, spelled as an option of the shell.
const dryRunFlag = "--dry-run"

func redirectDryRun(args []string) []string {
	if len(args) > 0 && args[0] == dryRunFlag || len(args) > 1 && args[0] == "--json" && args[1] == dryRunFlag {
		i := slices.Index(args, dryRunFlag)
		return slices.Concat([]string{"dry-run"}, args[:i], args[i+1:])
	}
	return args
}
