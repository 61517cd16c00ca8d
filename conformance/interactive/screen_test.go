//go:build unix

package interactive

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
)

// screen is as much of a terminal as a line editor uses.
type screen struct {
	rows        [100][columns]string
	row, column int
}

var screenTokens = regexp.MustCompile(`(?s)\x1b\[([0-9;?]*)([a-zA-Z@])|.`)

// picture returns what output leaves on a screen, with | at the cursor.
func picture(output string) string {
	var s screen
	for _, token := range screenTokens.FindAllStringSubmatch(output, -1) {
		if n, _ := strconv.Atoi(token[1]); token[2] != "" {
			s.command(token[2], max(n, 1))
		} else {
			s.put(token[0])
		}
	}
	var lines []string
	for i, row := range s.rows {
		if i == s.row {
			row[min(s.column, columns-1)] = "|" + row[min(s.column, columns-1)]
		}
		lines = append(lines, strings.TrimRight(strings.Join(row[:], ""), " "))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func (s *screen) put(character string) {
	switch width := runewidth.StringWidth(character); {
	case character == "\r":
		s.column = 0
	case character == "\n":
		s.row++
	case character == "\b":
		s.column = max(min(s.column, columns-1)-1, 0)
	case width > 0:
		if s.column+width > columns {
			s.row, s.column = s.row+1, 0
		}
		copy(s.rows[s.row][s.column:s.column+width], []string{character, ""})
		s.column += width
	}
}

func (s *screen) command(letter string, n int) {
	switch rest := s.rows[s.row][s.column:]; letter {
	case "A":
		s.row = max(s.row-n, 0)
	case "C":
		s.column = min(s.column+n, columns-1)
	case "P":
		clear(rest[copy(rest, rest[n:]):])
	case "@":
		copy(rest[n:], rest)
	case "J":
		clear(s.rows[s.row+1:])
		clear(rest)
	case "K":
		clear(rest)
	}
}

func TestWrappedLines(t *testing.T) {
	withEachShell(t, func(t *testing.T, shell string) {
		term := open(t, shell, "bash")
		term.run(`PS1='\[\e[1m\]$ \[\e[0m\]'`)
		xs := strings.Repeat("x", 37)
		for _, step := range []struct{ keys, want string }{
			{xs + "y", "$ " + xs + "y\n|"},
			{"\x7f", "$ " + xs + "|"},
			{"日本語", "$ " + xs + "\n日本語|"},
			{"\x01", "$ |" + xs + "\n日本語"},
			{"\x04", "$ |" + xs[1:] + "日\n本語"},
			{"\x05\x02", "$ " + xs[1:] + "日\n本|語"},
			{"\x15", "$ |語"},
		} {
			term.send(step.keys)
			term.await(step.want, func() bool { return strings.HasSuffix(picture(term.raw), "\n"+step.want) })
		}
	})
}
