package source

import (
	"slices"
	"strings"
)

// ReservedWords lists the reserved words in the order that Bash does.
var ReservedWords = []string{
	"if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until", "do", "done",
	"in", "function", "time", "{", "}", "!", "[[", "]]", "coproc",
}

// IsReserved reports whether word is a reserved word.
func IsReserved(word string) bool { return slices.Contains(ReservedWords, word) }

// NameLen returns the length of the variable name that starts s.
func NameLen(s string) int {
	for i := range len(s) {
		c := s[i]
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(s)
}

// IsName reports whether s can name a variable.
func IsName(s string) bool { return s != "" && NameLen(s) == len(s) }

// AssignmentLen returns the length of the name=, name+= or name[…]= that
// starts word, or 0 if it is no assignment.
func AssignmentLen(word string) int {
	i := NameLen(word)
	if i > 0 && i < len(word) && word[i] == '[' {
		i = BracketEnd(word, i)
	}
	switch {
	case i <= 0:
		return 0
	case strings.HasPrefix(word[i:], "="):
		return i + 1
	case strings.HasPrefix(word[i:], "+="):
		return i + 2
	}
	return 0
}

// IsDeclaration reports whether the arguments of this command are read as assignments.
func IsDeclaration(command string) bool {
	switch command {
	case "declare", "typeset", "local", "export", "readonly", "alias":
		return true
	}
	return false
}

// IsUnaryTest reports whether op is a unary operator of test and [[.
func IsUnaryTest(op string) bool {
	return len(op) == 2 && op[0] == '-' && strings.IndexByte("abcdefghknoprstuvwxzGLNORS", op[1]) >= 0
}

// IsBinaryTest reports whether op is a binary operator of test and [[.
func IsBinaryTest(op string) bool {
	switch op {
	case "=", "==", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef":
		return true
	}
	return false
}
