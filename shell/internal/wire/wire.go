// Package wire carries a Go value to another run of the same binary. Unlike
// JSON it keeps strings as bytes, and unlike gob it costs nothing at start-up.
// It imports nothing of the project.
package wire

import (
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
)

// Codec handles structs of exported fields, slices, pointers, strings,
// integers, booleans, and interfaces that hold one of its Types.
type Codec struct{ Types []reflect.Type }

// Encode returns the bytes of the value that pointer points to.
func (c Codec) Encode(pointer any) []byte { return c.encode(nil, reflect.ValueOf(pointer).Elem()) }

func (c Codec) encode(out []byte, v reflect.Value) []byte {
	number := func(n int64) []byte { return binary.AppendVarint(out, n) }
	switch kind := v.Kind(); {
	case v.IsZero():
		return number(0)
	case kind == reflect.Bool:
		return number(1)
	case v.CanInt():
		return number(v.Int())
	case v.CanUint():
		return number(int64(v.Uint()))
	case kind == reflect.String:
		return append(number(int64(v.Len())), v.String()...)
	case kind == reflect.Pointer:
		return c.encode(number(1), v.Elem())
	case kind == reflect.Interface:
		return c.encode(number(int64(slices.Index(c.Types, v.Elem().Type())+1)), v.Elem())
	case kind == reflect.Slice:
		out = number(int64(v.Len()))
		for i := range v.Len() {
			out = c.encode(out, v.Index(i))
		}
	default:
		out = number(1)
		for i := range v.NumField() {
			out = c.encode(out, v.Field(i))
		}
	}
	return out
}

// errCorrupt says that the bytes did not come from Encode.
var errCorrupt = errors.New("malformed state")

// Decode fills the zero value that pointer points to.
func (c Codec) Decode(data []byte, pointer any) error {
	_, err := c.decode(data, reflect.ValueOf(pointer).Elem())
	return err
}

func (c Codec) decode(data []byte, v reflect.Value) (rest []byte, err error) {
	n, size := binary.Varint(data)
	if size <= 0 {
		return nil, errCorrupt
	}
	data = data[size:]
	switch kind := v.Kind(); {
	case n == 0:
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(n)
	case v.CanUint():
		v.SetUint(uint64(n))
	case kind == reflect.Interface && n > 0 && n <= int64(len(c.Types)):
		held := reflect.New(c.Types[n-1]).Elem()
		data, err = c.decode(data, held)
		v.Set(held)
	case kind == reflect.Interface || n < 0 || n > int64(len(data)):
		return nil, errCorrupt
	case kind == reflect.String:
		v.SetString(string(data[:n]))
		data = data[n:]
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return c.decode(data, v.Elem())
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), int(n), int(n)))
		for i := 0; i < v.Len() && err == nil; i++ {
			data, err = c.decode(data, v.Index(i))
		}
	default:
		for i := 0; i < v.NumField() && err == nil; i++ {
			data, err = c.decode(data, v.Field(i))
		}
	}
	return data, err
}
