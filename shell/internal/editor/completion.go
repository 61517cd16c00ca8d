package editor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// Request asks for the completions of the word before Point.
type Request struct {
	Line   string
	Point  int
	Action string // the one kind of name that is wanted, such as "file"; "" for whatever fits
	// Key was typed. Type says what for, as COMP_TYPE does.
	Key, Type byte
}

// Completions is the answer to a Request.
type Completions struct {
	Word    string // the text before the point that a match replaces
	Matches []Match
	Quote   func(string) string // makes a match, or the start of one, fit for the line
}

// Match is one way to complete a word.
type Match struct {
	Text   string
	Label  string // what a list shows
	Suffix string // follows it once it is chosen
}

// menu is the matches that menu-complete goes through.
type menu struct {
	Completions
	start, chosen int
}

func completionFunctions() functionTable {
	only := func(action string) func(*Editor) { return func(e *Editor) { e.complete(action) } }
	return functionTable{
		"complete":               only(""),
		"complete-command":       only("command"),
		"complete-filename":      only("file"),
		"complete-hostname":      only("hostname"),
		"complete-username":      only("user"),
		"complete-variable":      only("variable"),
		"insert-completions":     (*Editor).insertCompletions,
		"menu-complete":          func(e *Editor) { e.cycle(1) },
		"menu-complete-backward": func(e *Editor) { e.cycle(-1) },
		"possible-completions":   func(e *Editor) { c, _ := e.ask("", '?'); e.list(c.Matches) },
	}
}

// ask returns the completions, and where their word starts.
func (e *Editor) ask(action string, kind byte) (c Completions, start int) {
	e.draw() // a completion function may print
	c = e.Shell.Complete(Request{e.line(), e.offset(), action, e.key(), kind})
	e.settings = e.Shell.Settings()
	return c, max(e.point-len(decode(c.Word)), 0)
}

// complete inserts as much as is certain. Asked again when that was nothing, it lists the matches.
func (e *Editor) complete(action string) {
	if e.settings.On("disable-completion") {
		e.selfInsert()
		return
	}
	kind := byte('\t')
	switch {
	case e.previous == completed:
		kind = '?'
	case e.settings.On("show-all-if-ambiguous"):
		kind = '!'
	case e.settings.On("show-all-if-unmodified"):
		kind = '@'
	}
	c, start := e.ask(action, kind)
	switch len(c.Matches) {
	case 0:
		e.bell()
		return
	case 1:
		e.choose(start, c, c.Matches[0])
		return
	}
	common := c.Quote(e.commonPrefix(c.Matches))
	grows := len(common) >= len(c.Word) && common != c.Word
	if grows {
		e.replace(start, e.point, common)
	} else {
		e.did = completed
	}
	if kind == '?' || kind == '!' || kind == '@' && !grows {
		e.list(c.Matches)
	} else {
		e.bell()
	}
}

// choose inserts a match. Inside a line, it adds no blank and nothing that is already there.
func (e *Editor) choose(start int, c Completions, m Match) {
	suffix := m.Suffix
	if e.point < len(e.text) {
		suffix = strings.TrimSuffix(suffix, " ")
	}
	if suffix != "" && strings.HasPrefix(e.between(e.point, len(e.text)), suffix) {
		e.point += len(suffix)
	}
	e.replace(start, e.point, c.Quote(m.Text)+suffix)
}

func (e *Editor) commonPrefix(matches []Match) string {
	ignoreCase, common := e.settings.On("completion-ignore-case"), decode(matches[0].Text)
	for _, m := range matches[1:] {
		text, n := decode(m.Text), 0
		for n < min(len(text), len(common)) && (text[n] == common[n] || ignoreCase && unicode.ToLower(text[n]) == unicode.ToLower(common[n])) {
			n++
		}
		common = common[:n]
	}
	return encode(common)
}

func (e *Editor) insertCompletions() {
	c, start := e.ask("", '*')
	for _, m := range c.Matches {
		e.replace(start, e.point, c.Quote(m.Text)+" ")
		start = e.point
	}
}

// cycle puts each match in turn in the line, and then the word as it was typed.
func (e *Editor) cycle(step int) {
	m := &e.menu
	if !e.note(cycled) {
		m.Completions, m.start = e.ask("", '%')
		m.chosen = len(m.Matches)
	}
	places := len(m.Matches) + 1
	if m.chosen = (m.chosen + step + places) % places; m.chosen == len(m.Matches) {
		e.replace(m.start, e.point, m.Word)
		e.bell()
	} else {
		e.choose(m.start, m.Completions, m.Matches[m.chosen])
	}
	if len(m.Matches) <= 1 {
		e.did = other
	}
}

// list shows matches below the line. It asks first if they are many.
func (e *Editor) list(matches []Match) {
	if len(matches) == 0 {
		e.bell()
		return
	}
	e.draw()
	e.Terminal.Show(e.screen.newline())
	if many := e.settings.number("completion-query-items"); many > 0 && len(matches) >= many {
		e.Terminal.Show(fmt.Sprintf("Display all %d possibilities? (y or n)", len(matches)))
		key := e.readByte()
		for !e.done && strings.IndexByte("yY nN\x7f\a", key) < 0 {
			key = e.readByte()
		}
		if e.Terminal.Show("\n"); strings.IndexByte("yY ", key) < 0 {
			return
		}
	}
	const usualWidth = 80
	e.Terminal.Show(columns(matches, cmp.Or(e.Terminal.Width(), usualWidth)))
}

func columns(matches []Match, width int) string {
	labels, widest := make([]string, len(matches)), 0
	for i, m := range matches {
		var l layout
		for _, r := range decode(m.Label) { // so that a file's name cannot command the terminal
			labels[i] += l.character(r)
		}
		widest = max(widest, l.column+2)
	}
	perRow := max((width-1)/widest, 1)
	rows := make([]string, (len(labels)+perRow-1)/perRow)
	for column := range slices.Chunk(labels, len(rows)) {
		for i, label := range column {
			rows[i] += runewidth.FillRight(label, widest)
		}
	}
	var out strings.Builder
	for _, row := range rows {
		out.WriteString(strings.TrimRight(row, " ") + "\n")
	}
	return out.String()
}
