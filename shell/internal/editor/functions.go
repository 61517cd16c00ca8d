package editor

import (
	"maps"
	"slices"
	"strings"
)

type functionTable = map[string]func(*Editor)

// FunctionNames returns, in order, the functions that keys can be bound to.
func FunctionNames() []string { return slices.Sorted(maps.Keys(functions())) }

func functions() functionTable {
	all := functionTable{}
	for _, table := range []functionTable{
		motionFunctions(), editingFunctions(), controlFunctions(), recallFunctions(), completionFunctions(), viFunctions(),
	} {
		maps.Copy(all, table)
	}
	return all
}

// motionFunctions move the cursor, or remove what it would pass.
func motionFunctions() functionTable {
	chars, line := stride{nextChar, previousChar}, stride{lineEnd, lineStart}
	words, bigWords := wordStride(isAlphanumeric), wordStride(isVisible)
	shellWords := wordStride(func(r rune) bool { return isVisible(r) && !strings.ContainsRune("|&;()<>", r) })
	pathWords := wordStride(func(r rune) bool { return isVisible(r) && r != '/' })
	move := func(s stride) func(*Editor) { return func(e *Editor) { e.point = e.reach(s) } }
	kill := func(s stride) func(*Editor) { return func(e *Editor) { e.kill(e.reach(s)) } }
	remove := func(s stride) func(*Editor) { return func(e *Editor) { e.replace(e.point, e.reach(s), "") } }
	return functionTable{
		"backward-char":             move(chars.reversed()),
		"backward-delete-char":      remove(chars.reversed()),
		"backward-kill-line":        kill(line.reversed()),
		"backward-kill-word":        kill(words.reversed()),
		"backward-word":             move(words.reversed()),
		"beginning-of-line":         move(line.reversed()),
		"character-search":          func(e *Editor) { e.findCharacter(e.readCharacter(), e.count) },
		"character-search-backward": func(e *Editor) { e.findCharacter(e.readCharacter(), -e.count) },
		"delete-char":               remove(chars),
		"end-of-line":               move(line),
		"exchange-point-and-mark":   func(e *Editor) { e.point, e.mark = e.marked(), e.point },
		"forward-char":              move(chars),
		"forward-word":              move(words),
		"kill-line":                 kill(line),
		"kill-word":                 kill(words),
		"set-mark":                  func(e *Editor) { e.mark = e.point },
		"shell-backward-kill-word":  kill(shellWords.reversed()),
		"shell-backward-word":       move(shellWords.reversed()),
		"shell-forward-word":        move(shellWords),
		"shell-kill-word":           kill(shellWords),
		"unix-filename-rubout":      kill(pathWords.reversed()),
		"unix-line-discard":         kill(line.reversed()),
		"unix-word-rubout":          kill(bigWords.reversed()),
	}
}

func editingFunctions() functionTable {
	return functionTable{
		"bracketed-paste-begin":   (*Editor).paste,
		"capitalize-word":         func(e *Editor) { e.changeWord(capitalized) },
		"copy-region-as-kill":     func(e *Editor) { e.keep(e.between(e.point, e.marked())) },
		"delete-horizontal-space": (*Editor).deleteSpace,
		"downcase-word":           func(e *Editor) { e.changeWord(strings.ToLower) },
		"history-expand-line":     func(e *Editor) { e.expand(len(e.text), e.Shell.ExpandHistory) },
		"kill-region":             func(e *Editor) { e.kill(e.marked()) },
		"kill-whole-line":         func(e *Editor) { e.point = 0; e.kill(len(e.text)) },
		"magic-space":             func(e *Editor) { e.expand(e.point, e.Shell.ExpandHistory); e.insert(" ") },
		"quoted-insert":           func(e *Editor) { e.insert(e.readCharacter()) },
		"revert-line":             (*Editor).revert,
		"self-insert":             (*Editor).selfInsert,
		"shell-expand-line":       func(e *Editor) { e.expand(len(e.text), e.Shell.ExpandWords) },
		"tab-insert":              func(e *Editor) { e.insert("\t") },
		"transpose-chars":         func(e *Editor) { e.transpose(stride{nextChar, previousChar}) },
		"transpose-words":         func(e *Editor) { e.transpose(wordStride(isAlphanumeric)) },
		"undo":                    (*Editor).undo,
		"upcase-word":             func(e *Editor) { e.changeWord(strings.ToUpper) },
		"yank":                    (*Editor).yank,
		"yank-pop":                (*Editor).yankPop,
	}
}

func controlFunctions() functionTable {
	return functionTable{
		"abort":                    (*Editor).bell,
		"accept-line":              (*Editor).accept,
		"call-last-kbd-macro":      func(e *Editor) { e.play(string(e.macro.keys)) },
		"clear-screen":             func(e *Editor) { e.Terminal.Show("\x1b[H\x1b[2J"); e.screen = screen{} },
		"digit-argument":           (*Editor).digitArgument,
		"edit-and-execute-command": (*Editor).editElsewhere,
		"emacs-editing-mode":       func(e *Editor) { e.switchMode("emacs", emacsMap) },
		"end-kbd-macro":            (*Editor).endMacro,
		"insert-comment":           func(e *Editor) { e.replace(0, 0, e.settings.Value("comment-begin")); e.accept() },
		"redraw-current-line":      func(e *Editor) { e.Terminal.Show(e.screen.erase()) },
		"start-kbd-macro":          func(e *Editor) { e.macro = recording{on: true} },
		"vi-editing-mode":          func(e *Editor) { e.switchMode("vi", viInsertMap) },
	}
}
