package history

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/bashy/bashy/shell/internal/quote"
)

// modified applies the modifiers that follow an event.
func (x *expander) modified(text string) (string, error) {
	quoted := func(s string) string { return s }
	for start := x.at; x.accept(':'); {
		var scope byte
		if c := x.peek(); x.accept('g') || x.accept('a') || x.accept('G') {
			scope = c
		}
		letter := x.peek()
		x.at = min(x.at+1, len(x.line))
		switch letter {
		case 'h', 't', 'r', 'e':
			text = pathPart(text, letter)
		case 'p':
			x.printOnly = true
		case 'q':
			quoted = quote.Single
		case 'x':
			quoted = func(s string) string { return strings.ReplaceAll(quote.Single(s), " ", "' '") }
		case 's', '&':
			if letter == 's' {
				x.readSubstitution()
			}
			var err error
			if text, err = x.list.substitute(text, scope); err != nil {
				return "", fmt.Errorf("%s: %w", x.line[start:x.at], err)
			}
		default:
			return "", fmt.Errorf("%s: unrecognized history modifier", strings.Trim(string(letter), "\x00"))
		}
	}
	return quoted(text), nil
}

func pathPart(text string, letter byte) string {
	slash, dot := strings.LastIndexByte(text, '/'), strings.LastIndexByte(text, '.')
	switch {
	case letter == 'h' && slash >= 0:
		return text[:slash]
	case letter == 't':
		return text[slash+1:]
	case letter == 'r' && dot >= 0:
		return text[:dot]
	case letter == 'e' && dot >= 0:
		return text[dot:]
	}
	return text
}

// readSubstitution takes the /old/new/ of the s modifier.
func (x *expander) readSubstitution() {
	l, delimiter := x.list, x.peek()
	if !x.accept(delimiter) {
		return
	}
	l.Old = cmp.Or(x.delimited(delimiter), l.Old, l.Search)
	l.New = strings.NewReplacer(`\&`, "&", "&", l.Old).Replace(x.delimited(delimiter))
}

func (x *expander) delimited(delimiter byte) string {
	var text []byte
	for x.at < len(x.line) && !x.accept(delimiter) {
		if x.peek() == '\\' && x.at+1 < len(x.line) && x.line[x.at+1] == delimiter {
			x.at++
		}
		text = append(text, x.peek())
		x.at++
	}
	return string(text)
}

// substitute replaces once, everywhere (scope g or a), or once in each word (G).
func (l *List) substitute(text string, scope byte) (string, error) {
	switch {
	case l.Old == "":
		return "", errors.New("no previous substitution")
	case !strings.Contains(text, l.Old):
		return "", errors.New("substitution failed")
	case scope == 0:
		return strings.Replace(text, l.Old, l.New, 1), nil
	case scope != 'G':
		return strings.ReplaceAll(text, l.Old, l.New), nil
	}
	var out strings.Builder
	for _, word := range Words(text) {
		before, after, _ := strings.Cut(text, word)
		out.WriteString(before + strings.Replace(word, l.Old, l.New, 1))
		text = after
	}
	return out.String() + text, nil
}
