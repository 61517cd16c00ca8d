package diff

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bashy/bashy/shell/internal/tool"
	"github.com/bashy/bashy/shell/userland/internal/cli"
)

func printLines(out *cli.Writer, prefix string, lines []string) {
	for _, line := range lines {
		out.Text(prefix)
		if out.Text(line); !strings.HasSuffix(line, "\n") {
			out.Text("\n\\ No newline at end of file\n")
		}
	}
}

func printNormal(out *cli.Writer, lines [2][]string, edits []tool.Edit) {
	span := func(start, end int) string {
		if end-start <= 1 {
			return strconv.Itoa(end)
		}
		return fmt.Sprintf("%d,%d", start+1, end)
	}
	for _, edit := range edits {
		verb, divider := "c", "---\n"
		if edit.Old == edit.OldEnd {
			verb, divider = "a", ""
		} else if edit.New == edit.NewEnd {
			verb, divider = "d", ""
		}
		out.TextLine(span(edit.Old, edit.OldEnd)+verb+span(edit.New, edit.NewEnd), '\n')
		printLines(out, "< ", lines[0][edit.Old:edit.OldEnd])
		out.Text(divider)
		printLines(out, "> ", lines[1][edit.New:edit.NewEnd])
	}
}

func printUnified(out *cli.Writer, lines [2][]string, edits []tool.Edit, context int) {
	span := func(start, end int) string {
		if end-start == 1 {
			return strconv.Itoa(end)
		}
		return fmt.Sprintf("%d,%d", min(start+1, end), end-start)
	}
	for len(edits) > 0 {
		count := 1
		for count < len(edits) && edits[count].Old-edits[count-1].OldEnd <= 2*context {
			count++
		}
		first, last := edits[0], edits[count-1]
		before, after := min(context, first.Old), min(context, len(lines[0])-last.OldEnd)
		at := first.Old - before
		out.Printf("@@ -%s +%s @@\n", span(at, last.OldEnd+after), span(first.New-before, last.NewEnd+after))
		for _, edit := range edits[:count] {
			printLines(out, " ", lines[0][at:edit.Old])
			printLines(out, "-", lines[0][edit.Old:edit.OldEnd])
			printLines(out, "+", lines[1][edit.New:edit.NewEnd])
			at = edit.OldEnd
		}
		printLines(out, " ", lines[0][at:at+after])
		edits = edits[count:]
	}
}
