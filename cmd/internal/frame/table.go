package frame

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// Table is rows under a header. A terminal gets it aligned, with its last
// column cut to fit. A program gets only the rows, with tabs between the cells.
type Table struct {
	header []string
	rows   []tableRow
}

type tableRow struct {
	style Style
	cells []string
}

// NewTable starts a table with the names of its columns.
func NewTable(header ...string) *Table { return &Table{header: header} }

// Len is the number of rows.
func (t *Table) Len() int { return len(t.rows) }

// Row adds a row.
func (t *Table) Row(cells ...string) { t.StyledRow(Plain, cells...) }

// StyledRow adds a row that a terminal shows in the given style.
func (t *Table) StyledRow(style Style, cells ...string) {
	for i, cell := range cells {
		cells[i] = escape(cell, "")
	}
	t.rows = append(t.rows, tableRow{style, cells})
}

// Table prints a table, or says on standard error that it is empty.
func (s *Screen) Table(t *Table, whenEmpty string) {
	switch {
	case len(t.rows) == 0 && whenEmpty != "":
		s.Note("%s", whenEmpty)
	case len(t.rows) > 0 && s.Terminal:
		s.align(append([]tableRow{{Bold, t.header}}, t.rows...), "")
	default:
		for _, row := range t.rows {
			s.Raw(strings.Join(row.cells, "\t") + "\n")
		}
	}
}

// Columns prints a table's rows aligned and indented, wherever they go. It is
// for text that only people read, such as help.
func (s *Screen) Columns(t *Table) {
	width := s.width
	s.width = 0 // nothing is cut
	s.align(t.rows, "  ")
	s.width = width
}

func (s *Screen) align(rows []tableRow, indent string) {
	const gap, narrowest = 2, 20
	var widths []int
	for _, row := range rows {
		for i, cell := range row.cells {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], runewidth.StringWidth(cell))
		}
	}
	for _, row := range rows {
		line, last := indent, len(row.cells)-1
		for i, cell := range row.cells[:last] {
			line += runewidth.FillRight(cell, widths[i]+gap)
		}
		tail := row.cells[last]
		if s.width > 0 {
			tail = runewidth.Truncate(tail, max(s.width-runewidth.StringWidth(line), narrowest), "…")
		}
		s.Raw(s.paint(row.style, strings.TrimRight(line+tail, " ")) + "\n")
	}
}
