package userland

import (
	"github.com/bashy/bashy/shell/userland/internal/cli"
)

// tools is in order of name. The linker lays it out, so it costs nothing at start-up.
var tools = [...]*cli.Tool{}
