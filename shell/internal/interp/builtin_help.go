package interp

import (
	"strings"

	"github.com/bashy/bashy/shell/internal/pattern"
)

func (b *builtin) help() string { return b.name + ": " + b.synopsis() + "\n    " + b.summary + "\n" }

func builtinHelp(sh *Shell, args []string) int {
	f, topics, ok := sh.parseFlags(args, "dms")
	if !ok {
		return 2
	}
	var out strings.Builder
	if len(topics) == 0 {
		out.WriteString("These commands are built in. \"help NAME\" describes one; Bash's manual has the details.\n\n")
		for _, b := range builtins() {
			out.WriteString(" " + b.synopsis() + "\n")
		}
	}
	for _, topic := range topics {
		if findBuiltin(topic) == nil {
			topic += "*"
		}
		for _, b := range builtins() {
			switch {
			case !pattern.Compile(topic, 0).Match(b.name):
			case f.has('d'):
				out.WriteString(b.name + " - " + b.summary + "\n")
			case f.has('s'):
				out.WriteString(b.name + ": " + b.synopsis() + "\n")
			default:
				out.WriteString(b.help())
			}
		}
	}
	if out.Len() == 0 {
		return sh.failf("no help topics match `%[1]s'.  Try `help help' or `man -k %[1]s' or `info %[1]s'.", topics[len(topics)-1])
	}
	return sh.print([]byte(out.String()))
}

func builtinEnable(sh *Shell, args []string) (status int) {
	f, names, ok := sh.parseFlags(args, "adnpsf:")
	switch {
	case !ok:
		return 2
	case sh.on(optRestricted) && (f.has('f') || f.has('d')):
		return sh.failf("restricted")
	case f.has('f') || f.has('d'):
		return sh.misusef("dynamic loading not available")
	case len(names) == 0 || f.has('p'):
		return sh.listBuiltins(&f)
	}
	for _, name := range names {
		switch {
		case findBuiltin(name) == nil:
			status = sh.failf("%s: not a shell builtin", name)
		case f.has('n'):
			sh.tables.disabled.edit(cloneMap)[name] = true
		case sh.on(optRestricted) && sh.tables.disabled.value[name]:
			status = sh.failf("restricted")
		default:
			delete(sh.tables.disabled.edit(cloneMap), name)
		}
	}
	return status
}

func (sh *Shell) listBuiltins(f *flags) int {
	var out strings.Builder
	for _, b := range builtins() {
		switch disabled := sh.tables.disabled.value[b.name]; {
		case f.has('s') && !b.special, !f.has('a') && disabled != f.has('n'):
		case disabled:
			out.WriteString("enable -n " + b.name + "\n")
		default:
			out.WriteString("enable " + b.name + "\n")
		}
	}
	return sh.print([]byte(out.String()))
}
