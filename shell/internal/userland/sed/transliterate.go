package sed

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bashy/bashy/shell/internal/regex"
)

func (p *parser) transliteration(c *command) {
	delimiter := p.next()
	from := p.characters(p.delimited(delimiter, false, "`y' command"))
	to := p.characters(p.delimited(delimiter, false, "`y' command"))
	if len(from) != len(to) {
		p.failf("strings for `y' command are different lengths")
	}
	c.mapping, c.table = map[string]string{}, new([256]byte)
	for b := range c.table {
		c.table[b] = byte(b)
	}
	for i, char := range slices.Backward(from) {
		if c.mapping[char] = to[i]; len(char) > 1 || len(to[i]) > 1 {
			c.table = nil
		} else if c.table != nil {
			c.table[char[0]] = to[i][0]
		}
	}
}

func (p *parser) characters(text string) (characters []string) {
	for text != "" {
		_, width := utf8.DecodeRuneInString(text)
		if p.flags&regex.Bytes != 0 {
			width = 1
		}
		char := text[:width]
		if strings.HasPrefix(text, `\\`) {
			width++
		} else if decoded, length := regex.SedEscape(text[1:]); char == `\` && length > 0 {
			char, width = string([]byte{decoded}), 1+length
		}
		characters, text = append(characters, char), text[width:]
	}
	return characters
}

func (e *editor) transliterate(c *command) {
	if c.table != nil {
		for i, b := range e.pattern {
			e.pattern[i] = c.table[b]
		}
		return
	}
	out := e.scratch[:0]
	for rest := e.pattern; len(rest) > 0; {
		char := rest[:e.charWidth(rest)]
		if mapped, ok := c.mapping[string(char)]; ok {
			out = append(out, mapped...)
		} else {
			out = append(out, char...)
		}
		rest = rest[len(char):]
	}
	e.pattern, e.scratch = out, e.pattern
}
