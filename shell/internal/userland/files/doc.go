// Package files holds the tools that name, list, make, copy and remove files.
// Every change goes through Call.Files. It builds on cli, clock and inode.
package files
