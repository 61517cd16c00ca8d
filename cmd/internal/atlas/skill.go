package atlas

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// Definition is the command's MCP tool as indented JSON.
func (c Command) Definition() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(c.Tool()) // it holds only text and booleans
	return text.String()
}

// Skill is the command as one SKILL.md: front matter, a guide if it has one,
// what is generated from its declaration, and its tool definition.
func (c Command) Skill(guide string) string {
	const longestDescription = 1024
	description := []rune(c.Summary)
	var page strings.Builder
	fmt.Fprintf(&page, "---\nname: %s\ndescription: %q\nmetadata:\n  command: %q\n  executor: %s\n  may: %q\n---\n",
		strings.TrimSuffix("bashy-"+joinWords(c.Name, "-"), "-"), string(description[:min(len(description), longestDescription)]),
		strings.TrimSpace("bashy "+c.Name), c.Executor, strings.Join(c.Effects, " "))
	if guide != "" {
		page.WriteString(strings.TrimSpace(guide) + "\n\n")
	}
	fmt.Fprintf(&page, "# %s\n\n%s\n\n    bashy %s\n", strings.TrimSpace("bashy "+c.Name), c.Summary, c.Usage)
	if c.Details != "" {
		page.WriteString("\n" + c.Details + "\n")
	}
	if len(c.Parameters) > 0 {
		page.WriteString("\n")
	}
	for _, parameter := range c.Parameters {
		fmt.Fprintf(&page, "- `%s`: %s\n", cmp.Or(parameter.Spelling, parameter.Name), parameter.Explained())
	}
	if c.Example != "" {
		fmt.Fprintf(&page, "\n## Example\n\n```sh\n%s\n```\n", c.Example)
	}
	fmt.Fprintf(&page, "\n## Tool\n\n```json mcp\n%s```\n", c.Definition())
	return page.String()
}
