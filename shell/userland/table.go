package userland

import (
	"github.com/bashy/bashy/shell/userland/internal/cli"
	"github.com/bashy/bashy/shell/userland/internal/grep"
	"github.com/bashy/bashy/shell/userland/internal/sed"
	"github.com/bashy/bashy/shell/userland/internal/sorting"
	"github.com/bashy/bashy/shell/userland/internal/text"
)

// tools is in order of name. The linker lays it out, so it costs nothing at start-up.
var tools = [...]*cli.Tool{
	&text.B3sum,
	&text.Base64,
	&text.Cat,
	&text.Comm,
	&text.Cut,
	&grep.Egrep,
	&text.Expr,
	&grep.Fgrep,
	&text.Fold,
	&grep.Grep,
	&text.Head,
	&text.Join,
	&text.Md5sum,
	&text.Nl,
	&text.Od,
	&text.Paste,
	&text.Rev,
	&sed.Sed,
	&text.Seq,
	&text.Sha1sum,
	&text.Sha256sum,
	&sorting.Sort,
	&text.Split,
	&text.Tac,
	&text.Tail,
	&text.Tee,
	&text.Tr,
	&text.Uniq,
	&text.Wc,
	&text.Yes,
}
