package quote

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Dialect is one of Bash's slightly different sets of backslash escapes.
type Dialect uint8

// The dialects.
const (
	Dollar   Dialect = iota // $'…'
	Echo                    // echo -e
	Format                  // printf's format
	Argument                // printf %b
)

// Decode replaces the escapes of s. stopped says that \c cut it short.
func (c Charset) Decode(s string, dialect Dialect) (text string, stopped bool) {
	var out []byte
	for {
		before, after, found := strings.Cut(s, `\`)
		if !found && out == nil {
			return s, false
		}
		out = append(out, before...)
		if !found {
			return string(out), false
		}
		if strings.HasPrefix(after, "c") && (dialect == Echo || dialect == Argument) {
			return string(out), true
		}
		out, s = c.AppendEscape(out, after, dialect)
	}
}

// DecodeDollar gives the value of $'s', which ends at the first NUL.
func (c Charset) DecodeDollar(s string) string {
	text, _ := c.Decode(s, Dollar)
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

// AppendEscape decodes the one escape whose backslash came just before s.
func (c Charset) AppendEscape(out []byte, s string, dialect Dialect) (_ []byte, rest string) {
	if s == "" {
		return append(out, '\\'), ""
	}
	if i := strings.IndexByte(`abeEfnrtv\`, s[0]); i >= 0 {
		return append(out, "\a\b\x1b\x1b\f\n\r\t\v\\"[i]), s[1:]
	}
	inWord := dialect == Dollar || dialect == Format
	switch letter := s[0]; {
	case inWord && (letter == '\'' || letter == '"' || letter == '?'):
		return append(out, letter), s[1:]
	case letter == '0' && !inWord:
		value, size := digits(s[1:], 8, 3)
		return append(out, byte(value)), s[1+size:]
	case letter >= '0' && letter <= '7' && dialect != Echo:
		value, size := digits(s, 8, 3)
		return append(out, byte(value)), s[size:]
	case dialect == Dollar && strings.HasPrefix(s, "x{"):
		value, size := digits(s[2:], 16, len(s))
		return append(out, byte(value)), strings.TrimPrefix(s[2+size:], "}")
	case letter == 'x':
		if value, size := digits(s[1:], 16, 2); size > 0 {
			return append(out, byte(value)), s[1+size:]
		}
	case letter == 'u' || letter == 'U':
		limit := 4
		if letter == 'U' {
			limit = 8
		}
		if value, size := digits(s[1:], 16, limit); size > 0 {
			return c.appendCodePoint(out, value), s[1+size:]
		}
	case letter == 'c' && dialect == Dollar && len(s) > 1:
		if s[1] == '?' {
			return append(out, 0x7f), s[2:]
		}
		if strings.HasPrefix(s[1:], `\\`) {
			s = s[1:]
		}
		return append(out, s[1]&0x1f), s[2:]
	}
	return append(out, '\\'), s
}

func digits(s string, base uint32, limit int) (value uint32, size int) {
	for ; size < len(s) && size < limit; size++ {
		digit := strings.IndexByte("0123456789abcdefABCDEF", s[size])
		if digit >= 16 {
			digit -= 6
		}
		if digit < 0 || uint32(digit) >= base {
			break
		}
		value = value*base + uint32(digit)
	}
	return value, size
}

// appendCodePoint also encodes surrogates and values past Unicode, as Bash does.
func (c Charset) appendCodePoint(out []byte, value uint32) []byte {
	switch {
	case value < utf8.RuneSelf:
		return append(out, byte(value))
	case value >= 1<<31:
		return out
	case c == Bytes && value <= 0xffff:
		return fmt.Appendf(out, `\u%04X`, value)
	case c == Bytes:
		return fmt.Appendf(out, `\U%08X`, value)
	}
	trailing := 1
	for value >= 1<<(5*trailing+6) {
		trailing++
	}
	out = append(out, byte(0xff)<<(7-trailing)|byte(value>>(6*trailing)))
	for i := trailing - 1; i >= 0; i-- {
		out = append(out, 0x80|byte(value>>(6*i))&0x3f)
	}
	return out
}
