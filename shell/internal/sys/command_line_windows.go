package sys

import (
	"errors"
	"strings"
	"syscall"
)

// commandLine quotes as the C runtime reads. It also quotes what programs built
// with MinGW or MSYS would expand, since the shell has done that already.
func commandLine(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		if quoted[i] = syscall.EscapeArg(arg); quoted[i][0] != '"' && strings.ContainsAny(arg, "*?[{'~\"\n\r") {
			quoted[i] = `"` + syscall.EscapeArg(" " + arg)[2:]
		}
	}
	return strings.Join(quoted, " ")
}

var errLineBreak = errors.New("a batch file cannot be given an argument that holds a line break")

// batchCommandLine has cmd.exe run a batch file, so that nothing in the
// arguments starts a command or expands a variable.
func batchCommandLine(path string, args []string) (string, error) {
	words := []string{batchWord(path)}
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n") {
			return "", errLineBreak
		}
		words = append(words, batchWord(arg))
	}
	return `cmd.exe /e:on /v:off /d /s /c "` + strings.Join(words, " ") + `"`, nil
}

func batchWord(text string) string {
	isPlain := func(r rune) bool { return r > ' ' && r != 0x7f && !strings.ContainsRune("\"%&'(),;<=>^`|![]{}~", r) }
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isPlain(r) }) {
		return text
	}
	var word strings.Builder
	word.WriteByte('"')
	backslashes := 0
	for _, c := range []byte(text + `"`) {
		switch c {
		case '"': // doubled, it keeps cmd.exe inside the quotes
			word.WriteString(strings.Repeat(`\`, backslashes) + `"`)
		case '%': // it has no escape; an empty slice of %cd% keeps it from starting a name
			word.WriteString("%%cd:~,")
		}
		if backslashes++; c != '\\' {
			backslashes = 0
		}
		word.WriteByte(c)
	}
	return strings.TrimSuffix(word.String(), `"`)
}
