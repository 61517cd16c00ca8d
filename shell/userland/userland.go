// Package userland is bashy's own set of GNU-compatible tools, which the shell
// runs in process. Of the project it imports only the shell's internal packages
// and platform.
package userland

import (
	"strings"

	"github.com/bashy/bashy/shell/internal/tool"
)

// Lookup gives the tool of that name, or nil.
func Lookup(name string) tool.Func {
	for _, declared := range tools {
		if declared.Name == name {
			return declared.Run
		}
	}
	for _, declared := range localTools {
		if declared.Name == name {
			return declared.Run
		}
	}
	return nil
}

// Record describes a tool.
type Record struct {
	Name      string
	Summary   string
	Usage     string
	Options   []Option
	Effects   []string // some of read, write, destroy, spawn and time
	Platforms []string // as GOOS names them
	Example   string   // a command line that works in an empty directory
}

// Option describes one of a tool's options.
type Option struct {
	Synopsis string // such as "-n, --lines=NUM"
	Help     string
}

// All describes every tool, in order of name.
func All() []Record {
	records := make([]Record, len(tools))
	for i, declared := range tools {
		records[i] = Record{
			Name:      declared.Name,
			Summary:   declared.Summary,
			Usage:     strings.TrimSpace(declared.Name + " " + declared.Usage),
			Effects:   strings.Fields(declared.Effects),
			Platforms: []string{"linux", "darwin", "windows"},
			Example:   declared.Example,
		}
		for _, spec := range declared.Specs() {
			records[i].Options = append(records[i].Options, Option{spec.Synopsis(), spec.Help})
		}
	}
	return records
}
