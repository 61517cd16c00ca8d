package awk

import (
	"math"

	"github.com/bashy/bashy/shell/internal/regex"
)

// op says what a node is.
type op uint8

const (
	opNumber op = iota
	opString
	opRegex
	opVariable
	opField   // $args[0]
	opElement // variable[args]
	opIn      // (args) in variable
	opGroup   // (args)
	opAssign  // args[0] = args[1]
	opUpdate  // args[0] word= args[1]; also ++ and -- in front
	opPostfix // args[0]++ or args[0]--, by number
	opTernary
	opOr
	opAnd
	opNot
	opMatch
	opCompare
	opConcat
	opArithmetic
	opBuiltin
	opCall
	opGetline // into args[0], if not nil, from args[1] by word: "", "<" or "|"

	opBlock
	opIf
	opLoop // for (args[0]; args[1]; args[2]) args[3]; any of them may be nil
	opDo
	opForIn  // for (args[0] in variable) args[1]
	opDelete // variable[args]
	opPrint  // args, to target by word: "", ">", ">>" or "|"
	opPrintf
	opJump // with args[0], if any, for exit and return
)

// node is an expression or a statement.
type node struct {
	op       op
	word     string
	number   float64
	variable *variable
	regex    *regex.Regexp
	args     []*node
	target   *node
	jump     flow
	offset   int // in the program's text
}

func (n *node) assignable() bool { return n.op == opVariable || n.op == opField || n.op == opElement }

// variable is a global, or a parameter of one function.
type variable struct {
	name    string
	index   int
	local   bool
	isArray bool
}

type function struct {
	parameters []*variable
	body       *node
	run        statement
}

// rule is a pattern, or a range of two, and its action. Any of them may be nil.
type rule struct{ from, to, action *node }

type syntax struct {
	begin, end []*node
	rules      []rule
	functions  map[string]*function
	globals    map[string]*variable
	calls      []*node
}

// The globals that every program has, in the order of specialNames.
const (
	varNF = iota
	varNR
	varFNR
	varFS
	varOFS
	varORS
	varRS
	varRT
	varSUBSEP
	varCONVFMT
	varOFMT
	varRSTART
	varRLENGTH
	varFILENAME
	varARGC
	varARGV
	varENVIRON
)

const specialNames = "NF NR FNR FS OFS ORS RS RT SUBSEP CONVFMT OFMT RSTART RLENGTH FILENAME ARGC ARGV ENVIRON"

// gawkNames are plain variables here, but mean something to gawk.
const gawkNames = "ARGIND BEGINFILE ENDFILE ERRNO FIELDWIDTHS FPAT FUNCTAB IGNORECASE PROCINFO SYMTAB switch"

// arity gives how many arguments a built-in function takes.
func arity(name string) (least, most int, ok bool) {
	switch name {
	case "rand", "systime":
		return 0, 0, true
	case "length", "srand", "fflush":
		return 0, 1, true
	case "sin", "cos", "exp", "log", "sqrt", "int", "tolower", "toupper", "system", "close":
		return 1, 1, true
	case "index", "atan2":
		return 2, 2, true
	case "substr", "match", "split", "sub", "gsub":
		return 2, 3, true
	case "sprintf":
		return 1, math.MaxInt, true
	case "strftime":
		return 0, 3, true
	case "gensub":
		return 3, 4, true
	}
	return 0, 0, false
}

// isExtension says that POSIX leaves the name free for a variable.
func isExtension(name string) bool {
	return name == "systime" || name == "strftime" || name == "gensub"
}
