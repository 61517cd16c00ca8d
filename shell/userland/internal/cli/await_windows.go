package cli

import "os"

// awaitInput does not wait on Windows, which cannot poll a pipe; a cancelled
// tool stops after its next read.
func (r *Run) awaitInput(*os.File) {}

func hungUp(*os.File) bool { return false }
