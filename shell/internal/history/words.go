package history

import "strings"

const wordBreaks = " \t\n;&()|<>"

// Words splits a command as word designators count it.
func Words(line string) (words []string) {
	for {
		if line = strings.TrimLeft(line, " \t\n"); line == "" || line[0] == '#' {
			return words
		}
		n := operatorLen(line)
		if n == 0 {
			n = wordLen(line)
		}
		words, line = append(words, line[:n]), line[n:]
	}
}

// operatorLen returns the length of the operator that starts s, with its descriptors, or 0.
func operatorLen(s string) int {
	rest := strings.TrimLeft(s, "0123456789")
	if opensGroup(rest) || rest != s && !strings.HasPrefix(rest, "<") && !strings.HasPrefix(rest, ">") {
		return 0
	}
	for _, op := range []string{"<<<", "<<-", "<<", ">>", "&&", "||", ";;", "<&", ">&", "&>", ">|", ";", "&", "|", "<", ">", "(", ")"} {
		if after, ok := strings.CutPrefix(rest, op); ok {
			if op == "<&" || op == ">&" {
				after = strings.TrimPrefix(strings.TrimLeft(after, "0123456789"), "-")
			}
			return len(s) - len(after)
		}
	}
	return 0
}

func opensGroup(s string) bool {
	return len(s) > 1 && s[1] == '(' && strings.IndexByte("<>$!@?+*", s[0]) >= 0
}

func wordLen(s string) int {
	var quote byte
	depth := 0
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"' || c == '`':
			quote = c
		case opensGroup(s[i:]):
			depth++
			i++
		case depth > 0 && c == '(':
			depth++
		case depth > 0 && c == ')':
			depth--
		case depth == 0 && strings.IndexByte(wordBreaks, c) >= 0:
			return i
		}
	}
	return len(s)
}
