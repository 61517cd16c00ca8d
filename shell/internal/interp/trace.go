package interp

import (
	"strconv"
	"strings"
)

// trace prints a line of set -x.
func (sh *Shell) trace(text string) {
	prefix, _ := sh.get("PS4")
	if strings.ContainsAny(prefix, "$`\\") {
		status, substituted, compounds := sh.Status, sh.substituted, sh.compounds
		sh.Options.set(optXtrace, false)
		sh.guard(abandonCommand, func() { prefix = sh.expandPrompt(prefix) })
		sh.Options.set(optXtrace, true)
		sh.Status, sh.substituted, sh.compounds = status, substituted, compounds
	}
	first := prefix[:sh.Charset.Offset(prefix, 1)]
	out := sh.fds.Get(2)
	if n, err := strconv.Atoi(sh.text(symTraceFD)); err == nil && sh.fds.Get(n) != nil {
		out = sh.fds.Get(n)
	}
	_ = sh.batch.Write(out, []byte(strings.Repeat(first, sh.TraceDepth)+prefix+text+"\n")) // a trace is best effort
}

func (sh *Shell) traceAssignment(target, text string) {
	if text != "" {
		text = sh.Charset.Trace(text)
	}
	sh.trace(target + text)
}

func (sh *Shell) traceCommand(args []string, compounds []compoundArgument) {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = sh.Charset.Trace(arg)
	}
	for _, compound := range compounds {
		i := len(args) - compound.fromEnd
		elements := make([]string, len(compound.elements))
		for j, e := range compound.elements {
			if elements[j] = sh.Charset.Always(e.value); e.keyed {
				elements[j] = "[" + sh.Charset.Always(e.key) + "]=" + elements[j]
			}
		}
		sh.trace(args[i] + "(" + strings.Join(elements, " ") + ")")
		words[i], _ = splitTarget(args[i])
	}
	sh.trace(strings.Join(words, " "))
}
