// Package platform holds what the shell and the verbs must agree on where
// Windows differs: how paths are spelled, which files are programs, how a file
// that another process has open is replaced, and how processes are grouped.
// Elsewhere each function is the plain one. It imports nothing of the project.
//
// A path has two spellings. Scripts see the shell's, as in Git Bash: /c/Users
// and /tmp. The system's is C:/Users. Every function here takes either.
package platform
