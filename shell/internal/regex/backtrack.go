package regex

import "slices"

// A search with back-references may take baseSteps, and stepsPerByte more for
// each byte of its text.
const (
	baseSteps    = 100_000_000
	stepsPerByte = 200
)

// choice is a path not yet taken or, with a negative pc, a slot to restore.
// A greedy run of single bytes is one choice, which gives back a byte at a time
// down to floor, so that .* on a huge line needs no huge stack.
type choice struct {
	pc        int32
	at, floor int
}

type backtracker struct {
	*program
	text        []byte
	slots, best []int
	stack       []choice
	steps       int

	// tried has a bit for each instruction and position from origin to limit.
	// It keeps the work linear, but cannot be used with back-references.
	tried         []uint64
	origin, limit int
}

// fillGroups finds the groups of the match that groups[:2] already bounds.
func (b *backtracker) fillGroups(text []byte, groups []int) {
	b.text, b.origin, b.limit = text, groups[0], groups[1]
	words := len(b.code)*(b.limit-b.origin+1)/64 + 1
	b.tried = slices.Grow(b.tried[:0], words)[:words]
	clear(b.tried)
	b.steps = int(^uint(0) >> 1)
	if b.run(b.origin) {
		b.report(groups)
	}
	b.text = nil
	if words > 1<<16 {
		b.tried = nil
	}
}

// search tries each start in turn.
func (b *backtracker) search(text []byte, from int, groups []int) (bool, error) {
	defer func() { b.text = nil }()
	b.text, b.limit, b.steps = text, len(text), baseSteps+stepsPerByte*len(text)
	for {
		found := b.run(from)
		switch {
		case b.steps <= 0:
			return false, ErrTooComplex
		case found:
			b.report(groups)
			return true, nil
		case from == len(text):
			return false, nil
		}
		_, width := firstChar(text[from:], b.flags)
		from += width
	}
}

func (b *backtracker) report(groups []int) {
	copy(groups, b.best[:b.groupSlots])
}

// run leaves in b.best the longest match from start, and of equals the greediest.
func (b *backtracker) run(start int) bool {
	b.slots, b.best = b.slots[:0], b.best[:0]
	for range b.program.slots {
		b.slots = append(b.slots, -1)
	}
	b.slots[0] = start
	b.stack = append(b.stack[:0], choice{b.start, start, start})
	for len(b.stack) > 0 && b.steps > 0 {
		top := &b.stack[len(b.stack)-1]
		pc, at := top.pc, top.at
		if top.at--; top.at < top.floor {
			b.stack = b.stack[:len(b.stack)-1]
		}
		if pc < 0 {
			b.slots[^pc] = at
			continue
		}
		if end := b.follow(pc, at); end >= 0 && (len(b.best) == 0 || end > b.best[1]) {
			b.best = append(b.best[:0], b.slots...)
			b.best[1] = end
			if end == b.limit {
				break
			}
		}
	}
	return len(b.best) > 0
}

// follow runs one path, and gives where it matched, or -1.
func (b *backtracker) follow(pc int32, at int) int {
	for ; ; b.steps-- {
		in := &b.code[pc]
		switch in.op {
		case opMatch:
			return at
		case opChar, opClass:
			if at >= b.limit {
				return -1
			}
			c, width := firstChar(b.text[at:], b.flags)
			if !b.takes(in, c) {
				return -1
			}
			at += width
		case opSplit:
			if b.alreadyTried(pc, at) {
				return -1
			}
			b.postpone(in.arg, at)
		case opSave:
			b.stack = append(b.stack, choice{^in.arg, b.slots[in.arg], b.slots[in.arg]})
			b.slots[in.arg] = at
		case opAssert:
			if !test(in.arg).holds(sideBefore(b.text, at, b.flags), sideAfter(b.text, at, b.flags)) {
				return -1
			}
		case opBackref:
			if at = b.takeGroup(in.arg, at); at < 0 {
				return -1
			}
		case opAdvance:
			if b.slots[in.arg] == at {
				pc = in.exit
				continue
			}
		}
		pc = in.next
	}
}

func (b *backtracker) postpone(pc int32, at int) {
	if n := len(b.stack); n > 0 && b.stack[n-1].pc == pc && b.stack[n-1].at == at-1 {
		b.stack[n-1].at = at
		return
	}
	b.stack = append(b.stack, choice{pc, at, at})
}

func (b *backtracker) alreadyTried(pc int32, at int) bool {
	if b.tried == nil {
		return false
	}
	bit := uint(at-b.origin)*uint(len(b.code)) + uint(pc)
	tried := b.tried[bit/64]&(1<<(bit%64)) != 0
	b.tried[bit/64] |= 1 << (bit % 64)
	return tried
}

// takeGroup gives the position after a repeat of the group's text, or -1.
func (b *backtracker) takeGroup(group int32, at int) int {
	from, to := b.slots[2*group], b.slots[2*group+1]
	if from < 0 || to < from {
		return -1
	}
	for ; from < to; b.steps-- {
		if at >= b.limit {
			return -1
		}
		want, wantWidth := firstChar(b.text[from:], b.flags)
		got, gotWidth := firstChar(b.text[at:], b.flags)
		if !b.sameChar(want, got) {
			return -1
		}
		from, at = from+wantWidth, at+gotWidth
	}
	return at
}
