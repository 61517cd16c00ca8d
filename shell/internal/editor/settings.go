package editor

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Kind is what a key is bound to.
type Kind uint8

// The kinds of Binding.
const (
	Function Kind = iota // of the editor, by name
	Macro                // keys to take as typed
	Command              // of the shell
)

// Binding is what a key sequence does.
type Binding struct {
	Kind Kind
	Text string
}

// Keymap holds bindings by the bytes of their keys.
type Keymap map[string]Binding

// Keys returns, in order, the key sequences whose bindings are chosen.
func (m Keymap) Keys(chosen func(Binding) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(keys string) bool { return !chosen(m[keys]) })
}

// continues reports whether keys is the start of a longer sequence.
func (m Keymap) continues(keys string) bool {
	for other := range m {
		if len(other) > len(keys) && strings.HasPrefix(other, keys) {
			return true
		}
	}
	return false
}

// Settings is what bind and the inputrc file change. A nil one can be read, and has the defaults.
type Settings struct {
	keymaps map[string]Keymap
	changed map[string]string
}

// Clone returns a copy that shares nothing.
func (s *Settings) Clone() *Settings {
	if s == nil {
		return &Settings{defaultKeymaps(), map[string]string{}}
	}
	clone := &Settings{map[string]Keymap{}, maps.Clone(s.changed)}
	for name, keymap := range s.keymaps {
		clone.keymaps[name] = maps.Clone(keymap)
	}
	return clone
}

// Keymap returns the keymap of a name, or nil, and the keys that the name implies.
func (s *Settings) Keymap(name string) (_ Keymap, prefix string) {
	switch name {
	case "emacs-standard":
		name = emacsMap
	case "emacs-meta":
		name, prefix = emacsMap, "\x1b"
	case "emacs-ctlx":
		name, prefix = emacsMap, "\x18"
	case "vi-move", "vi-command":
		name = viCommandMap
	}
	return s.keymaps[name], prefix
}

// Variable is a setting and its value.
type Variable struct{ Name, Value string }

// variables has all of Readline's, so that inputrc files load and scripts can ask.
var variables = []Variable{
	{"bind-tty-special-chars", "on"}, {"blink-matching-paren", "off"}, {"byte-oriented", "off"},
	{"colored-completion-prefix", "off"}, {"colored-stats", "off"}, {"completion-ignore-case", "off"},
	{"completion-map-case", "off"}, {"convert-meta", "off"}, {"disable-completion", "off"},
	{"echo-control-characters", "on"}, {"enable-active-region", "on"}, {"enable-bracketed-paste", "on"},
	{"enable-keypad", "off"}, {"enable-meta-key", "on"}, {"expand-tilde", "off"}, {"force-meta-prefix", "off"},
	{"history-preserve-point", "off"}, {"horizontal-scroll-mode", "off"}, {"input-meta", "on"},
	{"mark-directories", "on"}, {"mark-modified-lines", "off"}, {"mark-symlinked-directories", "off"},
	{"match-hidden-files", "on"}, {"menu-complete-display-prefix", "off"}, {"meta-flag", "on"},
	{"output-meta", "on"}, {"page-completions", "on"}, {"prefer-visible-bell", "on"},
	{"print-completions-horizontally", "off"}, {"revert-all-at-newline", "off"}, {"search-ignore-case", "off"},
	{"show-all-if-ambiguous", "off"}, {"show-all-if-unmodified", "off"}, {"show-mode-in-prompt", "off"},
	{"skip-completed-text", "off"}, {"visible-stats", "off"},

	{"bell-style", "audible"}, {"comment-begin", "#"}, {"completion-display-width", "-1"},
	{"completion-prefix-display-length", "0"}, {"completion-query-items", "100"}, {"editing-mode", "emacs"},
	{"emacs-mode-string", "@"}, {"history-size", "0"}, {"keymap", "emacs"}, {"keyseq-timeout", "500"},
	{"vi-cmd-mode-string", "(cmd)"}, {"vi-ins-mode-string", "(ins)"},
}

// Variables returns every setting.
func (s *Settings) Variables() (all []Variable) {
	for _, v := range variables {
		all = append(all, Variable{v.Name, s.Value(v.Name)})
	}
	return all
}

// Value returns the value of a setting, or "" if there is none of that name.
func (s *Settings) Value(name string) string {
	if s != nil {
		if value, ok := s.changed[name]; ok {
			return value
		}
	}
	if i := slices.IndexFunc(variables, func(v Variable) bool { return v.Name == name }); i >= 0 {
		return variables[i].Value
	}
	return ""
}

// On reports whether a setting is on.
func (s *Settings) On(name string) bool { return s.Value(name) == "on" }

func (s *Settings) number(name string) int {
	n, _ := strconv.Atoi(s.Value(name))
	return n
}

// Set changes a setting. Like Readline, it passes over names that it does not know.
func (s *Settings) Set(name, value string) {
	name = strings.ToLower(name)
	word, _ := cutWord(strings.ToLower(value))
	switch old := s.Value(name); {
	case old == "on" || old == "off":
		if value = "off"; cmp.Or(word, "on") == "on" || word == "1" {
			value = "on"
		}
	case name == "editing-mode" && word == "vi":
		value, s.changed["keymap"] = word, viInsertMap
	case name == "editing-mode":
		value, s.changed["keymap"] = emacsMap, emacsMap
	case name == "keymap":
		if keymap, _ := s.Keymap(word); keymap == nil {
			return
		}
		value = word
	case strings.HasSuffix(name, "-mode-string"):
		value = ParseKeys(strings.Trim(value, `"`))
	}
	s.changed[name] = value
}
