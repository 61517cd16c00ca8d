package userland

import (
	"github.com/bashy/bashy/shell/userland/internal/cli"
	"github.com/bashy/bashy/shell/userland/internal/files"
)

// localTools exist on this system alone, so All leaves them out.
var localTools = [...]*cli.Tool{&files.Cygpath}
