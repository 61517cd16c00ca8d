package cli

import (
	"cmp"

	"golang.org/x/term"
)

// IsTerminal says whether a stream is a terminal.
func IsTerminal(stream any) bool { return TerminalWidth(stream) >= 0 }

// TerminalWidth gives the columns of a terminal, 0 if it does not know them, and
// -1 for any other stream.
func TerminalWidth(stream any) int {
	columns := -1
	if file := FileOf(stream); file != nil {
		// File.Fd would put the descriptor into blocking mode.
		if conn, err := file.SyscallConn(); err == nil {
			_ = conn.Control(func(fd uintptr) { // a closed file is no terminal
				if term.IsTerminal(int(fd)) {
					columns, _, _ = term.GetSize(int(fd))
				}
			})
		}
	}
	return columns
}

// WantsColor reads an option such as --color=WHEN, where no WHEN is auto.
func (r *Run) WantsColor(option string) bool {
	switch r.Choose("--"+option, cmp.Or(r.Value(option, "never"), "auto"), "always", "yes", "force", "never", "no", "none", "auto", "tty", "if-tty") {
	case "always", "yes", "force":
		return true
	case "auto", "tty", "if-tty":
		return IsTerminal(r.Stdout) && cmp.Or(r.Getenv("TERM"), "dumb") != "dumb"
	}
	return false
}

// Padding leads from one column to another, with tabs where they save a space.
func Padding(from, to int) (padding string) {
	const tab = 8
	for from < to {
		if to/tab > (from+1)/tab {
			padding, from = padding+"\t", from+tab-from%tab
		} else {
			padding, from = padding+" ", from+1
		}
	}
	return padding
}
