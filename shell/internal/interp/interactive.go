package interp

import (
	"slices"
)

// lineSource is where an interactive shell gets its lines.
type lineSource interface {
	// readLine shows an expanded prompt and returns a line with its newline,
	// or "" at the end of input. continued says that a command has begun.
	readLine(prompt string, continued bool) string
}

// session is the state that only an interactive shell has. Subshells share it.
type session struct {
	lines lineSource
}

// plainLines is a lineSource without editing.
type plainLines struct{ sh *Shell }

func (l plainLines) readLine(prompt string, continued bool) string {
	l.sh.printError(prompt)
	return stdinLines(l).ReadLine(continued)
}

// promptedLines is what the reader of an interactive shell takes its text from.
type promptedLines struct{ sh *Shell }

func (l promptedLines) ReadLine(continued bool) string {
	sh, name := l.sh, "PS2"
	if !continued {
		name = "PS1"
		sh.beforePrompt()
	}
	prompt, _ := sh.get(name)
	sh.guard(abandonAll, func() { prompt = sh.expandPrompt(prompt) })
	return sh.session.lines.readLine(prompt, continued)
}

func (sh *Shell) beforePrompt() {
	for _, j := range slices.Clone(sh.jobs.list) {
		if j.ended() {
			sh.printError(sh.describeJob(j, ""))
			sh.retire(j)
		}
	}
	status, pipeStatus, lastArg := sh.Status, slices.Clone(sh.pipeStatus), sh.LastArg
	for _, command := range slices.Clone(sh.lookup(sh.intern("PROMPT_COMMAND")).Values()) {
		sh.guard(abandonAll, func() { sh.runText(command, "PROMPT_COMMAND", sh.Line) })
		sh.Status, sh.pipeStatus, sh.LastArg = status, slices.Clone(pipeStatus), lastArg
	}
}

// interact is the loop of an interactive shell.
func (sh *Shell) interact() {
	sh.session.lines = plainLines{sh}
	s := sh.newScript(promptedLines{sh}, "", 1)
	s.outermost = true
	for sh.guard(abandonAll, func() { s.run(sh) }) {
		sh.printError("\n")
	}
	sh.printError("exit\n")
}

// historyNumber returns the history number of the current command, or 0 without history.
func (sh *Shell) historyNumber() int {
	if !sh.on(optHistory) {
		return 0
	}
	return sh.commandNumber
}
