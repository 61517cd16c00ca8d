package diff

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/bashy/bashy/shell/internal/tool"
	"github.com/bashy/bashy/shell/internal/userland/cli"
	"github.com/bashy/bashy/shell/internal/userland/clock"
)

// comparison is two files and what differs between them.
type comparison struct {
	*cli.Run
	lines   [2][]string
	edits   []tool.Edit
	ignores func(tool.Edit) bool
}

func (c comparison) matters(edit tool.Edit) bool { return !c.ignores(edit) }

func (c comparison) print(names [2]string) {
	format := c.Last("u", "U", "unified", "c", "C", "context", "y")
	context := c.Int(cmp.Or(c.Value(c.Last("U", "unified", "C", "context"), ""), "3"), 0, "invalid context length")
	if c.Has("u") || c.Has("c") { // GNU takes the most context that any option asks for
		context = max(context, 3)
	}
	switch {
	case format == "y":
		c.printSideBySide()
	case format == "" && !c.Has("p"):
		c.printNormal()
	case strings.HasPrefix(strings.ToLower(format), "u"):
		c.Out.Printf("--- %s\n+++ %s\n", label(c.Run, names, 0, clock.FullISO), label(c.Run, names, 1, clock.FullISO))
		c.printUnified(context)
	default:
		times := clock.FullISO
		if locale := cmp.Or(c.Getenv("LC_ALL"), c.Getenv("LC_TIME"), c.Getenv("LANG"), "C"); locale == "C" || locale == "POSIX" {
			times = "%a %b %e %T %Y"
		}
		c.Out.Printf("*** %s\n--- %s\n", label(c.Run, names, 0, times), label(c.Run, names, 1, times))
		c.printContext(context)
	}
}

func (c comparison) printLines(prefix string, lines []string) {
	for _, line := range lines {
		c.Out.Text(prefix)
		if c.Out.Text(line); !strings.HasSuffix(line, "\n") {
			c.Out.Text("\n\\ No newline at end of file\n")
		}
	}
}

// firstAndLast numbers a range of lines as the normal and context formats do.
func firstAndLast(start, end int) string {
	if end-start <= 1 {
		return strconv.Itoa(end)
	}
	return fmt.Sprintf("%d,%d", start+1, end)
}

func (c comparison) printNormal() {
	for _, edit := range c.edits {
		if c.ignores(edit) {
			continue
		}
		verb, divider := "c", "---\n"
		if edit.Old == edit.OldEnd {
			verb, divider = "a", ""
		} else if edit.New == edit.NewEnd {
			verb, divider = "d", ""
		}
		c.Out.TextLine(firstAndLast(edit.Old, edit.OldEnd)+verb+firstAndLast(edit.New, edit.NewEnd), '\n')
		c.printLines("< ", c.lines[0][edit.Old:edit.OldEnd])
		c.Out.Text(divider)
		c.printLines("> ", c.lines[1][edit.New:edit.NewEnd])
	}
}

// hunks gives each run of edits whose context touches, and the lines that it spans.
func (c comparison) hunks(context int) iter.Seq2[tool.Edit, []tool.Edit] {
	context = min(context, len(c.lines[0]))
	return func(yield func(tool.Edit, []tool.Edit) bool) {
		var count int
		for edits := c.edits; len(edits) > 0; edits = edits[count:] {
			for count = 1; count < len(edits); count++ {
				reach := 2 * context
				if c.ignores(edits[count]) {
					reach = context - 1 // it is shown only if it falls in another's context
				}
				if edits[count].Old-edits[count-1].OldEnd > reach {
					break
				}
			}
			first, last := edits[0], edits[count-1]
			before, after := min(context, first.Old, first.New), min(context, len(c.lines[0])-last.OldEnd, len(c.lines[1])-last.NewEnd)
			span := tool.Edit{Old: first.Old - before, OldEnd: last.OldEnd + after, New: first.New - before, NewEnd: last.NewEnd + after}
			if slices.ContainsFunc(edits[:count], c.matters) && !yield(span, edits[:count]) {
				return
			}
		}
	}
}

// function is, for -p, the last line before a hunk that starts as a C function does.
func (c comparison) function(before int) string {
	const longest = 40
	for i := before - 1; i >= 0 && c.Has("p"); i-- {
		line := c.lines[0][i]
		if first := line[0]; 'a' <= first|0x20 && first|0x20 <= 'z' || first == '_' || first == '$' {
			return " " + strings.TrimRight(line[:min(len(line), longest)], " \t\r\n")
		}
	}
	return ""
}

func (c comparison) printUnified(context int) {
	startAndCount := func(start, end int) string {
		if end-start == 1 {
			return strconv.Itoa(end)
		}
		return fmt.Sprintf("%d,%d", min(start+1, end), end-start)
	}
	for span, edits := range c.hunks(context) {
		c.Out.Printf("@@ -%s +%s @@%s\n", startAndCount(span.Old, span.OldEnd), startAndCount(span.New, span.NewEnd), c.function(span.Old))
		at := span.Old
		for _, edit := range edits {
			c.printLines(" ", c.lines[0][at:edit.Old])
			c.printLines("-", c.lines[0][edit.Old:edit.OldEnd])
			c.printLines("+", c.lines[1][edit.New:edit.NewEnd])
			at = edit.OldEnd
		}
		c.printLines(" ", c.lines[0][at:span.OldEnd])
	}
}

func (c comparison) printContext(context int) {
	for span, edits := range c.hunks(context) {
		c.Out.Printf("***************%s\n*** %s ****\n", c.function(span.Old), firstAndLast(span.Old, span.OldEnd))
		c.printSide(c.lines[0], "- ", span, edits)
		c.Out.Printf("--- %s ----\n", firstAndLast(span.New, span.NewEnd))
		reversed := make([]tool.Edit, len(edits))
		for i, edit := range edits {
			reversed[i] = reverse(edit)
		}
		c.printSide(c.lines[1], "+ ", reverse(span), reversed)
	}
}

func reverse(e tool.Edit) tool.Edit {
	return tool.Edit{Old: e.New, OldEnd: e.NewEnd, New: e.Old, NewEnd: e.OldEnd}
}

// printSide prints the old side of a hunk, unless no line of that side changed.
func (c comparison) printSide(lines []string, onlyHere string, span tool.Edit, edits []tool.Edit) {
	if !slices.ContainsFunc(edits, func(e tool.Edit) bool { return e.Old < e.OldEnd }) {
		return
	}
	at := span.Old
	for _, edit := range edits {
		mark := "! "
		if edit.New == edit.NewEnd {
			mark = onlyHere
		}
		c.printLines("  ", lines[at:edit.Old])
		c.printLines(mark, lines[edit.Old:edit.OldEnd])
		at = edit.OldEnd
	}
	c.printLines("  ", lines[at:span.OldEnd])
}
