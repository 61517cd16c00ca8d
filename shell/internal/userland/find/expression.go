package find

import (
	"slices"
	"strings"

	"github.com/bashy/bashy/shell/internal/regex"
)

func always(*visit) bool { return true }

func (f *finder) sees(words ...string) bool {
	return len(f.words) > 0 && slices.Contains(words, f.words[0])
}

func (f *finder) accept(words ...string) bool { return f.sees(words...) && f.next() != "" }

func (f *finder) next() (word string) {
	if len(f.words) == 0 {
		f.rejectf("missing argument to `%s'", f.Operands[len(f.Operands)-1])
	}
	word, f.words = f.words[0], f.words[1:]
	return word
}

// rejectf falls back first, since the system's find may know what this one does not.
func (f *finder) rejectf(format string, args ...any) {
	f.FallBack()
	f.Fatalf(format, args...)
}

func (f *finder) parse() {
	const maxWords = 200_000 // each may nest, and so takes stack
	if len(f.words) > maxWords {
		f.Fatalf("the expression is past the limit of %d words", maxWords)
	}
	if f.expression = always; len(f.words) > 0 {
		f.expression = f.alternatives()
	}
	if len(f.words) > 0 {
		f.rejectf("invalid expression; you have too many ')'")
	}
	if selects := f.expression; !f.hasAct {
		print := f.action("-print")
		f.expression = func(v *visit) bool { return selects(v) && print(v) }
	}
}

func (f *finder) alternatives() test {
	left := f.conjunction()
	if !f.accept("-o", "-or") {
		return left
	}
	right := f.alternatives()
	return func(v *visit) bool { return left(v) || right(v) }
}

func (f *finder) conjunction() test {
	left := f.term()
	if len(f.words) == 0 || f.sees(")", "-o", "-or") {
		return left
	}
	f.accept("-a", "-and")
	right := f.conjunction()
	return func(v *visit) bool { return left(v) && !f.quitting && right(v) }
}

func (f *finder) term() test {
	if f.accept("!", "-not") {
		inner := f.term()
		return func(v *visit) bool { return !inner(v) }
	}
	if f.accept("(") {
		inner := f.alternatives()
		if !f.accept(")") {
			f.rejectf("invalid expression; I was expecting to find a ')' somewhere but did not see one.")
		}
		return inner
	}
	word := f.next()
	for _, parse := range []func(string) test{f.setting, f.nameTest, f.fileTest, f.action} {
		if parsed := parse(word); parsed != nil {
			return parsed
		}
	}
	if !strings.HasPrefix(word, "-") {
		f.rejectf("paths must precede expression: `%s'", word)
	}
	f.rejectf("unknown predicate `%s'", word)
	return nil
}

func (f *finder) setting(word string) test {
	switch word {
	case "-maxdepth":
		f.maxDepth = f.Int(f.next(), 0, "Expected a positive decimal integer argument to -maxdepth")
	case "-mindepth":
		f.minDepth = f.Int(f.next(), 0, "Expected a positive decimal integer argument to -mindepth")
	case "-depth":
		f.childrenFirst = true
	case "-xdev", "-mount":
		f.oneDevice = true
	case "-regextype":
		if f.regexFlags = regex.Extended; slices.Contains([]string{"posix-basic", "grep", "sed", "ed"}, f.next()) {
			f.regexFlags = regex.Lenient
		}
	case "-false":
		return func(*visit) bool { return false }
	case "-true":
	default:
		return nil
	}
	return always
}
