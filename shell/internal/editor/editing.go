package editor

import (
	"slices"
	"strings"
	"unicode"
)

// killRing is how many pieces of killed text are kept.
const killRing = 10

// reach returns where the count's worth of steps leads.
func (e *Editor) reach(s stride) int {
	if e.count < 0 {
		s = s.reversed()
	}
	at := e.point
	for range min(max(e.count, -e.count), len(e.text)) {
		at = s.forward(&e.buffer, at)
	}
	return at
}

func (e *Editor) selfInsert() {
	key := decode(e.keys)
	key = key[len(key)-1:]
	if e.note(inserted); key[0] == e.prompt.Delimiter {
		e.done = true
		return
	}
	end := e.point
	if e.vi.overwrites {
		end = nextChar(&e.buffer, e.point)
	}
	e.replace(e.point, end, strings.Repeat(encode(key), max(e.count, 0)))
}

func (e *Editor) accept() {
	if e.done = e.prompt.Delimiter == 0; !e.done {
		e.insert("\n")
	}
}

func (e *Editor) editElsewhere() { e.done, e.err = true, ErrEdit }

func (e *Editor) switchMode(mode, keymap string) {
	e.settings.Set("editing-mode", mode)
	e.keymap = keymap
}

func (e *Editor) keep(text string) {
	e.killed = append(e.killed[max(len(e.killed)+1-killRing, 0):], text)
}

// kill removes the text from the cursor to a position. Kills in a row are yanked as one.
func (e *Editor) kill(to int) {
	text, last := e.between(e.point, to), len(e.killed)-1
	switch {
	case text == "":
	case !e.note(killedText) || e.keymap == viCommandMap:
		e.keep(text)
	case to < e.point:
		e.killed[last] = text + e.killed[last]
	default:
		e.killed[last] += text
	}
	e.replace(e.point, to, "")
}

func (e *Editor) yank() {
	if len(e.killed) > 0 {
		e.did, e.yanked = yankedText, e.point
		e.insert(e.killed[len(e.killed)-1])
	}
}

func (e *Editor) yankPop() {
	if e.previous != yankedText {
		e.bell()
		return
	}
	last := len(e.killed) - 1
	e.killed = slices.Concat(e.killed[last:], e.killed[:last])
	e.replace(e.yanked, e.point, "")
	e.yank()
}

// transpose swaps the character or word before the cursor with the one after it, or the last two.
func (e *Editor) transpose(s stride) {
	b := &e.buffer
	second := s.back(b, s.forward(b, e.point))
	first := s.back(b, second)
	firstEnd, secondEnd := s.forward(b, first), s.forward(b, second)
	if first == second || firstEnd > second {
		e.bell()
		return
	}
	e.replace(first, secondEnd, e.between(second, secondEnd)+e.between(firstEnd, second)+e.between(first, firstEnd))
}

func (e *Editor) changeWord(changed func(string) string) {
	end := e.reach(wordStride(isAlphanumeric))
	e.replace(e.point, end, changed(e.between(e.point, end)))
}

func capitalized(text string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		first := !inWord
		if inWord = isAlphanumeric(r); first {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, text)
}

func (e *Editor) deleteSpace() {
	e.replace(e.skipBack(e.point, unicode.IsSpace), e.skipForward(e.point, unicode.IsSpace), "")
}

// expand replaces the line up to end.
func (e *Editor) expand(end int, expanded func(string) string) {
	e.replace(0, end, expanded(e.between(0, end)))
}

// findCharacter moves to the nth occurrence after the cursor, or before it for a negative n.
func (e *Editor) findCharacter(character string, n int) (found bool) {
	step := 1
	if n < 0 {
		step, n = -1, -n
	}
	for at := e.point + step; at >= 0 && at < len(e.text); at += step {
		if e.between(at, at+1) != character {
			continue
		}
		if n--; n <= 0 {
			e.point = at
			return true
		}
	}
	e.bell()
	return false
}
