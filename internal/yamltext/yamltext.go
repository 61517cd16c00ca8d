// Package yamltext reads YAML that people wrote. Its errors name the slips that
// cannot be seen, which the library's do not. It imports nothing else of the project.
package yamltext

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// maxKeys bounds a mapping, each of whose keys the library compares with all the others.
const maxKeys = 1000

// Parse returns the top of a document, or nil if it is empty. Aliases are not expanded.
func Parse(text string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: ") + likelyCause(text, err.Error()))
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	top := document.Content[0]
	if top.Kind == yaml.ScalarNode && top.Value != "" {
		return nil, errors.New(`it has no "key: value" lines` + likelyCause(text, ""))
	}
	return top, nil
}

func likelyCause(text, failure string) string {
	isControl := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	number := 0
	for line := range strings.Lines(text) {
		number++
		_, value, _ := strings.Cut(line, ":")
		var slip string
		switch {
		case strings.ContainsFunc(line, isControl):
			slip = "has a control character"
		case strings.HasPrefix(value, "\u00a0"), strings.HasPrefix(strings.TrimLeft(line, " -"), "\u00a0"):
			slip = "has a no-break space where YAML needs a plain one"
		case strings.HasPrefix(line, "\t"):
			slip = "is indented with a tab, where YAML needs spaces"
		case strings.HasPrefix(line, "```"):
			slip = "is a Markdown fence"
		case strings.Contains(value, ": ") && strings.Contains(failure, fmt.Sprintf("line %d: mapping values", number)):
			slip = "has a value with a colon, which needs quotes"
		default:
			continue
		}
		return fmt.Sprintf(" (line %d %s)", number, slip)
	}
	return ""
}

// Decode fills a value from a node, which may be nil.
func Decode(node *yaml.Node, into any) error {
	if node == nil {
		return nil
	}
	if err := checkWidth(node, map[*yaml.Node]bool{}); err != nil {
		return err
	}
	return node.Decode(into)
}

func checkWidth(node *yaml.Node, anchors map[*yaml.Node]bool) error {
	if node.Alias != nil && !anchors[node.Alias] {
		anchors[node.Alias] = true
		return checkWidth(node.Alias, anchors)
	}
	if node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys {
		return fmt.Errorf("line %d: a mapping is past the limit of %d keys", node.Line, maxKeys)
	}
	for _, child := range node.Content {
		if err := checkWidth(child, anchors); err != nil {
			return err
		}
	}
	return nil
}
