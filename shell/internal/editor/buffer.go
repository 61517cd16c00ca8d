package editor

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// strayBytes is where bytes that are not UTF-8 stand among the runes: no text has surrogates.
const strayBytes = 0xdc00

func isStray(r rune) bool { return r >= strayBytes && r <= strayBytes+0xff }

func decode(text string) (runes []rune) {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			r = strayBytes + rune(text[0])
		}
		runes, text = append(runes, r), text[size:]
	}
	return runes
}

func encode(runes []rune) string {
	text := make([]byte, 0, len(runes))
	for _, r := range runes {
		if isStray(r) {
			text = append(text, byte(r-strayBytes))
		} else {
			text = utf8.AppendRune(text, r)
		}
	}
	return string(text)
}

// buffer is a line, a cursor in it, and how to undo its changes.
type buffer struct {
	text        []rune
	point, mark int
	changes     []change
	group       int // the changes of one group are undone together
}

type change struct {
	group, at, added int
	removed          []rune
}

func (b *buffer) line() string { return encode(b.text) }

// offset returns the cursor's offset in line.
func (b *buffer) offset() int { return len(encode(b.text[:b.point])) }

// seek is the inverse of offset. It stops at the start of the character that an offset is in.
func (b *buffer) seek(offset int) {
	for b.point = 0; b.point < len(b.text); b.point++ {
		if offset -= len(b.between(b.point, b.point+1)); offset < 0 {
			return
		}
	}
}

// replace puts text between two positions, and the cursor after it.
func (b *buffer) replace(from, to int, text string) {
	from, to = min(from, to), max(from, to)
	runes := decode(text)
	if b.point = from + len(runes); slices.Equal(runes, b.text[from:to]) {
		return
	}
	b.changes = append(b.changes, change{b.group, from, len(runes), slices.Clone(b.text[from:to])})
	b.text = slices.Replace(b.text, from, to, runes...)
}

func (b *buffer) insert(text string) { b.replace(b.point, b.point, text) }

func (b *buffer) setLine(text string) { b.replace(0, len(b.text), text) }

func (b *buffer) between(from, to int) string { return encode(b.text[min(from, to):max(from, to)]) }

func (b *buffer) marked() int { return min(b.mark, len(b.text)) }

func (b *buffer) undo() {
	for i := len(b.changes) - 1; i >= 0; i-- {
		c := b.changes[i]
		b.text = slices.Replace(b.text, c.at, c.at+c.added, c.removed...)
		b.point, b.changes = c.at+len(c.removed), b.changes[:i]
		if i > 0 && b.changes[i-1].group != c.group {
			return
		}
	}
}

func (b *buffer) revert() {
	for len(b.changes) > 0 {
		b.undo()
	}
}

// A motion returns the position that one step from at leads to.
type motion func(b *buffer, at int) int

func (b *buffer) skipForward(at int, over func(rune) bool) int {
	for at < len(b.text) && over(b.text[at]) {
		at++
	}
	return at
}

func (b *buffer) skipBack(at int, over func(rune) bool) int {
	for at > 0 && over(b.text[at-1]) {
		at--
	}
	return at
}

// A character includes the accents that follow it.
func nextChar(b *buffer, at int) int { return b.skipForward(min(at+1, len(b.text)), unicode.IsMark) }

func previousChar(b *buffer, at int) int { return max(b.skipBack(at, unicode.IsMark)-1, 0) }

func lineEnd(b *buffer, _ int) int { return len(b.text) }

func lineStart(*buffer, int) int { return 0 }

// stride is a motion and its opposite, which a negative count chooses.
type stride struct{ forward, back motion }

func (s stride) reversed() stride { return stride{s.back, s.forward} }

// wordStride goes to the ends and starts of the runs of characters that are inWord.
func wordStride(inWord func(rune) bool) stride {
	between := func(r rune) bool { return !inWord(r) }
	return stride{
		func(b *buffer, at int) int { return b.skipForward(b.skipForward(at, between), inWord) },
		func(b *buffer, at int) int { return b.skipBack(b.skipBack(at, between), inWord) },
	}
}

func isAlphanumeric(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

func isVisible(r rune) bool { return !unicode.IsSpace(r) }
