package regex

import "unicode/utf8"

// maxProgram limits what nested intervals can expand to.
const maxProgram = 1 << 23

type opcode uint8

const (
	opMatch   opcode = iota
	opChar           // take the character arg
	opClass          // take a character of class
	opSplit          // go to next or, failing that, to arg
	opSave           // note the position in slot arg
	opAssert         // go on if the test arg holds
	opBackref        // take the text of group arg
	opAdvance        // go to next if the text has moved on since slot arg, else to exit
)

type instruction struct {
	op              opcode
	next, arg, exit int32
	class           *class
}

// program is a nondeterministic automaton over characters.
type program struct {
	code       []instruction
	start      int32
	groupSlots int
	slots      int // two per group, then one per loop whose body can be empty
	flags      Flags
}

func newProgram(tree *node, groups int, flags Flags) *program {
	p := &program{groupSlots: 2*groups + 2, slots: 2*groups + 2, flags: flags}
	p.start = p.compile(tree, p.emit(instruction{op: opMatch}))
	return p
}

func (p *program) emit(in instruction) int32 {
	p.code = append(p.code, in)
	return int32(len(p.code) - 1)
}

// compile emits n so that it goes on to next, and returns its entry.
func (p *program) compile(n *node, next int32) int32 {
	switch n.kind {
	case kindChar:
		return p.emit(instruction{op: opChar, arg: n.char, next: next})
	case kindClass:
		return p.emit(instruction{op: opClass, class: n.class, next: next})
	case kindAssert:
		return p.emit(instruction{op: opAssert, arg: int32(n.test), next: next})
	case kindBackref:
		return p.emit(instruction{op: opBackref, arg: int32(n.group), next: next})
	case kindGroup:
		end := p.emit(instruction{op: opSave, arg: int32(2*n.group + 1), next: next})
		return p.emit(instruction{op: opSave, arg: int32(2 * n.group), next: p.compile(n.parts[0], end)})
	case kindRepeat:
		return p.repeat(n, next)
	case kindChoice:
		entry := p.compile(n.parts[len(n.parts)-1], next)
		for i := len(n.parts) - 2; i >= 0; i-- {
			entry = p.emit(instruction{op: opSplit, next: p.compile(n.parts[i], next), arg: entry})
		}
		return entry
	}
	for i := len(n.parts) - 1; i >= 0; i-- {
		next = p.compile(n.parts[i], next)
	}
	return next
}

func (p *program) repeat(n *node, next int32) int32 {
	body, entry := n.parts[0], next
	if n.max == unbounded {
		entry = p.loop(body, next)
	}
	for i := n.min; i < n.max; i++ {
		entry = p.emit(instruction{op: opSplit, next: p.compile(body, entry), arg: next})
	}
	for range n.min {
		entry = p.compile(body, entry)
	}
	return entry
}

func (p *program) loop(body *node, next int32) int32 {
	head := p.emit(instruction{op: opSplit, arg: next})
	var entry int32
	if body.canBeEmpty() {
		slot := int32(p.slots)
		p.slots++
		again := p.emit(instruction{op: opAdvance, arg: slot, next: head, exit: next})
		entry = p.emit(instruction{op: opSave, arg: slot, next: p.compile(body, again)})
	} else {
		entry = p.compile(body, head)
	}
	p.code[head].next = entry
	return head
}

// takes says whether an opChar or opClass accepts c.
func (p *program) takes(in *instruction, c rune) bool {
	switch {
	case in.op == opChar:
		return p.sameChar(in.arg, c)
	case c < utf8.RuneSelf:
		return in.class.ascii[c]
	}
	return in.class.has(c, p.flags)
}

func (p *program) sameChar(a, b rune) bool {
	return a == b || p.flags&IgnoreCase != 0 && anyCase(a, func(c rune) bool { return c == b })
}
