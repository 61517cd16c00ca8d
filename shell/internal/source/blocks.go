package source

import (
	"bytes"
	"strings"
)

// fence opens and closes a block of Bash#.
const fence = "~~~"

// openBlock turns the line that opens a block into a command with a
// here-document, which the closing fence then ends. So line numbers stay, and a
// fence inside quotes or another here-document is text, as it is in Bash.
func (r *Reader) openBlock() bool {
	t := &r.tok
	if !r.Blocks || t.kind != wordToken || t.start > 0 && r.buf[t.start-1] != '\n' {
		return false
	}
	tag, fenced := strings.CutPrefix(t.text, fence)
	if !fenced || tag == "" || strings.ContainsFunc(tag, outsideTag) {
		return false
	}
	end, command := r.pos, "{ "+interpreterOf(tag)+"; } 9<<'"+fence+"'"
	if tag == "skill" {
		name, _, _ := bytes.Cut(r.buf[end:], []byte("\n"))
		end, command = end+len(name), ": <<'"+fence+"'"
	}
	r.splice(t.start, end, command)
	r.pos, r.peeked = t.start, false
	return true
}

func outsideTag(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '.' }

// interpreterOf is the command that runs the text on descriptor 9, which leaves
// standard input to the block. Windows has no /dev/fd for other programs, so
// the text goes in an argument wherever we know how to pass it.
func interpreterOf(tag string) string {
	const text = ` "$(</dev/fd/9)"`
	switch tag {
	case "python":
		return `"$(command -v python3 || echo python)" -c` + text + ` "$@"`
	case "powershell", "pwsh":
		return `"$(command -v pwsh || echo powershell)" -NoProfile -Command` + text
	case "node", "perl", "ruby":
		return tag + " -e" + text + ` -- "$@"`
	case "bash", "sh", "zsh":
		return tag + " -c" + text + ` "$0" "$@"`
	}
	return tag + ` /dev/fd/9 "$@"`
}

// SkillBlock returns the text of a script's first ~~~skill block, or "".
func SkillBlock(script string) string {
	var block strings.Builder
	inside := false
	for line := range strings.Lines(script) {
		switch {
		case !inside:
			inside = line == fence+"skill\n" || strings.HasPrefix(line, fence+"skill ")
		case strings.TrimSuffix(line, "\n") == fence:
			return block.String()
		default:
			block.WriteString(line)
		}
	}
	return ""
}
