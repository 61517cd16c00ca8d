// Package pattern matches Bash's glob patterns, with the extglob groups.
//
// In pattern text a backslash makes the next character literal. Patterns
// without groups match in time proportional to text times pattern and allocate
// nothing; patterns with groups take polynomial time. It imports nothing of
// the project.
package pattern
