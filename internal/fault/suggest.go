package fault

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest is the known name that was most likely meant, or "" if none is close.
func Nearest(typed string, known []string) string {
	const longest = 200 // the distance is quadratic, and no name is this long
	if len(typed) > longest {
		return ""
	}
	typed = strings.ToLower(typed)
	allowed := max(2, len(typed)/4)
	if len(typed) <= 4 {
		allowed = 1 // two changes make any short word of another: "show" of "thaw"
	}
	best, bestDistance := "", allowed+1
	for _, name := range known {
		distance := levenshtein.ComputeDistance(typed, strings.ToLower(name))
		if distance == 2 && sortedLetters(typed) == sortedLetters(name) {
			distance = 0 // two letters swapped, the likeliest slip of all
		}
		if len(typed) >= 3 && strings.HasPrefix(name, typed) {
			distance = min(distance, allowed)
		}
		if distance < bestDistance && distance < len(typed) {
			best, bestDistance = name, distance
		}
	}
	return best
}

func sortedLetters(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }

// Suggest replaces the hint with the nearest known name, if one is close.
func (e *Error) Suggest(typed string, known []string) *Error {
	if name := Nearest(typed, known); name != "" {
		return e.Hintf("did you mean %q?", name)
	}
	return e
}
