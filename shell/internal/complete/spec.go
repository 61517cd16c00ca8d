package complete

import (
	"hash/fnv"
	"slices"
	"strings"

	"github.com/bashy/bashy/shell/internal/quote"
)

// The names under which the specifications of -D, -E and -I are kept. Scripts
// use Bash's own, as in "complete -p _EmptycmD_".
const (
	Default = "_DefaultCmD_"
	Empty   = "_EmptycmD_"
	Initial = "_InitialWorD_"
)

// Action is a kind of name that can be completed, with its short option if it has one.
type Action struct {
	Name   string
	Letter byte
}

// Actions lists every action, in the order that they are generated.
var Actions = []Action{
	{"alias", 'a'}, {"arrayvar", 0}, {"binding", 0}, {"builtin", 'b'}, {"disabled", 0}, {"enabled", 0},
	{"export", 'e'}, {"function", 0}, {"helptopic", 0}, {"hostname", 0}, {"job", 'j'}, {"keyword", 'k'},
	{"running", 0}, {"setopt", 0}, {"shopt", 0}, {"signal", 0}, {"stopped", 0}, {"variable", 'v'},
	{"command", 'c'}, {"file", 'f'}, {"user", 'u'}, {"group", 'g'}, {"service", 's'}, {"directory", 'd'},
}

// Options is a set of the options that -o names.
type Options int

// The options, in the order of optionNames.
const (
	BashDefault Options = 1 << iota
	DefaultFiles
	DirNames
	FileNames
	FullQuote
	NoQuote
	NoSort
	NoSpace
	PlusDirs
)

var optionNames = []string{
	"bashdefault", "default", "dirnames", "filenames", "fullquote", "noquote", "nosort", "nospace", "plusdirs",
}

// ParseOption returns the option of a name, or 0.
func ParseOption(name string) Options {
	if i := slices.Index(optionNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// Has reports whether any of the given options is on.
func (o Options) Has(options Options) bool { return o&options != 0 }

// Compopt returns the command that sets exactly these options for name.
func (o Options) Compopt(name string) string {
	text := "compopt "
	for i, option := range optionNames {
		sign := "+o "
		if o.Has(1 << i) {
			sign = "-o "
		}
		text += sign + option + " "
	}
	return text + printedName(name)
}

// Argument is an option of a specification that takes text.
type Argument struct {
	Letter byte
	Text   string
}

// argumentLetters lists those options, in the order that they print.
const argumentLetters = "GWPSXCF"

// Spec says how to complete the arguments of one command.
type Spec struct {
	Name      string
	Actions   []string
	Options   Options
	Arguments []Argument
}

// Argument returns the text of an option, and whether it was given.
func (s *Spec) Argument(letter byte) (string, bool) {
	for _, a := range slices.Backward(s.Arguments) {
		if a.Letter == letter {
			return a.Text, true
		}
	}
	return "", false
}

// String returns the command that defines the specification.
func (s *Spec) String() string {
	words := []string{"complete"}
	for i, option := range optionNames {
		if s.Options.Has(1 << i) {
			words = append(words, "-o", option)
		}
	}
	var short, long []string
	for _, action := range Actions {
		switch {
		case !slices.Contains(s.Actions, action.Name):
		case action.Letter != 0:
			short = append(short, "-"+string(action.Letter))
		default:
			long = append(long, "-A "+action.Name)
		}
	}
	slices.Sort(short)
	words = slices.Concat(words, short, long)
	for _, letter := range []byte(argumentLetters) {
		if text, given := s.Argument(letter); given {
			if letter != 'F' || quote.HasMeta(text) {
				text = quote.Single(text)
			}
			words = append(words, "-"+string(letter), text)
		}
	}
	return strings.Join(append(words, printedName(s.Name)), " ")
}

func printedName(name string) string {
	switch {
	case name == Default || name == Empty || name == Initial:
		return "-" + name[1:2]
	case name == "" || quote.HasMeta(name):
		return quote.Single(name)
	}
	return name
}

// Table is a shell's specifications, oldest first.
type Table []Spec

// Find returns the specification of a name, or nil.
func (t Table) Find(name string) *Spec {
	if i := slices.IndexFunc(t, func(s Spec) bool { return s.Name == name }); i >= 0 {
		return &t[i]
	}
	return nil
}

// Listed returns the specifications in the order of Bash's hash table.
func (t Table) Listed() Table {
	const buckets = 512
	bucket := func(s Spec) int {
		h := fnv.New32()
		h.Write([]byte(s.Name))
		return int(h.Sum32() % buckets)
	}
	listed := slices.Clone(t)
	slices.Reverse(listed)
	slices.SortStableFunc(listed, func(a, b Spec) int { return bucket(a) - bucket(b) })
	return listed
}
