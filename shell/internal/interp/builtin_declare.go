package interp

import (
	"cmp"
	"strings"

	"github.com/bashy/bashy/shell/internal/source"
	"github.com/bashy/bashy/shell/internal/vars"
)

// declarer carries out declare, local, export or readonly.
type declarer struct {
	sh        *Shell
	flags     flags
	add, drop vars.Attr
	level     int  // the scope to declare in
	anyScope  bool // export and readonly change the variable wherever it is
	compounds []compoundArgument
}

func (s letterSet) attributes() (attr vars.Attr) {
	for i := 0; s != 0 && i < len(vars.AttrLetters); i++ {
		if s.has(vars.AttrLetters[i]) {
			attr |= 1 << i
		}
	}
	return attr
}

func builtinLocal(sh *Shell, args []string) int {
	if sh.FunctionLevel == 0 {
		return sh.failf("can only be used in a function")
	}
	return builtinDeclare(sh, args)
}

func builtinDeclare(sh *Shell, args []string) int {
	f, args, ok := sh.parseFlags(args, "+aAcfFgGiIlnprtux")
	if !ok {
		return 2
	}
	d := declarer{sh: sh, flags: f, add: f.on.attributes(), drop: f.off.attributes(), level: sh.FunctionLevel, compounds: sh.compounds}
	if f.has('g') || f.has('G') {
		d.level = 0
	}
	switch {
	case f.has('f') || f.has('F'):
		return d.functions(args)
	case len(args) == 0:
		return d.listVariables()
	case f.has('p') || f.off.has('p'):
		return d.showVariables(args)
	}
	return d.declareAll(args)
}

func builtinExport(sh *Shell, args []string) int   { return sh.mark(vars.Export, args) }
func builtinReadonly(sh *Shell, args []string) int { return sh.mark(vars.ReadOnly, args) }

func (sh *Shell) mark(attr vars.Attr, args []string) int {
	f, args, ok := sh.parseFlags(args, "aAfnp")
	if !ok {
		return 2
	}
	d := declarer{sh: sh, flags: f, add: f.on.attributes()&anyArray | attr, anyScope: true, compounds: sh.compounds}
	if f.has('n') && len(args) > 0 {
		d.add, d.drop = d.add&^attr, attr&^vars.ReadOnly
	}
	switch {
	case f.has('f'):
		return d.functions(args)
	case len(args) == 0:
		return d.listVariables()
	}
	if status := d.declareAll(args); status != 0 {
		return sh.specialFailed(status)
	}
	return 0
}

// operand is one argument of a declaration.
type operand struct {
	text            string // as it was given
	name, subscript string
	value           string
	assigns         bool
	mode            assignMode
	elements        []element
	isList          bool
}

func (d *declarer) declareAll(args []string) (status int) {
	for i, arg := range args {
		o := operand{text: arg, name: arg}
		if size := source.AssignmentLen(arg); size > 0 {
			o.name, o.mode = splitTarget(arg[:size])
			o.value, o.assigns = arg[size:], true
		}
		for _, compound := range d.compounds {
			if compound.fromEnd == len(args)-i {
				o.elements, o.isList = compound.elements, true
			}
		}
		var ok bool
		o.name, o.subscript, ok = splitReference(o.name)
		switch {
		case arg == "-" && d.sh.builtin.name == "local":
			if saved := d.sh.Options; d.sh.localOptions == nil {
				d.sh.localOptions = &saved
			}
		case !ok:
			status = d.sh.invalidName(arg)
		case d.anyScope && o.subscript != "":
			status = d.sh.invalidName(o.name + "[" + o.subscript + "]")
		case !d.declare(&o):
			status = 1
		}
	}
	return status
}

func (d *declarer) fail(format string, args ...any) bool { return d.sh.failf(format, args...) == 0 }

func (d *declarer) declare(o *operand) bool {
	sh := d.sh
	if sh.on(optXtrace) && d.anyScope && o.assigns && !o.isList {
		sh.traceAssignment(strings.TrimSuffix(o.text, o.value), o.value)
	}
	if d.add&vars.NameRef != 0 && !d.checkNameRef(o) {
		return false
	}
	at, v := d.variable(o)
	switch {
	case v == nil:
		return at.Element
	case v.Is(vars.ReadOnly) && (o.assigns || d.drop&vars.ReadOnly != 0 || d.drop&v.Attr&vars.NameRef != 0):
		if d.anyScope || o.isList {
			sh.errorf("%s: readonly variable", sh.nameOf(v.Sym))
			return false
		}
		return d.fail("%s: readonly variable", sh.nameOf(v.Sym))
	case !d.setAttributes(o, v):
		return false
	}
	ok := !o.assigns || d.assign(o, at, v)
	if v.Attr |= d.add & vars.ReadOnly; v.Is(vars.Temporary) && d.add&(vars.Export|vars.ReadOnly) != 0 && d.drop == 0 {
		sh.keepTemporary(v)
	}
	return ok
}

func (d *declarer) checkNameRef(o *operand) bool {
	target, _, ok := splitReference(o.value)
	switch {
	case o.subscript != "" || o.isList:
		return d.fail("%s: reference variable cannot be an array", strings.SplitN(o.text, "=", 2)[0])
	case !o.assigns || o.mode == extend:
	case o.value == "":
		return d.sh.invalidName("") == 0
	case !ok:
		return d.fail("`%s': invalid variable name for name reference", o.value)
	case target == o.name && d.level == 0:
		return d.fail("%s: nameref variable self references not allowed", o.name)
	case target == o.name:
		d.sh.failf("warning: %s: circular name reference", o.name)
	}
	return true
}

// variable finds or makes the binding that an operand is about. If there is
// none, at.Element says whether that counts as success.
func (d *declarer) variable(o *operand) (at place, _ *vars.Var) {
	sh := d.sh
	at.Sym = sh.intern(o.name)
	existing := sh.vars.Get(at.Sym)
	if !d.anyScope && d.level == 0 && sh.FunctionLevel > 0 && !d.flags.has('G') {
		existing = sh.vars.GetAt(at.Sym, 0)
	}
	followed := existing.Is(vars.NameRef) && existing.IsSet() && (d.add|d.drop)&vars.NameRef == 0 &&
		(d.level == 0 || existing.Level() == d.level)
	if followed {
		var subscript string
		if at, subscript = sh.follow(at.Sym); at.Invalid {
			return place{Element: true}, nil
		}
		o.subscript = cmp.Or(o.subscript, subscript)
	}
	switch {
	case at.Global:
		return at, sh.vars.Declare(at.Sym, 0)
	case d.anyScope && d.drop != 0 && !o.assigns && existing == nil:
		return place{Element: true}, nil
	case d.anyScope || followed && sh.vars.Get(at.Sym) != nil || sh.FunctionLevel == 0 || d.flags.has('G'):
		return at, sh.vars.Edit(at.Sym)
	case d.level == 0:
		return at, sh.vars.Declare(at.Sym, 0)
	}
	return at, d.local(at.Sym)
}

// local returns the function's own binding of sym, or nil if it may not have one.
func (d *declarer) local(sym vars.Sym) *vars.Var {
	sh := d.sh
	outer := sh.vars.Get(sym)
	if outer.Is(vars.ReadOnly) && outer.Level() == 0 {
		d.fail("%s: readonly variable", sh.nameOf(sym))
		return nil
	}
	if outer != nil && outer.Level() >= d.level && (!sh.bound || outer.Level() < sh.vars.Level()) {
		v := sh.vars.Edit(sym) // one that was assigned in front of the function, or of an eval in it, becomes the local
		v.Attr &^= vars.Temporary
		return v
	}
	if own := sh.vars.GetAt(sym, d.level); outer == nil || own != nil && own.Level() == d.level {
		return sh.vars.Declare(sym, d.level)
	}
	v := sh.vars.Declare(sym, d.level)
	switch {
	case d.flags.has('I') || sh.on(optLocalvarInherit):
		v.CopyValue(outer)
		v.Attr = outer.Attr &^ (vars.NameRef | vars.Temporary | vars.Dynamic | vars.ReadOnly)
	case outer.Is(vars.Temporary):
		v.CopyValue(outer)
	}
	if outer.Is(vars.Export) {
		sh.vars.Export(v)
	}
	sh.changed(sym)
	return v
}

// keepTemporary makes the value in `x=1 export x` outlast the command.
func (sh *Shell) keepTemporary(v *vars.Var) {
	sh.vars.Remove(v.Sym, v.Level())
	kept := sh.vars.Edit(v.Sym)
	kept.CopyValue(v)
	kept.Attr |= v.Attr &^ vars.Temporary
}

func (d *declarer) setAttributes(o *operand, v *vars.Var) bool {
	add := d.add &^ vars.ReadOnly
	if d.anyScope && !o.assigns {
		add &^= anyArray
	}
	switch {
	case d.drop&anyArray&v.Attr != 0:
		return d.fail("%s: cannot destroy array variables in this way", o.name)
	case add&vars.Associative != 0 && v.Is(vars.Indexed):
		return d.fail("%s: cannot convert indexed to associative array", o.name)
	case add&anyArray == vars.Indexed && v.Is(vars.Associative):
		return d.fail("%s: cannot convert associative to indexed array", o.name)
	case add&vars.NameRef != 0 && v.Is(anyArray):
		return d.fail("%s: reference variable cannot be an array", o.name)
	case add&vars.NameRef != 0 && !o.assigns && v.IsSet():
		text, _ := v.Text()
		if !isReference(text) {
			return d.fail("`%s': invalid variable name for name reference", text)
		}
		d.sh.noteReference(text)
	case add&vars.Associative != 0:
		v.MakeArray(vars.Associative)
	case add&vars.Indexed != 0 || o.subscript != "":
		v.MakeArray(vars.Indexed)
	}
	const cases = vars.Upper | vars.Lower | vars.Capital
	if wanted := add & cases; wanted != 0 {
		if v.Attr &^= cases; wanted&(wanted-1) != 0 { // two of them cancel out
			add &^= cases
		}
	}
	if v.Attr = (v.Attr | add&^anyArray) &^ d.drop; v.Is(vars.Export) {
		d.sh.vars.Export(v)
	}
	return true
}

func isReference(text string) bool {
	_, _, ok := splitReference(text)
	return ok
}

func (d *declarer) assign(o *operand, at place, v *vars.Var) bool {
	sh := d.sh
	quotedList := !o.isList && strings.HasPrefix(o.value, "(") && strings.HasSuffix(o.value, ")")
	if quotedList && (d.add&anyArray != 0 || v.Is(anyArray) && o.subscript == "" && !d.anyScope) {
		list := sh.compiler().compound(o.value)
		if list == nil {
			_, _, err := source.Elements(o.value)
			if err != nil {
				sh.reportSyntax(err, "array assign")
			}
			return false
		}
		return sh.storeElements(v, list.expand(sh, v.Is(vars.Associative)), o.mode)
	}
	switch {
	case o.isList && o.subscript != "":
		sh.errorf("%s[%s]: cannot assign list to array member", o.name, o.subscript)
		return false
	case o.isList:
		return sh.storeElements(v, o.elements, o.mode)
	case o.subscript != "":
		if at = sh.compiler().subscript(o.subscript).locate(sh, at); at.Invalid {
			return sh.assign(at, o.value, o.mode)
		}
	}
	return sh.store(v, at, o.value, o.mode)
}
