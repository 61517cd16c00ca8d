package userland

import (
	"github.com/bashy/bashy/shell/internal/userland/cli"
	"github.com/bashy/bashy/shell/internal/userland/files"
)

// localTools exist on this system alone, so All leaves them out.
var localTools = [...]*cli.Tool{&files.Cygpath}
