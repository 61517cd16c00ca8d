package platform

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Windows hands a program three handles and no signal state. When the shell
// starts this program again, the rest goes in these variables.
const (
	FilesVariable   = "BASHY_DESCRIPTORS" // numbers and handles, such as "3:412 63:420"
	IgnoredVariable = "BASHY_IGNORED"     // a set of signals
	TempVariable    = "BASHY_TMP"         // so that the two agree on /tmp, whatever a script does to TMP
)

// IsHandover recognises those variables, which must go no further.
func IsHandover(name string) bool {
	return name == FilesVariable || name == IgnoredVariable || name == TempVariable
}

// SplitList cuts a list such as PATH, and keeps its empty entries. It takes
// both separators, even mixed, as PATH="C:/tools:$PATH" leaves them.
func SplitList(list string) []string {
	var entries []string
	start := 0
	for i := range len(list) {
		driveColon := i == start+1 && i+1 < len(list) && hasDrive(list[start:])
		if list[i] == ';' || list[i] == ':' && !driveColon {
			entries, start = append(entries, list[start:i]), i+1
		}
	}
	return append(entries, list[start:])
}

// ShellList gives the shell's spelling of a list such as PATH.
func ShellList(list string) string {
	entries := SplitList(strings.ReplaceAll(list, `"`, ""))
	if strings.Contains(list, ";") { // where an empty entry is a slip, and not the working directory
		entries = slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
	}
	for i, entry := range entries {
		entries[i] = ShellPath(entry)
	}
	return strings.Join(entries, ":")
}

// SystemList gives the system's spelling of a list such as PATH.
func SystemList(dir, list string) string {
	entries := SplitList(list)
	for i, entry := range entries {
		entries[i] = filepath.FromSlash(SystemPath(dir, entry))
	}
	return strings.Join(entries, ";")
}

// Argument respells text for a Windows program if it is plainly a path, alone
// or after NAME=, -I or @. Unlike Git Bash it leaves /c, /usr/x and a pattern
// such as /a/b alone: on a drive, the first folder must exist.
func Argument(text string) string {
	i := strings.IndexByte(text, '/')
	if i < 0 {
		return text
	}
	lead, path := text[:i], text[i:]
	isOption := len(lead) == 2 && lead[0] == '-' || strings.HasSuffix(lead, "=") && !strings.ContainsAny(lead, " \t\n")
	if (lead == "" || lead == "@" || isOption) && isPlainlyPath(path) {
		if path == "/dev/null" {
			return lead + os.DevNull
		}
		root, rest := splitRoot("", path) // the rest may be a pattern, or end a docker mount
		return lead + root + rest
	}
	return text
}

func isPlainlyPath(text string) bool {
	switch {
	case text == "/dev/null" || text == "/tmp":
		return true
	case strings.Contains(text, "\n") || strings.Contains(text, ":/"):
		return false
	case strings.HasPrefix(text, "/tmp/"):
		return true
	case len(text) < 4 || !hasShellDrive(text):
		return false
	}
	first, _, _ := strings.Cut(text[3:], "/")
	_, err := os.Lstat(SystemPath("", text[:3]+first))
	return err == nil
}

// Environ gives a script's environment as a program that runs in dir needs it:
// with paths, and lists of them, in the system's spelling.
func Environ(dir string, env []string) []string {
	converted := make([]string, 0, len(env))
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		switch upper := strings.ToUpper(name); {
		case IsHandover(name):
			continue
		case upper != name && slices.ContainsFunc(env, func(other string) bool { return strings.HasPrefix(other, upper+"=") }):
			continue // Windows would take $path for $PATH
		case upper == "PATH" || upper == "TMP" || upper == "TEMP" || isListOfPaths(value):
			value = SystemList(dir, value)
		case upper == "HOME" || upper == "PWD":
			value = SystemPath(dir, value)
		case isPlainlyPath(value):
			value = Argument(value)
		}
		converted = append(converted, name+"="+value)
	}
	return converted
}

func isListOfPaths(value string) bool {
	first, _, more := strings.Cut(value, ":")
	return more && isPlainlyPath(first) &&
		!slices.ContainsFunc(SplitList(value), func(entry string) bool { return entry != "" && entry != "." && !IsAbs(entry) })
}
