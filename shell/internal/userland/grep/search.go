package grep

import (
	"bytes"

	"github.com/bashy/bashy/shell/internal/userland/cli"
)

// fileSearch is the search of one file.
type fileSearch struct {
	*searcher
	name     string
	selected int
	done     bool

	number, offset int64 // of the last line passed, and of the next
	lastPrinted    int64 // 0 before any
	afterLeft      int
	held           []heldLine // lines that may be wanted as context

	binary      bool
	hiddenMatch bool // a selected line was not printed, because it is binary
}

type heldLine struct {
	text           []byte
	number, offset int64
}

func (f *fileSearch) search(in *cli.Reader) {
	for f.done = f.maxCount == 0; !f.done; {
		lines := in.Lines(f.terminator)
		if lines == nil {
			return
		}
		if f.binaryFiles != "text" && f.terminator != 0 && bytes.IndexByte(lines, 0) >= 0 {
			if f.binary = true; f.binaryFiles == "without-match" {
				f.selected = 0
				return
			}
			// As in GNU grep, NULs end lines in a binary file.
			lines = bytes.ReplaceAll(lines, []byte{0}, []byte{'\n'})
		}
		in.Consume(-len(f.searchLines(lines)))
	}
}

// searchLines gives back what follows the line at which the search was done.
func (f *fileSearch) searchLines(lines []byte) []byte {
	required := f.re.Required()
	canSkip := len(required) > 0 && !f.invert && f.before == 0
	for len(lines) > 0 && !f.done {
		if canSkip && f.afterLeft == 0 {
			if lines = f.skipTo(lines, required); len(lines) == 0 {
				break
			}
		}
		line := lines
		if end := bytes.IndexByte(lines, f.terminator); end >= 0 {
			line, lines = lines[:end], lines[end+1:]
		} else {
			lines = nil
		}
		f.number++
		matched, err := f.re.Match(line)
		if err != nil {
			f.Fatalf("%s: %v", f.name, err)
		}
		if matched != f.invert && f.selected < f.maxCount {
			f.selectLine(line)
		} else if f.afterLeft > 0 || f.before > 0 {
			f.passLine(line)
		}
		f.offset += int64(len(line)) + 1
	}
	return lines
}

// skipTo passes over the lines that lack the text which every match has.
func (f *fileSearch) skipTo(lines, required []byte) []byte {
	start := len(lines)
	if at := bytes.Index(lines, required); at >= 0 {
		start = bytes.LastIndexByte(lines[:at], f.terminator) + 1
	}
	if f.offset += int64(start); start > 0 && (f.numbers || f.separator != "") {
		f.number += int64(bytes.Count(lines[:start], []byte{f.terminator}))
	}
	return lines[start:]
}

func (f *fileSearch) selectLine(line []byte) {
	f.selected++
	switch {
	case f.report == "q":
		f.Exit(0)
	case f.report != "":
		f.done = f.report != "c" || f.selected == f.maxCount
	case f.binary:
		f.hiddenMatch, f.done = true, true
	default:
		for _, held := range f.held {
			f.print(held, '-')
		}
		f.held, f.afterLeft = f.held[:0], f.after
		f.print(heldLine{line, f.number, f.offset}, ':')
		f.done = f.selected == f.maxCount && f.afterLeft == 0
	}
}

func (f *fileSearch) passLine(line []byte) {
	if f.afterLeft > 0 {
		f.afterLeft--
		f.print(heldLine{line, f.number, f.offset}, '-')
		f.done = f.selected == f.maxCount && f.afterLeft == 0
		return
	}
	var space []byte
	if len(f.held) == f.before {
		space, f.held = f.held[0].text[:0], f.held[1:]
	}
	f.held = append(f.held, heldLine{append(space, line...), f.number, f.offset})
}
