// Package manual writes the command reference and the man pages from the verbs'
// declarations: one text, in Markdown and in roff. The binary does not link it.
package manual
