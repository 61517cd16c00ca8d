package grep

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"
)

// GNU grep's default colours.
const (
	colorMatch     = "01;31"
	colorName      = "35"
	colorNumber    = "32"
	colorSeparator = "36"
)

func (f *fileSearch) paint(color, text string) {
	if f.color {
		text = "\x1b[" + color + "m\x1b[K" + text + "\x1b[m\x1b[K"
	}
	f.Out.Text(text)
}

// print writes a line. mark is ':' if it was selected, and '-' for context.
func (f *fileSearch) print(line heldLine, mark byte) {
	if f.separator != "" && f.printed && (f.lastPrinted == 0 || line.number > f.lastPrinted+1) {
		f.paint(colorSeparator, strings.TrimSuffix(f.separator, "\n"))
		f.Out.Byte('\n')
	}
	f.printed, f.lastPrinted = true, line.number
	hasMatches := (mark == ':') != f.invert
	switch {
	case f.onlyMatching && hasMatches:
		for start, end := range f.matches(line.text) {
			if f.printable(line.text[start:end]) {
				f.printPrefix(line.number, line.offset+int64(start), mark)
				f.paint(colorMatch, string(line.text[start:end]))
				f.Out.Byte(f.terminator)
			}
		}
	case !f.onlyMatching && f.printable(line.text):
		f.printPrefix(line.number, line.offset, mark)
		written := 0
		if f.color && hasMatches {
			for start, end := range f.matches(line.text) {
				f.Out.Bytes(line.text[written:start])
				f.paint(colorMatch, string(line.text[start:end]))
				written = end
			}
		}
		f.Out.Line(line.text[written:], f.terminator)
	}
}

func (f *fileSearch) printable(text []byte) bool {
	if f.checkEncoding && f.binaryFiles != "text" && !utf8.Valid(text) {
		f.hiddenMatch = true
		return false
	}
	return true
}

// matches yields the bounds of each match that is not empty.
func (f *fileSearch) matches(line []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		var bounds [2]int
		for from := 0; from < len(line); from = max(bounds[1], bounds[0]+1) {
			found, err := f.re.Search(line, from, bounds[:])
			f.Check(err)
			if !found || bounds[0] < bounds[1] && !yield(bounds[0], bounds[1]) {
				return
			}
		}
	}
}

func (f *fileSearch) printPrefix(number, offset int64, mark byte) {
	if f.names {
		f.printName(mark)
	}
	if f.numbers {
		f.printNumber(number, mark)
	}
	if f.offsets {
		f.printNumber(offset, mark)
	}
}

func (f *fileSearch) printName(mark byte) {
	switch f.paint(colorName, f.name); {
	case f.nullNames:
		f.Out.Byte(0)
	case mark == '\n' || !f.color:
		f.Out.Byte(mark)
	default:
		f.paint(colorSeparator, string(rune(mark)))
	}
}

func (f *fileSearch) printNumber(n int64, mark byte) {
	if !f.color {
		f.Out.Int(n, 0)
		f.Out.Byte(mark)
		return
	}
	f.paint(colorNumber, strconv.FormatInt(n, 10))
	f.paint(colorSeparator, string(rune(mark)))
}

func (f *fileSearch) summarize() {
	f.found = f.found || f.selected > 0
	switch {
	case f.report == "c" && f.maxCount > 0:
		if f.names {
			f.printName(':')
		}
		f.Out.Int(int64(f.selected), 0)
		f.Out.Byte('\n')
	case f.report == "l" && f.selected > 0, f.report == "L" && f.selected == 0:
		f.printName('\n')
	case f.hiddenMatch && f.binaryFiles == "binary":
		f.Warnf("%s: binary file matches", f.name)
	}
}
