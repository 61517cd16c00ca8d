//go:build unix

package userland

import "github.com/bashy/bashy/shell/internal/userland/cli"

// localTools exist on this system alone, so All leaves them out.
var localTools [0]*cli.Tool
