// Package source reads shell text a command at a time, as Bash does.
//
// The parser is mvdan.cc/sh/v3/syntax, which is stricter and more eager than
// Bash: it parses arithmetic and ${…} at once, and knows no aliases. So a
// Reader first does the work of Bash's reader. It takes lines only as it needs
// them, expands aliases, finds where each word ends, collects here-documents
// and refuses a misplaced token in Bash's words. It writes an outline of the
// command in which all deferred text is a number, syntax parses the outline,
// and the numbers are then replaced to give an ast.Command.
//
// It imports only ast and quote.
package source
