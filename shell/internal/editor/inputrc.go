package editor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxIncludes bounds how deeply inputrc files may include each other.
const maxIncludes = 16

// Inputrc reads the lines of an inputrc file into Settings.
type Inputrc struct {
	Settings *Settings
	Term     string
	ReadFile func(name string) (string, error)

	conditions []bool // of the open $if lines
	depth      int
}

// Load reads a file. As in Readline, a line that makes no sense does not stop the rest.
func (r *Inputrc) Load(name string) error {
	text, err := r.ReadFile(name)
	if err != nil || r.depth >= maxIncludes {
		return err
	}
	r.depth++
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		_ = r.Line(line)
	}
	r.depth--
	return nil
}

// Line reads one line: a binding, a setting or a directive.
func (r *Inputrc) Line(line string) error {
	line = strings.TrimSpace(line)
	switch word, rest := cutWord(line); {
	case line == "" || line[0] == '#':
	case line[0] == '$':
		r.directive(strings.ToLower(word), rest)
	case slices.Contains(r.conditions, false):
	case strings.EqualFold(word, "set"):
		r.Settings.Set(cutWord(rest))
	default:
		return r.bind(line)
	}
	return nil
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexAny(text+" ", " \t")
	return text[:end], strings.TrimSpace(text[end:])
}

func (r *Inputrc) directive(word, rest string) {
	switch last := len(r.conditions) - 1; {
	case word == "$if":
		r.conditions = append(r.conditions, r.holds(rest))
	case word == "$else" && last >= 0:
		r.conditions[last] = !r.conditions[last]
	case word == "$endif" && last >= 0:
		r.conditions = r.conditions[:last]
	case word == "$include" && !slices.Contains(r.conditions, false):
		_ = r.Load(rest) // a missing one is common, and harmless
	}
}

func (r *Inputrc) holds(test string) bool {
	end := strings.IndexAny(test+" ", " \t=!<>")
	value := strings.TrimLeft(test[end:], " \t=!<>")
	operator := strings.TrimSpace(test[end : len(test)-len(value)])
	switch name := strings.ToLower(test[:end]); name {
	case "bash":
		return true
	case "mode":
		return r.Settings.Value("editing-mode") == value
	case "term":
		return r.Term == value || strings.HasPrefix(r.Term, value+"-")
	case "version":
		relation := []string{"<", "=", ">"}[1+strings.Compare("8.3", value)]
		return operator == "!=" && relation != "=" || operator != "!=" && strings.Contains(operator, relation)
	default:
		return operator != "" && strings.EqualFold(r.Settings.Value(name), value) != (operator == "!=")
	}
}

// cutQuoted returns what stands between the quote that starts text and its match.
func cutQuoted(text string) (inside, rest string, ok bool) {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return text[1:i], text[i+1:], true
		}
	}
	return "", "", false
}

func isQuoted(text string) bool { return strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") }

func (r *Inputrc) bind(line string) error {
	var keys, rest string
	if line[0] == '"' {
		inside, after, ok := cutQuoted(line)
		if !ok {
			return fmt.Errorf("%s: no closing `\"' in key binding", line)
		}
		keys, rest = ParseKeys(inside), after
	} else if end := strings.IndexAny(line, ": \t"); end > 0 {
		keys, rest = parseKeyName(line[:end]), line[end:]
	} else {
		return fmt.Errorf("%s: no key sequence terminator", line)
	}
	rest = strings.TrimLeft(rest, ": \t")
	name, _ := cutWord(rest)
	b := Binding{Function, strings.ToLower(name)}
	if isQuoted(rest) {
		inside, _, ok := cutQuoted(rest)
		if !ok {
			return fmt.Errorf("%s: missing closing quote for macro", line)
		}
		b = Binding{Macro, ParseKeys(inside)}
	}
	r.Settings.Bind(keys, b)
	return nil
}

// Bind binds keys in the current keymap. The zero Binding unbinds them.
func (s *Settings) Bind(keys string, b Binding) {
	keymap, prefix := s.Keymap(s.Value("keymap"))
	if b == (Binding{}) {
		delete(keymap, prefix+keys)
	} else if keys != "" {
		keymap[prefix+keys] = b
	}
}

// BindCommand reads the argument of bind -x: quoted keys, then a command of the shell.
func (s *Settings) BindCommand(line string) error {
	line = strings.TrimSpace(line)
	keys, rest, ok := cutQuoted(line)
	switch {
	case !strings.HasPrefix(line, `"`):
		return errors.New("first non-whitespace character is not `\"'")
	case !ok:
		return errors.New("no closing `\"'")
	case strings.IndexAny(rest, ": \t") != 0:
		return errors.New("missing separator")
	}
	command := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(rest), ":"))
	if inside, _, ok := cutQuoted(command); ok && isQuoted(command) {
		command = inside
	}
	s.Bind(ParseKeys(keys), Binding{Command, command})
	return nil
}
