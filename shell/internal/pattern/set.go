package pattern

import (
	"strings"
	"unicode"
)

// charSet is a bracket expression.
type charSet struct {
	negated bool
	ranges  [][2]rune
	classes []string
}

// parseSet reads the bracket expression at text[open]. It returns nil if the
// bracket never closes, and otherwise the offset of the closing one.
func parseSet(text string, open int, flags Flags) (*charSet, int) {
	set := &charSet{}
	i := open + 1
	if i < len(text) && (text[i] == '!' || text[i] == '^') {
		set.negated = true
		i++
	}
	for first := i; i < len(text); {
		if text[i] == ']' && i > first {
			return set, i
		}
		if name, next := bracketed(text, i, ':'); next > 0 {
			set.classes = append(set.classes, Unescape(name))
			i = next
			continue
		}
		var low, high rune
		low, i = setMember(text, i, flags)
		high = low
		if i+1 < len(text) && text[i] == '-' && text[i+1] != ']' {
			high, i = setMember(text, i+1, flags)
		}
		if low >= 0 {
			set.ranges = append(set.ranges, [2]rune{low, high})
		}
	}
	return nil, 0
}

// bracketed reads a form such as [:alpha:], returning 0 if none is at text[i].
func bracketed(text string, i int, mark byte) (name string, next int) {
	if i+2 >= len(text) || text[i] != '[' || text[i+1] != mark {
		return "", 0
	}
	name, _, closed := strings.Cut(text[i+2:], string([]byte{mark, ']'}))
	if !closed {
		return "", 0
	}
	return name, i + len(name) + 4
}

// setMember reads one character of a set; an unknown collating symbol is -1.
func setMember(text string, i int, flags Flags) (char rune, next int) {
	for _, mark := range []byte{'.', '='} {
		if name, next := bracketed(text, i, mark); next > 0 && name != "" {
			return collatingSymbol(name, flags), next
		}
	}
	if text[i] == '\\' && i+1 < len(text) {
		i++
	}
	char, size := decode(text[i:], flags)
	return char, i + size
}

func collatingSymbol(name string, flags Flags) rune {
	if char, size := decode(name, flags); size == len(name) {
		return char
	}
	const chars = "\t\n --../\\_`~:;,"
	names := []string{"tab", "newline", "space", "hyphen", "hyphen-minus", "period", "full-stop",
		"slash", "backslash", "underscore", "grave-accent", "tilde", "colon", "semicolon", "comma"}
	for i, known := range names {
		if name == known {
			return rune(chars[i])
		}
	}
	return -1
}

func (s *charSet) matches(char rune, flags Flags) bool {
	for _, r := range s.ranges {
		if r[0] <= char && char <= r[1] {
			return !s.negated
		}
		if flags&IgnoreCase != 0 {
			if lower := unicode.ToLower(char); unicode.ToLower(r[0]) <= lower && lower <= unicode.ToLower(r[1]) {
				return !s.negated
			}
		}
	}
	for _, class := range s.classes {
		if inClass(class, char) {
			return !s.negated
		}
	}
	return s.negated
}

func inClass(class string, c rune) bool {
	switch class {
	case "alnum":
		return unicode.IsLetter(c) || unicode.IsDigit(c)
	case "alpha":
		return unicode.IsLetter(c)
	case "ascii":
		return c <= unicode.MaxASCII
	case "blank":
		return c == '\t' || unicode.Is(unicode.Zs, c)
	case "cntrl":
		return c < strayByte && unicode.IsControl(c)
	case "digit":
		return '0' <= c && c <= '9'
	case "graph":
		return unicode.IsGraphic(c) && !unicode.IsSpace(c)
	case "lower":
		return unicode.IsLower(c)
	case "print":
		return unicode.IsGraphic(c)
	case "punct":
		return unicode.IsPunct(c) || unicode.IsSymbol(c)
	case "space":
		return unicode.IsSpace(c)
	case "upper":
		return unicode.IsUpper(c)
	case "word":
		return c == '_' || inClass("alnum", c)
	case "xdigit":
		return unicode.Is(unicode.ASCII_Hex_Digit, c)
	}
	return false
}
