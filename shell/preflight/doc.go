// Package preflight tells what a script will do before it runs, and why a
// command failed afterwards: check, the dry run and the advisor. Of the project
// it imports only the shell.
package preflight
