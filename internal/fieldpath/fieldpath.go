// Package fieldpath reads and sets the fields of a struct by dotted JSON paths
// such as cli.launch.exec or aliases.0. A field's help tag describes it, and
// the tag "-" hides it. It imports only fault.
package fieldpath

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/bashy/bashy/internal/fault"
)

// Field is one settable path.
type Field struct {
	Path string `json:"path"`
	Type string `json:"type"` // text, number, boolean, duration or list
	Help string `json:"help"`

	value reflect.Value
}

// Fields lists the paths of the struct that record points to.
func Fields(record any) []Field { return appendFields(nil, "", reflect.ValueOf(record).Elem()) }

func appendFields(fields []Field, prefix string, record reflect.Value) []Field {
	for i := range record.NumField() {
		declared, value := record.Type().Field(i), record.Field(i)
		name, _, _ := strings.Cut(declared.Tag.Get("json"), ",")
		switch {
		case !declared.IsExported(), declared.Tag.Get("help") == "-":
		case declared.Anonymous:
			fields = appendFields(fields, prefix, value)
		case value.Kind() == reflect.Struct:
			fields = appendFields(fields, prefix+name+".", value)
		default:
			fields = append(fields, Field{prefix + name, typeName(value), declared.Tag.Get("help"), value})
		}
	}
	return fields
}

func typeName(value reflect.Value) string {
	switch value.Interface().(type) {
	case time.Duration:
		return "duration"
	case int:
		return "number"
	case bool:
		return "boolean"
	case []string:
		return "list"
	}
	return "text"
}

// Lines is the field's value, with a line for each item of a list.
func (f Field) Lines() []string {
	switch value := f.value.Interface().(type) {
	case []string:
		return value
	case time.Duration:
		return []string{value.String()}
	case int:
		return []string{strconv.Itoa(value)}
	case bool:
		return []string{strconv.FormatBool(value)}
	}
	return []string{f.value.String()}
}

// IsZero says that the field is not set.
func (f Field) IsZero() bool { return f.value.IsZero() || f.Type == "list" && f.value.Len() == 0 }

// find resolves a path. index is -1 unless the path names an item of a list.
func find(record any, path string) (field Field, index int, err error) {
	var paths []string
	for _, field := range Fields(record) {
		if field.Path == path {
			return field, -1, nil
		}
		if rest, ok := strings.CutPrefix(path, field.Path+"."); ok && field.Type == "list" {
			if index, err := strconv.Atoi(rest); err == nil && index >= 0 {
				return field, index, nil
			}
		}
		paths = append(paths, field.Path)
	}
	return field, 0, fault.Usage("there is no field %q", path).Hintf("the fields are %s", strings.Join(paths, ", ")).Suggest(path, paths)
}

// Get returns the Lines of the field, or of the item of a list, at a path.
func Get(record any, path string) ([]string, error) {
	field, index, err := find(record, path)
	switch {
	case err != nil:
		return nil, err
	case index < 0:
		return field.Lines(), nil
	case index >= field.value.Len():
		return nil, fault.NotFound("%s has only %d items", field.Path, field.value.Len())
	}
	return field.Lines()[index : index+1], nil
}

// Changes are the flags --set and --unset, for a verb's struct to embed.
type Changes struct {
	Set   []string `sep:"none" placeholder:"PATH=VALUE" help:"Set a field. A list takes commas, or PATH.N for one item. May be repeated."`
	Unset []string `sep:"none" placeholder:"PATH" help:"Clear a field, or drop PATH.N from a list. May be repeated."`
}

// ApplyTo changes the struct that record points to: first all of Unset, then Set.
func (c Changes) ApplyTo(record any) error {
	for _, path := range c.Unset {
		field, index, err := find(record, path)
		if err != nil {
			return err
		}
		if index < 0 {
			field.value.SetZero()
		} else if list := field.Lines(); index < len(list) {
			field.value.Set(reflect.ValueOf(append(list[:index:index], list[index+1:]...)))
		}
	}
	for _, assignment := range c.Set {
		path, text, ok := strings.Cut(assignment, "=")
		if !ok {
			return fault.Usage("--set needs PATH=VALUE, not %q", assignment).Hintf("add the value after an equals sign")
		}
		field, index, err := find(record, path)
		if err == nil {
			err = field.set(index, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f Field) set(index int, text string) error {
	var value any
	var err error
	switch f.Type {
	case "duration":
		value, err = time.ParseDuration(text)
	case "number":
		value, err = strconv.Atoi(text)
	case "boolean":
		value, err = strconv.ParseBool(text)
	case "list":
		return f.setList(index, text)
	default:
		value = text
	}
	if err != nil {
		return fault.Usage("%s is a %s, and %q is not one", f.Path, f.Type, text).Hintf("correct the value")
	}
	f.value.Set(reflect.ValueOf(value).Convert(f.value.Type()))
	return nil
}

func (f Field) setList(index int, text string) error {
	list := append([]string{}, f.Lines()...)
	switch {
	case index < 0:
		list = nil
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				list = append(list, item)
			}
		}
	case index < len(list):
		list[index] = text
	case index == len(list):
		list = append(list, text)
	default:
		return fault.Usage("%s has %d items, so there is no %s.%d", f.Path, len(list), f.Path, index).Hintf("set %s.%d first", f.Path, len(list))
	}
	f.value.Set(reflect.ValueOf(list))
	return nil
}
