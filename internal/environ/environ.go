// Package environ is an invocation's environment as a value, so that no verb
// reads the process's own. It imports nothing else of the project.
package environ

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
)

// Env is a list of NAME=value, in which the last of a name counts.
type Env []string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if sets(entry, name) {
			return entry[len(name)+1:]
		}
	}
	return ""
}

// With returns a copy with each NAME=value set.
func (e Env) With(entries ...string) Env {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i], _, _ = strings.Cut(entry, "=")
	}
	return append(e.Without(names...), entries...)
}

// Without returns a copy that lacks the named variables.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(append(Env{}, e...), func(entry string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return sets(entry, name) })
	})
}

// Home is the user's home folder, or "".
func (e Env) Home() string { return cmp.Or(e.Get("HOME"), e.Get("USERPROFILE")) }

func sets(entry, name string) bool {
	if len(entry) <= len(name) || entry[len(name)] != '=' {
		return false
	}
	head := entry[:len(name)]
	return head == name || runtime.GOOS == "windows" && strings.EqualFold(head, name)
}
