package cli

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// AppendVersionKey appends bytes that order names as "sort -V" and "ls -v" do.
// No key is a prefix of another.
func AppendVersionKey(out, name []byte) []byte {
	rank := slices.Index([]string{"", ".", ".."}, string(name[:min(len(name), 3)]))
	switch {
	case rank >= 0:
	case name[0] == '.':
		rank = 3
	default:
		rank = 4
	}
	return appendVersion(appendVersion(append(out, byte(rank)), withoutSuffixes(name)), name)
}

// withoutSuffixes drops endings such as .tar.gz, which count only in a tie.
func withoutSuffixes(name []byte) []byte {
	for {
		stem := bytes.TrimRightFunc(name, func(c rune) bool { return c < utf8.RuneSelf && (isLetter(byte(c)) || IsDigit(byte(c)) || c == '~') })
		if len(stem) == 0 || len(stem) == len(name) || stem[len(stem)-1] != '.' || IsDigit(name[len(stem)]) {
			return name
		}
		name = stem[:len(stem)-1]
	}
}

func isLetter(b byte) bool { return Upper(b)-'A' < 26 }

// appendVersion encodes runs of text and of digits in turn. In text, a tilde
// comes before the end, which comes before letters, and then all the rest.
func appendVersion(out, name []byte) []byte {
	const tilde, end, other = 0, 1, 0xff
	for first := true; first || len(name) > 0; first = false {
		for ; len(name) > 0 && !IsDigit(name[0]); name = name[1:] {
			switch b := name[0]; {
			case b == '~':
				out = append(out, tilde)
			case isLetter(b):
				out = append(out, b)
			default:
				out = append(out, other, b)
			}
		}
		rest := bytes.TrimLeft(name, "0123456789")
		out, name = AppendDigitsKey(append(out, end), bytes.TrimLeft(name[:len(name)-len(rest)], "0")), rest
	}
	return append(out, end)
}

// AppendDigitsKey appends bytes that order whole numbers without leading zeros.
func AppendDigitsKey(out, digits []byte) []byte {
	if out = append(out, byte(min(len(digits), 0xff))); len(digits) >= 0xff {
		out = binary.BigEndian.AppendUint32(out, uint32(len(digits)))
	}
	return append(out, digits...)
}
