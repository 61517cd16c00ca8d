package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Match reports whether the pattern matches all of s.
func (p *Pattern) Match(s string) bool {
	if p.runs == nil {
		return p.LongestPrefix(s) == len(s)
	}
	if p.flags&Period != 0 && strings.HasPrefix(s, ".") && (p.Empty() || p.nodes[0].kind != literalNode) {
		return false
	}
	if len(p.runs) == 1 {
		return p.runAt(p.nodes, s, 0) == len(s)
	}
	from := p.allButLastRun(s)
	return from >= 0 && p.runEndingText(p.runs[len(p.runs)-1], s) >= from
}

// ShortestPrefix returns the length of the shortest matching prefix, or -1.
func (p *Pattern) ShortestPrefix(s string) int {
	if p.runs == nil {
		if ends := p.reach(p.nodes, s, []int{0}); len(ends) > 0 {
			return ends[0]
		}
		return -1
	}
	from := p.allButLastRun(s)
	if from < 0 || len(p.runs) == 1 {
		return from
	}
	_, end := p.firstRun(p.runs[len(p.runs)-1], s, from)
	return end
}

// LongestPrefix returns the length of the longest matching prefix, or -1.
func (p *Pattern) LongestPrefix(s string) int {
	if p.runs == nil {
		if ends := p.reach(p.nodes, s, []int{0}); len(ends) > 0 {
			return ends[len(ends)-1]
		}
		return -1
	}
	from := p.allButLastRun(s)
	if from < 0 || len(p.runs) == 1 {
		return from
	}
	if start, end := p.lastRun(p.runs[len(p.runs)-1], s[from:]); start >= 0 {
		return from + end
	}
	return -1
}

// ShortestSuffix returns where the shortest matching suffix starts, or -1.
func (p *Pattern) ShortestSuffix(s string) int {
	if p.runs == nil {
		for i := len(s); i >= 0; i = p.before(s, i) {
			if p.Match(s[i:]) {
				return i
			}
		}
		return -1
	}
	limit := p.allButFirstRun(s)
	if limit < 0 || len(p.runs) == 1 {
		return limit
	}
	start, _ := p.lastRun(p.runs[0], s[:limit])
	return start
}

// LongestSuffix returns where the longest matching suffix starts, or -1.
func (p *Pattern) LongestSuffix(s string) int {
	if p.runs == nil {
		for i := 0; i <= len(s); i = p.after(s, i) {
			if p.Match(s[i:]) {
				return i
			}
		}
		return -1
	}
	limit := p.allButFirstRun(s)
	if limit < 0 || len(p.runs) == 1 {
		return limit
	}
	start, _ := p.firstRun(p.runs[0], s[:limit], 0)
	return start
}

// Find returns the leftmost longest match in s, or -1, -1.
func (p *Pattern) Find(s string) (start, end int) {
	if p.runs == nil {
		for i := 0; i <= len(s); i = p.after(s, i) {
			if n := p.LongestPrefix(s[i:]); n >= 0 {
				return i, i + n
			}
		}
		return -1, -1
	}
	start, end = p.firstRun(p.runs[0], s, 0)
	if start < 0 || len(p.runs) == 1 {
		return start, end
	}
	if n := p.LongestPrefix(s[start:]); n >= 0 {
		return start, start + n
	}
	return -1, -1
}

// allButLastRun anchors the first run at the start of s and places each later
// one but the last as early as it can. It returns where they end, or -1.
func (p *Pattern) allButLastRun(s string) int {
	at := p.runAt(p.runs[0], s, 0)
	for i := 1; i < len(p.runs)-1 && at >= 0; i++ {
		_, at = p.firstRun(p.runs[i], s, at)
	}
	return at
}

// allButFirstRun mirrors allButLastRun from the end of s.
func (p *Pattern) allButFirstRun(s string) int {
	at := p.runEndingText(p.runs[len(p.runs)-1], s)
	for i := len(p.runs) - 2; i > 0 && at >= 0; i-- {
		at, _ = p.lastRun(p.runs[i], s[:at])
	}
	return at
}

func (p *Pattern) plainText(run []node) (string, bool) {
	if len(run) == 1 && run[0].kind == literalNode && p.flags&IgnoreCase == 0 {
		return run[0].text, true
	}
	return "", len(run) == 0
}

func (p *Pattern) firstRun(run []node, s string, from int) (start, end int) {
	if text, ok := p.plainText(run); ok {
		if i := strings.Index(s[from:], text); i >= 0 {
			return from + i, from + i + len(text)
		}
		return -1, -1
	}
	for i := from; i < len(s); i = p.after(s, i) {
		if end := p.runAt(run, s, i); end >= 0 {
			return i, end
		}
	}
	return -1, -1
}

func (p *Pattern) lastRun(run []node, s string) (start, end int) {
	if text, ok := p.plainText(run); ok {
		i := strings.LastIndex(s, text)
		return i, i + len(text)
	}
	for i := len(s); i >= 0; i = p.before(s, i) {
		if end := p.runAt(run, s, i); end >= 0 {
			return i, end
		}
	}
	return -1, -1
}

// runEndingText returns where run starts if it matches at the end of s, or -1.
func (p *Pattern) runEndingText(run []node, s string) int {
	at := len(s)
	for i := len(run) - 1; i >= 0 && at >= 0; i-- {
		switch text := run[i].text; {
		case run[i].kind != literalNode:
			at = p.before(s, at)
		case p.flags&IgnoreCase == 0:
			at -= len(text)
		default:
			for j := 0; j < len(text) && at >= 0; j = p.after(text, j) {
				at = p.before(s, at)
			}
		}
	}
	if at < 0 || p.runAt(run, s, at) != len(s) {
		return -1
	}
	return at
}

// runAt returns where run ends if it matches at s[at], or -1.
func (p *Pattern) runAt(run []node, s string, at int) int {
	for i := 0; i < len(run) && at >= 0; i++ {
		at = p.step(&run[i], s, at)
	}
	return at
}

// step matches a node of fixed length.
func (p *Pattern) step(n *node, s string, at int) int {
	if n.kind == literalNode {
		if strings.HasPrefix(s[at:], n.text) {
			return at + len(n.text)
		}
		if p.flags&IgnoreCase == 0 {
			return -1
		}
		return p.stepFolded(n.text, s, at)
	}
	if at == len(s) {
		return -1
	}
	char, size := decode(s[at:], p.flags)
	if n.kind == setNode && !n.set.matches(char, p.flags) {
		return -1
	}
	return at + size
}

func (p *Pattern) stepFolded(text, s string, at int) int {
	for text != "" {
		if at == len(s) {
			return -1
		}
		want, wantSize := decode(text, p.flags)
		got, gotSize := decode(s[at:], p.flags)
		if unicode.ToLower(want) != unicode.ToLower(got) {
			return -1
		}
		text, at = text[wantSize:], at+gotSize
	}
	return at
}

func (p *Pattern) after(s string, i int) int {
	if i >= len(s) {
		return i + 1
	}
	_, size := decode(s[i:], p.flags)
	return i + size
}

func (p *Pattern) before(s string, i int) int {
	if i == 0 || p.flags&Bytes != 0 {
		return i - 1
	}
	_, size := utf8.DecodeLastRuneInString(s[:i])
	return i - size
}
