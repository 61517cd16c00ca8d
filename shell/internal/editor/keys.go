package editor

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	escape = 0x1b
	rubout = 0x7f

	escapeLetters = "abdefnrtv"
	escapedBytes  = "\a\b\x7f\x1b\f\n\r\t\v"
)

// ParseKeys returns the bytes of a key sequence written as in an inputrc file, such as \C-x\M-f.
func ParseKeys(text string) string {
	var keys []byte
	for control := false; text != ""; {
		if rest, ok := strings.CutPrefix(text, `\C-`); ok && rest != "" {
			text, control = rest, true
			continue
		}
		if rest, ok := strings.CutPrefix(text, `\M-`); ok {
			text, keys = rest, append(keys, escape)
			continue
		}
		var key byte
		if key, text = parseKey(text); control {
			key, control = withControl(key), false
		}
		keys = append(keys, key)
	}
	return string(keys)
}

func parseKey(text string) (key byte, rest string) {
	if text[0] != '\\' || len(text) == 1 {
		return text[0], text[1:]
	}
	if i := strings.IndexByte(escapeLetters, text[1]); i >= 0 {
		return escapedBytes[i], text[2:]
	}
	start, base := 1, 8
	if text[1] == 'x' {
		start, base = 2, 16
	}
	for end := min(4, len(text)); end > start; end-- {
		if n, err := strconv.ParseUint(text[start:end], base, 16); err == nil {
			return byte(n), text[end:]
		}
	}
	return text[1], text[2:]
}

func withControl(key byte) byte {
	if key == '?' {
		return rubout
	}
	return key & 0x1f
}

// parseKeyName reads a key that is spelled out, such as Control-o or TAB.
func parseKeyName(name string) string {
	modifiers := strings.ToLower(name[:strings.LastIndexByte(name[:len(name)-1], '-')+1])
	name = name[len(modifiers):]
	key, named := map[string]byte{
		"del": rubout, "rubout": rubout, "esc": escape, "escape": escape, "lfd": '\n', "newline": '\n',
		"ret": '\r', "return": '\r', "spc": ' ', "space": ' ', "tab": '\t',
	}[strings.ToLower(name)]
	if !named {
		key = name[0]
	}
	if strings.Contains(modifiers, "c-") || strings.Contains(modifiers, "control-") || strings.Contains(modifiers, "ctrl-") {
		key = withControl(key)
	}
	if strings.Contains(modifiers, "m-") || strings.Contains(modifiers, "meta-") {
		return string([]byte{escape, key})
	}
	return string([]byte{key})
}

// FormatKeys is the inverse of ParseKeys.
func FormatKeys(keys string) string {
	var text strings.Builder
	for _, key := range []byte(keys) {
		switch {
		case key == escape:
			text.WriteString(`\e`)
		case key == rubout:
			text.WriteString(`\C-?`)
		case key < ' ':
			text.WriteString(`\C-` + FormatKeys(strings.ToLower(string(key|0x40))))
		case key > rubout:
			fmt.Fprintf(&text, `\%o`, key)
		case key == '\\' || key == '"':
			text.WriteString(`\` + string(key))
		default:
			text.WriteByte(key)
		}
	}
	return text.String()
}
