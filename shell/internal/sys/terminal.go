package sys

import (
	"os"

	"golang.org/x/term"
)

// TerminalSize returns a terminal's size, or the usual one if it has none.
func TerminalSize(f *os.File) (columns, lines int) {
	columns, lines, err := term.GetSize(int(f.Fd()))
	if err != nil || columns <= 0 || lines <= 0 {
		return 80, 24
	}
	return columns, lines
}
