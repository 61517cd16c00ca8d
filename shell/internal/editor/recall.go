package editor

import (
	"cmp"
	"strings"

	"github.com/bashy/bashy/shell/internal/history"
)

// recall is the editor's place in the history.
type recall struct {
	index  int            // of the entry being edited; the new line comes after the last
	edited map[int]buffer // the lines that were left, with their changes
	prefix string         // that history-search-backward looks for
}

func recallFunctions() functionTable {
	const back, forward = -1, 1
	return functionTable{
		"beginning-of-history":                   func(e *Editor) { e.visit(0) },
		"end-of-history":                         func(e *Editor) { e.visit(e.newLine()) },
		"forward-search-history":                 func(e *Editor) { e.searchIncrementally(forward) },
		"history-search-backward":                func(e *Editor) { e.searchStart(back, strings.HasPrefix) },
		"history-search-forward":                 func(e *Editor) { e.searchStart(forward, strings.HasPrefix) },
		"history-substring-search-backward":      func(e *Editor) { e.searchStart(back, strings.Contains) },
		"history-substring-search-forward":       func(e *Editor) { e.searchStart(forward, strings.Contains) },
		"insert-last-argument":                   (*Editor).yankLastArgument,
		"next-history":                           func(e *Editor) { e.visit(e.recall.index + e.count) },
		"non-incremental-forward-search-history": func(e *Editor) { e.askAndSearch(":", forward) },
		"non-incremental-reverse-search-history": func(e *Editor) { e.askAndSearch(":", back) },
		"operate-and-get-next":                   (*Editor).acceptAndContinue,
		"previous-history":                       func(e *Editor) { e.visit(e.recall.index - e.count) },
		"reverse-search-history":                 func(e *Editor) { e.searchIncrementally(back) },
		"yank-last-arg":                          (*Editor).yankLastArgument,
		"yank-nth-arg":                           func(e *Editor) { e.insert(e.argument(1, e.count)) },
	}
}

func (e *Editor) newLine() int { return len(e.Shell.History().Entries) }

func (e *Editor) startRecall() {
	e.recall = recall{index: e.newLine(), edited: map[int]buffer{}}
	if e.nextNumber != 0 {
		e.visit(e.Shell.History().Index(e.nextNumber))
	}
	e.nextNumber = 0
}

// lineAt returns an entry as it stands now.
func (e *Editor) lineAt(index int) string {
	if index == e.recall.index {
		return e.line()
	}
	if b, ok := e.recall.edited[index]; ok {
		return b.line()
	}
	if l := e.Shell.History(); l.Has(index) {
		return l.Entries[index].Line
	}
	return ""
}

// visit makes another entry the line being edited.
func (e *Editor) visit(index int) {
	if index = min(max(index, 0), e.newLine()); index == e.recall.index {
		return
	}
	b, ok := e.recall.edited[index]
	if !ok {
		b.text = decode(e.lineAt(index))
	}
	if b.point = len(b.text); e.keymap == viCommandMap {
		b.point = 0
	}
	e.recall.edited[e.recall.index] = e.buffer
	e.buffer, e.recall.index = b, index
}

func (e *Editor) acceptAndContinue() {
	e.nextNumber = e.Shell.History().Number(e.recall.index + 1)
	e.accept()
}

// visitMatch goes to the nearest entry in a direction that matches and differs from the line.
func (e *Editor) visitMatch(direction int, matches func(line string) bool) bool {
	for i := e.recall.index + direction; i >= 0 && i < e.newLine(); i += direction {
		if line := e.lineAt(i); matches(line) && line != e.line() {
			e.visit(i)
			return true
		}
	}
	e.bell()
	return false
}

// searchStart looks for the text that stood before the cursor when the search began.
func (e *Editor) searchStart(direction int, matches func(line, text string) bool) {
	if !e.note(searchedPrefix) {
		e.recall.prefix = e.between(0, e.point)
	}
	prefix := e.recall.prefix
	if e.visitMatch(direction, func(line string) bool { return matches(line, prefix) }) && prefix != "" && strings.HasPrefix(e.line(), prefix) {
		e.seek(len(prefix))
	}
}

// promptWith returns the prompt with another last line.
func (e *Editor) promptWith(last string) string {
	return e.prompt.Text[:strings.LastIndexByte(e.prompt.Text, '\n')+1] + last
}

func (e *Editor) askAndSearch(mark string, direction int) {
	var text []rune
	for {
		e.drawWith(e.prompt.Text+mark, text, len(text))
		switch key := e.readCharacter(); {
		case key == "\r" || key == "\n":
			e.searched = cmp.Or(encode(text), e.searched)
			e.searchAgain(direction)
			return
		case (key == "\b" || key == "\x7f") && len(text) > 0:
			text = text[:len(text)-1]
		case key < " " || key == "\x7f":
			return
		default:
			text = append(text, decode(key)...)
		}
	}
}

func (e *Editor) searchAgain(direction int) {
	matches := strings.Contains
	text, anchored := strings.CutPrefix(e.searched, "^")
	if anchored {
		matches = strings.HasPrefix
	}
	e.visitMatch(direction, func(line string) bool { return matches(line, text) })
}

// argument returns the nth word of an earlier command; -1 is its last.
func (e *Editor) argument(commandsBack, n int) string {
	words := history.Words(e.lineAt(e.recall.index - commandsBack))
	if n < 0 {
		n += len(words)
	}
	if n < 0 || n >= len(words) {
		return ""
	}
	return words[n]
}

// yankLastArgument goes one command further back each time.
func (e *Editor) yankLastArgument() {
	if !e.note(yankedArgument) {
		e.yanked = e.point
	}
	n := -1
	if e.counted {
		n = e.count
	}
	e.replace(e.yanked, e.point, e.argument(1+e.repeats, n))
}
