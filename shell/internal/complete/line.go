package complete

import (
	"slices"
	"strings"
)

// WordBreaks is the value that COMP_WORDBREAKS starts with.
const WordBreaks = " \t\n\"'@><=;|&(:"

// Line is a line being typed, as seen from the cursor.
type Line struct {
	Word  string // what completion replaces: the word up to the cursor, after any open quote
	Quote byte   // the quote that is open at the cursor, or 0

	Command   string   // the simple command around the cursor, for COMP_LINE
	Point     int      // the cursor's offset in it
	Words     []string // for COMP_WORDS
	Current   int      // for COMP_CWORD
	Name      string   // the command's first word
	AtCommand bool     // the word would be run
}

// scan calls visit with the offset of each byte outside quotes until it returns
// false. It returns the offset of a quote that was left open, or -1.
func scan(text string, visit func(i int) bool) (open int) {
	open = -1
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && (open < 0 || text[open] == '"'):
			i++
		case open >= 0:
			if c == text[open] {
				open = -1
			}
		case c == '\'' || c == '"':
			open = i
		case !visit(i):
			return -1
		}
	}
	return open
}

// Analyze looks at a line whose cursor is at the offset point.
func Analyze(text string, point int, breaks string) (l Line) {
	start := 0
	open := scan(text[:point], func(i int) bool {
		if c := text[i]; c == '@' && strings.IndexByte(breaks, c) >= 0 {
			start = i // it stays in the word, to mark a host's name
		} else if strings.IndexByte(breaks, c) >= 0 {
			start = i + 1
		}
		return true
	})
	if open >= 0 {
		start, l.Quote = open+1, text[open]
	}
	l.Word = text[start:point]

	first, end := commandAround(text, point)
	l.Command, l.Point = text[first:end], point-first
	nameEnd := firstWordLen(l.Command)
	l.Name = l.Command[:nameEnd]
	l.AtCommand = l.Point <= nameEnd && !strings.ContainsAny(l.Name, "<>=")
	l.split(breaks)
	return l
}

// commandAround returns the extent of the simple command at point, without the
// reserved words and assignments in front of it.
func commandAround(text string, point int) (first, end int) {
	end = len(text)
	var outer []int // where the commands around open parentheses began
	scan(text, func(i int) bool {
		c := text[i]
		redirects := i > 0 && (c == '&' || c == '|') && (text[i-1] == '>' || text[i-1] == '<')
		switch {
		case redirects || strings.IndexByte(";|&()`\n", c) < 0:
		case i >= point:
			end = i
			return false
		case c == '(':
			outer, first = append(outer, first), i+1
		case c == ')' && len(outer) > 0:
			outer, first = outer[:len(outer)-1], outer[len(outer)-1]
		default:
			first = i + 1
		}
		return true
	})
	leaders := []string{"if", "then", "else", "elif", "while", "until", "do", "{", "!"}
	for {
		first = point - len(strings.TrimLeft(text[first:point], " \t"))
		word := text[first : first+firstWordLen(text[first:end])]
		if first+len(word) >= point || !slices.Contains(leaders, word) && strings.IndexByte(word, '=') <= 0 {
			return first, end
		}
		first += len(word)
	}
}

func firstWordLen(text string) int {
	n := len(text)
	scan(text, func(i int) bool {
		if text[i] == ' ' || text[i] == '\t' {
			n = i
		}
		return n != i
	})
	return n
}

// split cuts the command into words. A run of break characters that are not blanks is a word too.
func (l *Line) split(breaks string) {
	const inWord, blank, delimiter = 0, 1, 2
	kinds := make([]byte, len(l.Command))
	scan(l.Command, func(i int) bool {
		if c := l.Command[i]; c == ' ' || c == '\t' || c == '\n' {
			kinds[i] = blank
		} else if strings.IndexByte(breaks, c) >= 0 {
			kinds[i] = delimiter
		}
		return true
	})
	l.Current = -1
	for start, end := 0, 0; start < len(kinds); start = end {
		for end < len(kinds) && kinds[end] == kinds[start] {
			end++
		}
		if kinds[start] == blank {
			continue
		}
		if l.Current < 0 && l.Point <= end {
			if l.Current = len(l.Words); l.Point < start {
				l.Words = append(l.Words, "")
			}
		}
		l.Words = append(l.Words, l.Command[start:end])
	}
	if l.Current < 0 {
		l.Current, l.Words = len(l.Words), append(l.Words, "")
	}
}

// Previous returns the word before the current one.
func (l *Line) Previous() string {
	if l.Current <= 0 {
		return l.Name
	}
	return l.Words[l.Current-1]
}

// Dequote removes quotes and backslashes from a word that starts inside the given quote, or none.
func Dequote(word string, open byte) string {
	var out []byte
	for i := 0; i < len(word); i++ {
		switch c := word[i]; {
		case c == '\\' && i+1 < len(word) && (open == 0 || open == '"' && strings.IndexByte("$`\"\\", word[i+1]) >= 0):
			i++
			out = append(out, word[i])
		case c == open:
			open = 0
		case open == 0 && (c == '\'' || c == '"'):
			open = c
		default:
			out = append(out, c)
		}
	}
	return string(out)
}
