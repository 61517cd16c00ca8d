// Package bash tests the shell from outside: against recorded results, against
// the installed Bash on generated input, and as agent harnesses call it.
package bash
