package editor

import (
	"cmp"
	"strings"
)

// search is an incremental search of the history.
type search struct {
	*Editor
	wanted    string
	direction int
	failed    bool
}

func (e *Editor) searchIncrementally(direction int) {
	s := search{Editor: e, direction: direction}
	index, point := e.recall.index, e.point
	for {
		e.drawWith(e.promptWith(s.title()), e.text, e.point)
		switch b := e.readBinding(); {
		case e.done:
			return
		case b.Text == "reverse-search-history":
			s.again(-1)
		case b.Text == "forward-search-history":
			s.again(1)
		case b.Text == "abort" && e.keys != "\x1b":
			e.visit(index)
			e.point = point
			return
		case e.keys == "\b" || e.keys == "\x7f":
			runes := decode(s.wanted)
			s.wanted = encode(runes[:max(len(runes)-1, 0)])
			s.find(0)
		case e.keys[0] >= ' ':
			s.wanted += e.keys
			s.find(0)
		default: // any other key ends the search, and does what it always does
			e.searched = cmp.Or(s.wanted, e.searched)
			if e.keys[0] == escape && b == (Binding{}) {
				e.unread(e.keys[1:min(2, len(e.keys))])
			} else {
				e.unread(e.keys)
			}
			return
		}
	}
}

func (s *search) title() string {
	title := "i-search)`" + s.wanted + "': "
	if s.direction < 0 {
		title = "reverse-" + title
	}
	if s.failed {
		title = "failed " + title
	}
	return "(" + title
}

func (s *search) again(direction int) {
	s.direction, s.wanted = direction, cmp.Or(s.wanted, s.searched)
	s.find(1)
}

// find goes to the nearest match that is at least skipped bytes from the cursor.
func (s *search) find(skipped int) {
	current := s.line()
	for i := s.recall.index; i >= 0 && i <= s.newLine(); i += s.direction {
		line := s.lineAt(i)
		from, to := 0, len(line)
		switch {
		case i != s.recall.index && line == current:
			continue
		case i != s.recall.index:
		case s.direction < 0:
			to = max(min(s.offset()-skipped+len(s.wanted), to), 0)
		default:
			from = min(s.offset()+skipped, to)
		}
		if at := s.index(line[from:to]); at >= 0 {
			s.visit(i)
			s.seek(from + at)
			s.failed = false
			return
		}
	}
	s.failed = true
	s.bell()
}

func (s *search) index(line string) int {
	wanted := s.wanted
	if s.settings.On("search-ignore-case") {
		line, wanted = strings.ToLower(line), strings.ToLower(wanted)
	}
	if s.direction < 0 {
		return strings.LastIndex(line, wanted)
	}
	return strings.Index(line, wanted)
}
