package editor

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
)

// position is a place on the screen, counted from the start of the prompt's last line.
type position struct{ row, column int }

// cell is what is written for the prompt or for one character, and where it starts.
type cell struct {
	text string
	at   position
}

// screen remembers what is shown, and returns the least output that changes it.
type screen struct {
	cells  []cell // the prompt, each character, and an empty one for the end; nil if nothing is shown
	cursor int    // an index in cells
	width  int
	above  bool // the prompt's earlier lines are shown
}

// layout places text on rows of a width, which is 0 for rows without end.
type layout struct {
	position
	width int
}

// put advances over text that takes the given columns, and returns what to write for it.
func (l *layout) put(text string, columns int) string {
	if l.width > 0 && l.column+columns > l.width { // a wide character does not straddle two rows
		text, l.position = strings.Repeat(" ", l.width-l.column)+text, position{l.row + 1, 0}
	}
	if l.column += columns; l.width > 0 && l.column >= l.width {
		// Terminals wrap only when the next character comes.
		text, l.position = text+" \r", position{l.row + 1, 0}
	}
	return text
}

func (l *layout) putEach(ascii string) (text string) {
	for _, c := range ascii {
		text += l.put(string(c), 1)
	}
	return text
}

func (l *layout) character(r rune) string {
	const tabStop = 8
	switch {
	case r == '\n' && l.width > 0:
		l.position = position{l.row + 1, 0}
		return "\x1b[K\r\n"
	case r == '\t':
		return l.putEach(strings.Repeat(" ", tabStop-l.column%tabStop))
	case r < ' ' || r == rubout:
		return l.putEach("^" + string(r^0x40))
	case isStray(r) || r >= 0x80 && r < 0xa0:
		return l.putEach(fmt.Sprintf(`\%o`, byte(r)))
	}
	return l.put(string(r), runewidth.RuneWidth(r))
}

func (l *layout) prompt(text string) string {
	var out strings.Builder
	hidden := false
	for _, r := range decode(text) {
		switch shown := encode([]rune{r}); {
		case r == 1 || r == 2:
			hidden = r == 1
		case hidden:
			out.WriteString(shown)
		case r == '\r':
			l.column = 0
			out.WriteString(shown)
		default:
			out.WriteString(l.put(shown, runewidth.RuneWidth(r)))
		}
	}
	return out.String()
}

// Unmarked returns a prompt without the marks around its invisible parts.
func Unmarked(prompt string) string {
	return strings.NewReplacer("\x01", "", "\x02", "").Replace(prompt)
}

func (s *screen) update(prompt string, text []rune, point, width int) string {
	var out strings.Builder
	last := strings.LastIndexByte(prompt, '\n') + 1
	if !s.above {
		out.WriteString(Unmarked(prompt[:last]))
	}
	if s.cells != nil && width != s.width {
		out.WriteString(s.eraseAfterResize(width))
	}
	l := layout{width: width}
	cells := append(make([]cell, 0, len(text)+2), cell{text: l.prompt(prompt[last:])})
	for _, r := range text {
		at := l.position
		cells = append(cells, cell{l.character(r), at})
	}
	cells = append(cells, cell{at: l.position})

	s.width, s.above = width, true
	s.rewrite(&out, cells)
	s.moveTo(&out, point+1)
	return out.String()
}

// rewrite writes cells from the first that differs from what is shown.
func (s *screen) rewrite(out *strings.Builder, cells []cell) {
	same := 0
	for same < min(len(cells), len(s.cells)) && cells[same] == s.cells[same] {
		same++
	}
	if same == len(cells) {
		return
	}
	end, oldEnd := cells[len(cells)-1].at, position{}
	if s.cells != nil {
		// An accent that went away leaves the screen only with its letter.
		for same > 1 && same < len(s.cells)-1 && s.cells[same].at == s.cells[same+1].at {
			same--
		}
		s.moveTo(out, same)
		oldEnd = s.cells[len(s.cells)-1].at
	}
	for _, c := range cells[same:] {
		out.WriteString(c.text)
	}
	switch extra := oldEnd.column - end.column; {
	case oldEnd.row > end.row:
		out.WriteString("\x1b[J")
	case oldEnd.row < end.row || extra <= 0:
	case s.width > 0:
		out.WriteString("\x1b[K")
	default:
		out.WriteString(strings.Repeat(" ", extra) + strings.Repeat("\b", extra))
	}
	s.cells, s.cursor = cells, len(cells)-1
}

func (s *screen) moveTo(out *strings.Builder, index int) {
	from, to := s.cells[s.cursor].at, s.cells[index].at
	switch {
	case from.row == to.row && index <= s.cursor:
		out.WriteString(strings.Repeat("\b", max(from.column-to.column, 0)))
	case index > s.cursor:
		for _, c := range s.cells[s.cursor:index] {
			out.WriteString(c.text)
		}
	default:
		fmt.Fprintf(out, "\r\x1b[%dA", from.row-to.row)
		if to.column > 0 {
			fmt.Fprintf(out, "\x1b[%dC", to.column)
		}
	}
	s.cursor = index
}

// erase takes the prompt's last line and the text off the screen.
func (s *screen) erase() string {
	var out strings.Builder
	s.rewrite(&out, []cell{{}})
	s.cells, s.cursor = nil, 0
	return out.String()
}

// eraseAfterResize assumes that the terminal has wrapped the rows anew, as most do.
func (s *screen) eraseAfterResize(width int) string {
	at := s.cells[s.cursor].at
	s.cells, s.cursor = nil, 0
	return "\r" + strings.Repeat("\x1b[A", (at.row*s.width+at.column)/max(width, 1)) + "\x1b[J"
}

// newline goes below the line, after which everything is to be shown again.
func (s *screen) newline() string {
	var out strings.Builder
	if s.cells != nil {
		s.moveTo(&out, len(s.cells)-1)
	}
	if n := len(s.cells); n > 1 && strings.HasSuffix(s.cells[n-2].text, " \r") {
		out.WriteString("\x1b[A") // the line has just wrapped, and its last row is empty
	}
	*s = screen{}
	return out.String() + "\n"
}
