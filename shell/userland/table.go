package userland

import (
	"github.com/bashy/bashy/shell/userland/internal/awk"
	"github.com/bashy/bashy/shell/userland/internal/cli"
	"github.com/bashy/bashy/shell/userland/internal/files"
	"github.com/bashy/bashy/shell/userland/internal/grep"
	"github.com/bashy/bashy/shell/userland/internal/sed"
	"github.com/bashy/bashy/shell/userland/internal/sorting"
	"github.com/bashy/bashy/shell/userland/internal/text"
)

// tools is in order of name. The linker lays it out, so it costs nothing at start-up.
var tools = [...]*cli.Tool{
	&awk.Awk,
	&text.B3sum,
	&text.Base64,
	&files.Basename,
	&text.Cat,
	&files.Chmod,
	&text.Comm,
	&files.Cp,
	&text.Cut,
	&files.Dirname,
	&files.Du,
	&grep.Egrep,
	&text.Expr,
	&grep.Fgrep,
	&text.Fold,
	&grep.Grep,
	&text.Head,
	&files.Install,
	&text.Join,
	&files.Ln,
	&files.Ls,
	&text.Md5sum,
	&files.Mkdir,
	&files.Mktemp,
	&files.Mv,
	&text.Nl,
	&text.Od,
	&text.Paste,
	&files.Readlink,
	&files.Realpath,
	&text.Rev,
	&files.Rm,
	&files.Rmdir,
	&sed.Sed,
	&text.Seq,
	&text.Sha1sum,
	&text.Sha256sum,
	&sorting.Sort,
	&text.Split,
	&files.Stat,
	&text.Tac,
	&text.Tail,
	&text.Tee,
	&files.Touch,
	&text.Tr,
	&text.Uniq,
	&text.Wc,
	&text.Yes,
}
