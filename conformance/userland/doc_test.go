// Package userland_test compares bashy's tools, through the real binary and with
// an empty PATH, with the installed GNU tools, and times scripts beside Bash.
package userland_test
