package editor

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/bashy/bashy/shell/internal/history"
)

// Terminal is where keys come from and the line is shown. The editor takes no
// byte beyond the end of a line: those belong to the command.
type Terminal interface {
	io.ByteReader
	// Ready reports whether a byte comes within the time.
	Ready(time.Duration) bool
	Show(text string)
	// Width is in columns, or 0 if the terminal knows no escape sequences.
	Width() int
}

// Shell is what the editor asks of the shell. Points are offsets in bytes.
type Shell interface {
	Settings() *Settings
	History() *history.List
	Complete(Request) Completions
	// Run runs a command of bind -x, which may change the line.
	Run(command, line string, point int) (string, int)
	ExpandHistory(line string) string
	ExpandWords(line string) string
}

// Prompt describes one line to read.
type Prompt struct {
	Text    string // what stands between \x01 and \x02 takes no room
	Initial string // the line to start from
	Silent  bool   // show only the prompt
	// Limit, if not 0, ends the line at that many characters, and Delimiter at that one.
	Limit     int
	Delimiter rune
}

// ErrEdit comes with a line that the user wants to go on with in a text editor.
var ErrEdit = errors.New("the line is to be edited")

// maxExpansions bounds the macros between two typed keys, since one can call itself.
const maxExpansions = 1000

// Editor reads lines. It keeps killed text and searches from one to the next.
type Editor struct {
	Terminal Terminal
	Shell    Shell

	session
	functions  map[string]func(*Editor)
	pending    string // keys to take before the terminal's
	expansions int
	killed     []string
	searched   string
	nextNumber int // the history entry that the next line starts from, if not 0
	macro      recording
	vi         viState
}

// session is the state that lasts for one line.
type session struct {
	buffer
	prompt   Prompt
	settings *Settings
	screen   screen
	keymap   string
	done     bool
	err      error

	keys          string // that ran the current function
	count         int    // its numeric argument, 1 if none was given
	counted       bool
	did, previous action
	repeats       int // how often in a row the same action has been done before

	recall recall
	menu   menu
	yanked int // where the text starts that a repeated yank replaces
}

// action is what a function did, for those that act differently after their like.
type action uint8

const (
	other action = iota
	inserted
	killedText
	yankedText
	yankedArgument
	completed
	cycled
	searchedPrefix
)

// recording collects keys as they are read.
type recording struct {
	on   bool
	keys []byte
}

// ReadLine returns a line without its newline. At the end of input the error is io.EOF.
func (e *Editor) ReadLine(prompt Prompt) (string, error) {
	if e.functions == nil {
		e.functions = functions()
	}
	e.session = session{prompt: prompt, settings: e.Shell.Settings(), keymap: emacsMap, count: 1}
	if e.settings.Value("editing-mode") == "vi" {
		e.keymap = viInsertMap
	}
	e.insert(prompt.Initial)
	e.startRecall()
	e.markPastes("\x1b[?2004h")
	defer e.markPastes("\x1b[?2004l\r")
	for e.draw(); !e.done; {
		e.step()
		if e.prompt.Limit > 0 && len(e.text) >= e.prompt.Limit {
			e.done = true
		}
		if !e.done && e.pending == "" && !e.Terminal.Ready(0) {
			e.draw()
		}
	}
	if e.Finish(); !prompt.Silent && (e.err == nil || errors.Is(e.err, ErrEdit)) {
		e.Terminal.Show(e.screen.newline())
	}
	return e.line(), e.err
}

// Finish shows the whole line and leaves the cursor after it.
func (e *Editor) Finish() {
	e.point = len(e.text)
	e.draw()
}

// Interject lets print write below the line, and shows the line again.
func (e *Editor) Interject(print func()) {
	e.Terminal.Show(e.screen.newline())
	print()
	e.draw()
}

func (e *Editor) markPastes(sequence string) {
	if e.settings.On("enable-bracketed-paste") && e.Terminal.Width() > 0 {
		e.Terminal.Show(sequence)
	}
}

// step reads one key sequence and does what it is bound to.
func (e *Editor) step() {
	e.beginChange()
	b := e.readBinding()
	if e.done {
		return
	}
	if e.keys == "\x04" && len(e.text) == 0 && b.Kind == Function {
		e.done, e.err = true, io.EOF
		return
	}
	e.previous, e.did = e.did, other
	if e.keymap != viInsertMap && (e.previous != inserted || b.Text != "self-insert") {
		e.group++
	}
	e.perform(b)
	e.count, e.counted = 1, false
	e.endChange()
}

func (e *Editor) perform(b Binding) {
	switch function := e.functions[b.Text]; {
	case b.Kind == Macro:
		e.play(b.Text)
	case b.Kind == Command:
		e.runCommand(b.Text)
	case function != nil:
		function(e)
	default:
		e.bell()
	}
}

// note records what the running function does, and says whether the one before did the same.
func (e *Editor) note(did action) (again bool) {
	if e.did = did; e.previous != did {
		e.repeats = 0
		return false
	}
	e.repeats++
	return true
}

func (e *Editor) play(keys string) {
	if e.expansions++; e.expansions > maxExpansions {
		e.pending = ""
		e.bell()
		return
	}
	e.pending = keys + e.pending
}

func (e *Editor) runCommand(command string) {
	e.Terminal.Show(e.screen.erase())
	line, point := e.Shell.Run(command, e.line(), e.offset())
	e.settings = e.Shell.Settings()
	e.setLine(line)
	e.seek(point)
}

func (e *Editor) bell() {
	if e.settings.Value("bell-style") == "audible" && !e.prompt.Silent {
		e.Terminal.Show("\a")
	}
}

// draw brings the screen up to date.
func (e *Editor) draw() {
	prompt := e.prompt.Text
	if e.settings.On("show-mode-in-prompt") {
		name := map[string]string{emacsMap: "emacs", viInsertMap: "vi-ins", viCommandMap: "vi-cmd"}[e.keymap]
		last := strings.LastIndexByte(prompt, '\n') + 1
		prompt = prompt[:last] + e.settings.Value(name+"-mode-string") + prompt[last:]
	}
	e.drawWith(prompt, e.text, e.point)
}

func (e *Editor) drawWith(prompt string, text []rune, point int) {
	if e.prompt.Silent {
		text, point = nil, 0
	}
	e.Terminal.Show(e.screen.update(prompt, text, point, e.Terminal.Width()))
}
