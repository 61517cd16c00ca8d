package surface

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Field is one place in a JSON document.
type Field struct {
	Path string // such as .hits[].slug; {} stands for any key of an object
	Type string
}

// Fields lists the places in the JSON of a struct, parents first. It panics at
// a type whose JSON it cannot foresee, rather than pin a guess.
func Fields(result reflect.Type) []Field {
	var w fieldWalk
	w.members("", result)
	return w.found
}

type fieldWalk struct {
	found []Field
	open  []reflect.Type // the structs that the walk is inside
}

const (
	orNull   = " or null"
	orAbsent = " or absent"
)

func (w *fieldWalk) members(path string, object reflect.Type) {
	w.open = append(w.open, object)
	defer func() { w.open = w.open[:len(w.open)-1] }()
	for member := range object.Fields() {
		name, options, _ := strings.Cut(member.Tag.Get("json"), ",")
		target := member.Type
		if target.Kind() == reflect.Pointer {
			target = target.Elem()
		}
		switch {
		case name == "-":
		case member.Anonymous && name == "" && target.Kind() == reflect.Struct:
			w.members(path, target)
		case !member.IsExported():
		case strings.Contains(options, "omit"):
			w.value(path+"."+cmp.Or(name, member.Name), target, orAbsent)
		case target != member.Type:
			w.value(path+"."+cmp.Or(name, member.Name), target, orNull)
		default:
			w.value(path+"."+cmp.Or(name, member.Name), target, "")
		}
	}
}

func (w *fieldWalk) value(path string, t reflect.Type, doubt string) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	kind := kindOf(t)
	if slices.Contains(w.open, t) {
		kind = "object like the one that holds it"
	}
	w.found = append(w.found, Field{path, kind + doubt})
	switch kind {
	case "list":
		if element := kindOf(t.Elem()); element == "object" || element == "list" || element == "map" {
			w.value(path+"[]", t.Elem(), "")
		} else {
			w.found[len(w.found)-1].Type = "list of " + element + doubt
		}
	case "map":
		w.value(path+"{}", t.Elem(), "")
	case "object":
		w.members(path, t)
	}
}

func kindOf(t reflect.Type) string {
	zero := reflect.Zero(t)
	switch methods := reflect.PointerTo(t); {
	case t == reflect.TypeFor[time.Time]():
		return "time"
	case t == reflect.TypeFor[json.RawMessage](), t.Kind() == reflect.Interface:
		return "any"
	case methods.Implements(reflect.TypeFor[json.Marshaler]()):
		panic("the JSON of " + t.String() + " is its own: say in kindOf what it is")
	case t.Kind() == reflect.String, methods.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return "string"
	case t.Kind() == reflect.Pointer:
		return kindOf(t.Elem())
	case t.Kind() == reflect.Bool:
		return "boolean"
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "base64"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return "list"
	case t.Kind() == reflect.Map:
		return "map"
	case t.Kind() == reflect.Struct:
		return "object"
	}
	panic(t.String() + " has no JSON")
}
