package interp

import (
	"cmp"
	"strconv"

	"github.com/bashy/bashy/shell/internal/locale"
	"github.com/bashy/bashy/shell/internal/quote"
	"github.com/bashy/bashy/shell/internal/vars"
)

// changed is called after a variable is assigned, unset, or uncovered.
func (sh *Shell) changed(sym vars.Sym) {
	if sym < firstDynamic {
		sh.watchedChanged(sym)
	}
}

func (sh *Shell) watchedChanged(sym vars.Sym) {
	text, set := sh.lookup(sym).Text()
	switch sym {
	case symPath:
		sh.tables.hashed = shared[map[string]hashEntry]{}
	case symLang, symLCAll, symLCCtype:
		sh.Charset = sh.localeCharset()
		sh.checkLocale(sym)
	case symOptind:
		sh.OptionPos = 0
	case symPosixlyCorrect:
		sh.setOption(optPosix, set)
	case symIgnoreEOF:
		sh.Options.set(optIgnoreeof, set)
	case symGlobIgnore:
		if text != "" || !set {
			sh.Options.set(optDotglob, set)
		}
	case symHistSize:
		sh.limitHistory()
	case symHistFileSize:
		sh.truncateHistoryFile()
	case symTraceFD:
		if n, err := strconv.Atoi(text); text != "" && (err != nil || sh.fds.Get(n) == nil) {
			sh.errorf("BASH_XTRACEFD: %s: invalid value for trace file descriptor", text)
		}
	}
}

func (sh *Shell) localeCharset() quote.Charset {
	return locale.Charset(cmp.Or(sh.text(symLCAll), sh.text(symLCCtype), sh.text(symLang)))
}

// collation returns the order of pathnames and of [[ a < b ]].
func (sh *Shell) collation() func(a, b string) int {
	category, _ := sh.get("LC_COLLATE")
	return locale.Order(cmp.Or(sh.text(symLCAll), category, sh.text(symLang)))
}

func (sh *Shell) checkLocale(sym vars.Sym) {
	unused := sym != symLCAll && sh.text(symLCAll) != "" || sh.vars.Get(sym).Is(vars.Temporary)
	if name := sh.text(sym); sym != symLang && !unused && !locale.Installed(name) {
		sh.errorf("warning: setlocale: %s: cannot change locale (%s): No such file or directory", sh.nameOf(sym), name)
	}
}
