package editor

import (
	"slices"
	"strings"
	"unicode"
)

// viState is what vi mode remembers between commands.
type viState struct {
	change     recording // the keys of the command being carried out
	changes    int       // how many changes the line had when it began
	repeatable string    // the keys of the last command that changed the line
	overwrites bool
	findKey    byte // the last of f, F, t and T
	findText   string
	direction  int // of the last search of the history
}

func viFunctions() functionTable {
	insertAt := func(m motion) func(*Editor) {
		return func(e *Editor) { e.point, e.keymap = m(&e.buffer, e.point), viInsertMap }
	}
	byWords := func(step func(b *buffer, at int, class func(rune) int) int) func(*Editor) {
		return func(e *Editor) {
			m := func(b *buffer, at int) int { return step(b, at, e.wordClass()) }
			e.point = e.reach(stride{m, m})
		}
	}
	chars := stride{nextChar, previousChar}
	return functionTable{
		"vi-append-eol":               insertAt(lineEnd),
		"vi-append-mode":              insertAt(nextChar),
		"vi-arg-digit":                (*Editor).digitArgument,
		"vi-change-case":              (*Editor).viChangeCase,
		"vi-change-char":              (*Editor).viChangeChar,
		"vi-change-to":                func(e *Editor) { e.viOperate(func(to int) { e.kill(to); e.keymap = viInsertMap }) },
		"vi-char-search":              (*Editor).viFind,
		"vi-column":                   func(e *Editor) { e.point = min(max(e.count-1, 0), len(e.text)) },
		"vi-delete":                   func(e *Editor) { e.kill(e.reach(chars)) },
		"vi-delete-to":                func(e *Editor) { e.viOperate(e.kill) },
		"vi-edit-and-execute-command": (*Editor).editElsewhere,
		"vi-end-word":                 byWords(viWordEnd),
		"vi-eof-maybe":                (*Editor).accept,
		"vi-fetch-history":            func(e *Editor) { e.visit(e.Shell.History().Index(e.count)) },
		"vi-first-print":              func(e *Editor) { e.point = e.skipForward(0, unicode.IsSpace) },
		"vi-insert-beg":               insertAt(lineStart),
		"vi-insertion-mode":           func(e *Editor) { e.keymap = viInsertMap },
		"vi-match":                    (*Editor).viMatch,
		"vi-movement-mode":            (*Editor).viLeaveInsertion,
		"vi-next-word":                byWords(viNextWord),
		"vi-prev-word":                byWords(viPreviousWord),
		"vi-put":                      (*Editor).viPut,
		"vi-redo":                     func(e *Editor) { e.play(e.vi.repeatable) },
		"vi-replace":                  func(e *Editor) { e.keymap, e.vi.overwrites = viInsertMap, true },
		"vi-rubout":                   func(e *Editor) { e.kill(e.reach(chars.reversed())) },
		"vi-search":                   (*Editor).viSearch,
		"vi-search-again":             (*Editor).viSearchAgain,
		"vi-subst":                    (*Editor).viSubstitute,
		"vi-undo":                     (*Editor).undo,
		"vi-yank-arg":                 func(e *Editor) { insertAt(nextChar)(e); e.insert(" " + e.argument(1, -1)) },
		"vi-yank-to":                  func(e *Editor) { e.viOperate(func(to int) { e.keep(e.between(e.point, to)) }) },
	}
}

// beginChange starts to record a command, in case it proves to be one that "." repeats.
func (e *Editor) beginChange() {
	if e.keymap == viCommandMap {
		e.vi.change, e.vi.changes, e.vi.overwrites = recording{on: true}, len(e.changes), false
	}
}

func (e *Editor) endChange() {
	if e.done {
		e.vi.change.on, e.vi.overwrites = false, false
	}
	if e.keymap != viCommandMap {
		return
	}
	if e.vi.change.on && len(e.changes) > e.vi.changes {
		e.vi.repeatable = string(e.vi.change.keys)
	}
	e.point = min(e.point, previousChar(&e.buffer, len(e.text)))
}

func (e *Editor) viLeaveInsertion() {
	e.point, e.keymap = previousChar(&e.buffer, e.point), viCommandMap
}

func (e *Editor) capital() bool { return unicode.IsUpper(rune(e.key())) }

// wordClass returns what tells words apart: 0 for blanks. For a capital key only blanks do.
func (e *Editor) wordClass() func(rune) int {
	big := e.capital()
	return func(r rune) int {
		switch {
		case unicode.IsSpace(r):
			return 0
		case big || r == '_' || isAlphanumeric(r):
			return 1
		}
		return 2
	}
}

// viRunEnd returns the end of the run of like characters that at is in.
func viRunEnd(b *buffer, at int, class func(rune) int) int {
	return b.skipForward(at, func(r rune) bool { return class(r) == class(b.text[at]) })
}

func viNextWord(b *buffer, at int, class func(rune) int) int {
	return b.skipForward(viRunEnd(b, at, class), unicode.IsSpace)
}

func viWordEnd(b *buffer, at int, class func(rune) int) int {
	return previousChar(b, viRunEnd(b, b.skipForward(nextChar(b, at), unicode.IsSpace), class))
}

func viPreviousWord(b *buffer, at int, class func(rune) int) int {
	at = b.skipBack(at, unicode.IsSpace)
	return b.skipBack(at, func(r rune) bool { return class(r) == class(b.text[at-1]) })
}

// viOperate reads the motion after d, c or y, and applies the operator from the cursor to its end.
func (e *Editor) viOperate(apply func(to int)) {
	operator, from := e.keys, e.point
	if e.capital() {
		apply(len(e.text))
		return
	}
	b := e.readBinding()
	if e.keys == operator {
		e.point = 0
		apply(len(e.text))
		return
	}
	motions := []string{
		"backward-char", "beginning-of-line", "end-of-line", "forward-char", "vi-arg-digit", "vi-char-search",
		"vi-column", "vi-end-word", "vi-first-print", "vi-match", "vi-next-word", "vi-prev-word",
	}
	if e.done || !slices.Contains(motions, b.Text) {
		e.bell()
		return
	}
	e.perform(b)
	if from > len(e.text) || e.point == from && from < len(e.text) && b.Text == "vi-char-search" {
		return
	}
	from, to := min(from, e.point), max(from, e.point)
	switch forward := to == e.point; {
	case forward && strings.IndexByte("eEft;,%", e.key()) >= 0:
		to = nextChar(&e.buffer, to)
	case operator == "c" && strings.IndexByte("wW", e.key()) >= 0:
		to = max(e.skipBack(to, unicode.IsSpace), nextChar(&e.buffer, from))
	}
	e.point = from
	apply(to)
}

func (e *Editor) viFind() {
	key, n := e.key(), e.count
	if key != ';' && key != ',' {
		e.vi.findKey, e.vi.findText = key, e.readCharacter()
	}
	step := 1
	if unicode.IsUpper(rune(e.vi.findKey)) != (key == ',') {
		step = -1
	}
	if e.findCharacter(e.vi.findText, n*step) && unicode.ToLower(rune(e.vi.findKey)) == 't' {
		e.point -= step
	}
}

func (e *Editor) viMatch() {
	const brackets = "()[]{}"
	at := e.skipForward(e.point, func(r rune) bool { return !strings.ContainsRune(brackets, r) })
	if at == len(e.text) {
		return
	}
	kind := strings.IndexRune(brackets, e.text[at])
	for depth, step := 0, 1-2*(kind%2); at >= 0 && at < len(e.text); at += step {
		switch e.text[at] {
		case rune(brackets[kind]):
			depth++
		case rune(brackets[kind^1]):
			if depth--; depth == 0 {
				e.point = at
				return
			}
		}
	}
}

func otherCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}

func (e *Editor) viChangeCase() {
	end := e.reach(stride{nextChar, previousChar})
	e.replace(e.point, end, strings.Map(otherCase, e.between(e.point, end)))
}

func (e *Editor) viChangeChar() {
	end := e.reach(stride{nextChar, previousChar})
	if character := e.readCharacter(); character >= " " && end > e.point {
		e.replace(e.point, end, strings.Repeat(character, end-e.point))
		e.point--
	}
}

func (e *Editor) viSubstitute() {
	end := e.reach(stride{nextChar, previousChar})
	if e.capital() {
		e.point, end = 0, len(e.text)
	}
	e.kill(end)
	e.keymap = viInsertMap
}

func (e *Editor) viPut() {
	if len(e.killed) == 0 {
		return
	}
	if !e.capital() {
		e.point = nextChar(&e.buffer, e.point)
	}
	e.insert(strings.Repeat(e.killed[len(e.killed)-1], max(e.count, 0)))
	e.point = previousChar(&e.buffer, e.point)
}

func (e *Editor) viSearch() {
	if e.vi.direction = -1; e.key() == '?' {
		e.vi.direction = 1
	}
	e.askAndSearch(e.keys, e.vi.direction)
}

func (e *Editor) viSearchAgain() {
	switch {
	case e.vi.direction == 0:
		e.bell()
	case e.capital():
		e.searchAgain(-e.vi.direction)
	default:
		e.searchAgain(e.vi.direction)
	}
}
