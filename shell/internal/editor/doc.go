// Package editor edits one line at a time as GNU Readline does, under the same
// names for keys, functions and settings. It makes no system call: the terminal
// and the shell reach it as interfaces. It imports only history.
package editor
