package history

import (
	"slices"
	"strconv"
	"strings"
)

// Entry is one past command.
type Entry struct {
	Line string
	Time int64 // in Unix seconds
}

// List is a shell's history, oldest first.
type List struct {
	Entries []Entry
	Dropped int // how many have left the front; the first entry's number is one more
	Unsaved int // how many were added since the file was last appended to
	InFile  int // how many entries of the file are known
	// HoldsCurrent says that the last entry is the command now being read or run.
	HoldsCurrent bool

	// What history expansion remembers from one line to the next.
	Search, Found, Old, New string
}

// Clone returns a copy that shares nothing. The copy of nil is an empty list.
func (l *List) Clone() *List {
	if l == nil {
		return &List{}
	}
	clone := *l
	clone.Entries = slices.Clone(l.Entries)
	return &clone
}

// Number returns the history number of the entry at an index.
func (l *List) Number(index int) int { return l.Dropped + index + 1 }

// Index is the inverse of Number.
func (l *List) Index(number int) int { return number - l.Dropped - 1 }

// Has reports whether there is an entry at an index.
func (l *List) Has(index int) bool { return index >= 0 && index < len(l.Entries) }

// Last returns the newest entry, or nil.
func (l *List) Last() *Entry {
	if len(l.Entries) == 0 {
		return nil
	}
	return &l.Entries[len(l.Entries)-1]
}

// Add appends a command of this session.
func (l *List) Add(e Entry) {
	l.Entries = append(l.Entries, e)
	l.Unsaved++
}

// Limit drops the oldest entries beyond size. A negative size is no limit.
func (l *List) Limit(size int) {
	if extra := len(l.Entries) - size; size >= 0 && extra > 0 {
		l.Entries = l.Entries[extra:]
		l.Dropped += extra
	}
}

// Delete removes the entries from index first up to end.
func (l *List) Delete(first, end int) {
	l.HoldsCurrent = l.HoldsCurrent && end < len(l.Entries)
	l.Entries = slices.Delete(l.Entries, first, end)
	l.Unsaved = max(l.Unsaved-(end-first), 0)
}

// DropCurrent removes the running command, for a builtin that takes its place.
func (l *List) DropCurrent() {
	if l.HoldsCurrent && len(l.Entries) > 0 {
		l.Delete(len(l.Entries)-1, len(l.Entries))
	}
}

// Erase removes every entry that is line.
func (l *List) Erase(line string) {
	l.Entries = slices.DeleteFunc(l.Entries, func(e Entry) bool { return e.Line == line })
}

// Find returns the index of the newest entry before end that matches, or -1.
func (l *List) Find(end int, matches func(line string) bool) int {
	for end--; end >= 0 && !matches(l.Entries[end].Line); {
		end--
	}
	return end
}

// Parse reads a history file. Entries without a time stamp get now. With
// multiline set, in a file that starts with a stamp, only stamps end entries.
func Parse(text string, now int64, multiline bool) (entries []Entry) {
	stamp, stamped := now, false
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		seconds, isStamp := parseStamp(line)
		switch {
		case isStamp:
			stamp, stamped = seconds, true
		case multiline && !stamped && len(entries) > 0:
			entries[len(entries)-1].Line += "\n" + line
		case line != "":
			entries = append(entries, Entry{line, stamp})
			multiline = multiline && stamped
			stamp, stamped = now, false
		}
	}
	return entries
}

func parseStamp(line string) (int64, bool) {
	digits, ok := strings.CutPrefix(line, "#")
	seconds, err := strconv.ParseUint(digits, 10, 63)
	return int64(seconds), ok && err == nil
}

// Format returns entries as a history file holds them.
func Format(entries []Entry, stamps bool) (text []byte) {
	for _, e := range entries {
		if stamps {
			text = append(strconv.AppendInt(append(text, '#'), e.Time, 10), '\n')
		}
		text = append(append(text, e.Line...), '\n')
	}
	return text
}

// Tail returns the last n lines of a history file, with their time stamps.
func Tail(text string, n int) string {
	start := len(text)
	for start > 0 {
		previous := strings.LastIndexByte(text[:start-1], '\n') + 1
		if _, isStamp := parseStamp(strings.TrimSpace(text[previous:start])); !isStamp {
			if n--; n < 0 {
				break
			}
		}
		start = previous
	}
	return text[start:]
}
