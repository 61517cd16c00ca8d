//go:build unix

package preflight

import "golang.org/x/sys/unix"

// isFull is false for a file system such as /proc, which has no size.
func isFull(dir string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail == 0 && unix.Access(dir, unix.W_OK) == nil
}
