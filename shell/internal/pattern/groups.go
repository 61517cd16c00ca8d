package pattern

import "slices"

// reach returns, in order, every offset of s at which nodes can end when they
// begin at one of the ordered offsets in from. Carrying sets of offsets
// instead of backtracking keeps nested groups from taking exponential time.
func (p *Pattern) reach(nodes []node, s string, from []int) []int {
	for i := 0; i < len(nodes) && len(from) > 0; i++ {
		switch n := &nodes[i]; n.kind {
		case starNode:
			from = p.reachAnything(s, from)
		case groupNode:
			from = p.reachGroup(n, s, from)
		default:
			var ends []int
			for _, at := range from {
				if n.kind != literalNode && (p.hiddenAt(s, at) || p.slashAt(s, at)) {
					continue
				}
				if end := p.step(n, s, at); end >= 0 {
					ends = append(ends, end)
				}
			}
			from = ends
		}
	}
	return from
}

func (p *Pattern) hiddenAt(s string, at int) bool {
	return p.flags&Period != 0 && at < len(s) && s[at] == '.' && (at == 0 || p.slashAt(s, at-1))
}

func (p *Pattern) slashAt(s string, at int) bool {
	return p.flags&Pathname != 0 && at < len(s) && s[at] == '/'
}

func (p *Pattern) reachAnything(s string, from []int) []int {
	var ends []int
	for _, at := range from {
		if p.hiddenAt(s, at) || len(ends) > 0 && at <= ends[len(ends)-1] {
			continue
		}
		for ; at <= len(s); at = p.after(s, at) {
			ends = append(ends, at)
			if p.slashAt(s, at) {
				break
			}
		}
	}
	return ends
}

func (p *Pattern) reachGroup(n *node, s string, from []int) []int {
	var ends []int
	switch n.operator {
	case '@':
		return p.reachChoices(n, s, from)
	case '?':
		ends = append(p.reachChoices(n, s, from), from...)
	case '*':
		ends = append(p.reachRepeated(n, s, from), from...)
	case '+':
		ends = p.reachRepeated(n, s, from)
	case '!':
		for _, at := range from {
			matched := p.reachChoices(n, s, []int{at})
			for _, end := range p.reachAnything(s, []int{at}) {
				if _, found := slices.BinarySearch(matched, end); !found {
					ends = append(ends, end)
				}
			}
			ends = ordered(ends)
		}
	}
	return ordered(ends)
}

func (p *Pattern) reachChoices(n *node, s string, from []int) []int {
	var ends []int
	for _, choice := range n.choices {
		ends = append(ends, p.reach(choice, s, from)...)
	}
	return ordered(ends)
}

func (p *Pattern) reachRepeated(n *node, s string, from []int) []int {
	var ends []int
	seen := map[int]bool{}
	for len(from) > 0 {
		from = slices.DeleteFunc(p.reachChoices(n, s, from), func(end int) bool { return seen[end] })
		for _, end := range from {
			seen[end] = true
		}
		ends = append(ends, from...)
	}
	return ends
}

func ordered(offsets []int) []int {
	slices.Sort(offsets)
	return slices.Compact(offsets)
}
