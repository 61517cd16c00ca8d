// Package userland is bashy's own set of GNU-compatible tools, which the shell
// runs in process. Of the project it imports only the shell's internal packages
// and platform.
package userland

import (
	"github.com/bashy/bashy/shell/internal/tool"
	"github.com/bashy/bashy/shell/internal/userland/cli"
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

// All lists the tools that every system has, in order of name.
func All() []*cli.Tool { return tools[:] }
