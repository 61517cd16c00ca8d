package platform

import (
	"slices"
	"strings"
)

// isReserved goes by Windows 10, where con.md is the console too.
func isReserved(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	switch stem = strings.TrimRight(stem, " "); stem {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return true
	}
	isPort := strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT")
	return isPort && slices.Contains(strings.Split("123456789¹²³", ""), stem[3:])
}

// CanName reports whether the system would give a file exactly that relative path.
func CanName(path string) bool {
	isMisread := func(name string) bool { return isReserved(name) || strings.EqualFold(name, "git~1") } // .git's short name
	return storedNames(path) == path && !strings.Contains(path, `\`) && !slices.ContainsFunc(strings.Split(path, "/"), isMisread)
}

// Unreserved changes a file's name only if the system keeps it for a device.
func Unreserved(name string) string {
	if isReserved(name) {
		return "+" + name
	}
	return name
}
