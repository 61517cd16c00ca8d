// Package interactive tests the shell as a person or an agent uses it: on a
// pseudo-terminal. The installed Bash confirms what the tests expect.
package interactive
