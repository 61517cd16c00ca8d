package regex

import (
	"strconv"
	"strings"
)

// SedEscape decodes the text after a backslash if sed takes it for one byte.
// The width is 0 if it does not.
func SedEscape(text string) (b byte, width int) {
	if len(text) > 1 {
		switch text[0] {
		case 'c':
			return strings.ToUpper(text[1:2])[0] ^ 0x40, 2
		case 'd':
			return numericEscape(text, 1, 10, 3)
		case 'o':
			return numericEscape(text, 1, 8, 3)
		}
	}
	return commonEscape(text)
}

// AwkEscape is SedEscape for awk.
func AwkEscape(text string) (b byte, width int) {
	if strings.HasPrefix(text, "b") {
		return '\b', 1
	}
	if b, width = numericEscape(text, 0, 8, 3); width > 0 {
		return b, width
	}
	return commonEscape(text)
}

func commonEscape(text string) (b byte, width int) {
	if text == "" {
		return 0, 0
	}
	if i := strings.IndexByte("afnrtv", text[0]); i >= 0 {
		return "\a\f\n\r\t\v"[i], 1
	}
	if text[0] == 'x' {
		return numericEscape(text, 1, 16, 2)
	}
	return 0, 0
}

func numericEscape(text string, prefix, base, maxDigits int) (b byte, width int) {
	for end := min(prefix+maxDigits, len(text)); end > prefix; end-- {
		if value, err := strconv.ParseUint(text[prefix:end], base, 16); err == nil {
			return byte(value), end
		}
	}
	return 0, 0
}
