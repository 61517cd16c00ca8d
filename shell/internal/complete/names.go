package complete

import (
	"os"
	"strings"
)

// Entries returns the names in a directory, in its own order, that start with
// prefix by the given test. Completion is silent about what it cannot read.
func Entries(dir, prefix string, hasPrefix func(name, prefix string) bool) (names []string) {
	f, err := os.Open(dir + "/") // with the slash, a named pipe fails instead of waiting
	if err != nil {
		return nil
	}
	defer f.Close()
	all, _ := f.Readdirnames(0)
	if prefix != "" {
		all = append([]string{".", ".."}, all...)
	}
	for _, name := range all {
		if hasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names
}

// records returns the lines of a system table, without comments, as fields.
func records(path string, split func(string) []string) (all [][]string) {
	text, _ := os.ReadFile(path) // a system without the table has no such names
	for line := range strings.Lines(string(text)) {
		if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) != "" {
			all = append(all, split(line))
		}
	}
	return all
}

// Accounts returns the names in a table such as /etc/passwd.
func Accounts(path string) (names []string) {
	for _, fields := range records(path, func(line string) []string { return strings.Split(line, ":") }) {
		names = append(names, fields[0])
	}
	return names
}

// Hosts returns the names in a table such as /etc/hosts.
func Hosts(path string) (names []string) {
	for _, fields := range records(path, strings.Fields) {
		if first := fields[0]; first[0]-'0' <= 9 || strings.Contains(first, ":") {
			fields = fields[1:]
		}
		names = append(names, fields...)
	}
	return names
}

// Services returns the names of network services.
func Services() (names []string) {
	for _, fields := range records("/etc/services", strings.Fields) {
		names = append(names, fields[0])
	}
	return names
}
