package shell

import (
	"strings"

	"github.com/bashy/bashy/shell/internal/userland"
)

// HasTool says whether the userland has a tool of that name.
func HasTool(name string) bool { return userland.Lookup(name) != nil }

// Tool describes a program of the userland, which the shell runs in process.
type Tool struct {
	Name      string
	Summary   string
	Usage     string
	Options   []ToolOption
	Effects   []string // some of read, write, destroy, spawn and time
	Platforms []string // as GOOS names them
	Example   string   // a command line that works in an empty directory
}

// ToolOption describes one of a tool's options.
type ToolOption struct {
	Synopsis string // such as "-n, --lines=NUM"
	Help     string
}

// Tools describes every tool, in order of name.
func Tools() []Tool {
	tools := make([]Tool, len(userland.All()))
	for i, declared := range userland.All() {
		tools[i] = Tool{
			Name:      declared.Name,
			Summary:   declared.Summary,
			Usage:     strings.TrimSpace(declared.Name + " " + declared.Usage),
			Effects:   strings.Fields(declared.Effects),
			Platforms: []string{"linux", "darwin", "windows"},
			Example:   declared.Example,
		}
		for _, spec := range declared.Specs() {
			tools[i].Options = append(tools[i].Options, ToolOption{spec.Synopsis(), spec.Help})
		}
	}
	return tools
}
