package awk

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bashy/bashy/shell/internal/userland/cli"
)

// subscript is a whole number or, if text is not empty or number is -1, any other key.
type subscript struct {
	number int
	text   string
}

func textSubscript(key string) subscript {
	if key != "" && len(key) < 10 && cli.IsDigit(key[0]) && (key[0] != '0' || key == "0") {
		n := 0
		for i := range len(key) {
			if !cli.IsDigit(key[i]) {
				return subscript{-1, key}
			}
			n = 10*n + int(key[i]-'0')
		}
		return subscript{number: n}
	}
	return subscript{-1, key}
}

func (m *machine) subscriptOf(v value) subscript {
	if v.kind == numeric && 0 <= v.number && v.number < 1e9 && v.number == float64(int(v.number)) {
		return subscript{number: int(v.number)}
	}
	return textSubscript(m.toText(v))
}

type element struct {
	value
	order int // when it was added
}

// array keeps the elements from 1 up in a slice, since that is what split and
// NR make. "for in" visits numbers in order, then the rest as they were added.
type array struct {
	dense   []value
	numbers map[int]*element
	texts   map[string]*element
	added   int
}

func (a *array) length() int { return len(a.dense) + len(a.numbers) + len(a.texts) }

func (a *array) clear() { *a = array{dense: a.dense[:0]} }

// find gives a pointer that is valid until the array changes, or nil.
func (a *array) find(key subscript) *value {
	var found *element
	switch {
	case key.number < 0:
		found = a.texts[key.text]
	case uint(key.number-1) < uint(len(a.dense)):
		return &a.dense[key.number-1]
	default:
		found = a.numbers[key.number]
	}
	if found == nil {
		return nil
	}
	return &found.value
}

// at is find that adds what is missing.
func (a *array) at(key subscript) *value {
	if found := a.find(key); found != nil {
		return found
	}
	if key.number == len(a.dense)+1 {
		a.dense = append(a.dense, value{})
		return &a.dense[key.number-1]
	}
	a.makeMaps()
	a.added++
	added := &element{order: a.added}
	if key.number < 0 {
		a.texts[strings.Clone(key.text)] = added // the key must not pin a whole record
	} else {
		a.numbers[key.number] = added
	}
	return &added.value
}

func (a *array) makeMaps() {
	if a.texts == nil {
		a.texts, a.numbers = map[string]*element{}, map[int]*element{}
	}
}

func (a *array) remove(key subscript) {
	switch {
	case key.number < 0:
		delete(a.texts, key.text)
	case uint(key.number-1) < uint(len(a.dense)):
		for i, v := range a.dense[key.number:] {
			a.makeMaps()
			a.numbers[key.number+1+i] = &element{value: v}
		}
		a.dense = a.dense[:key.number-1]
	default:
		delete(a.numbers, key.number)
	}
}

func (a *array) keys() []value {
	numbers := slices.Collect(maps.Keys(a.numbers))
	for i := range a.dense {
		numbers = append(numbers, i+1)
	}
	slices.Sort(numbers)
	keys := make([]value, 0, a.length())
	for _, n := range numbers {
		keys = append(keys, input(strconv.Itoa(n)))
	}
	// An input's number is never looked at, so it can carry the order.
	for key, found := range a.texts {
		keys = append(keys, value{fromInput, float64(found.order), key})
	}
	slices.SortFunc(keys[len(numbers):], func(a, b value) int { return cmp.Compare(a.number, b.number) })
	return keys
}
