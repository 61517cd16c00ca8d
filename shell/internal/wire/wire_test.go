package wire

import (
	"errors"
	"reflect"
	"testing"
)

type tree struct {
	Text     string
	Number   int
	Bits     uint64
	Flag     bool
	Next     *tree
	Children []any
}

func TestRoundTripAndTruncation(t *testing.T) {
	codec := Codec{Types: []reflect.Type{reflect.TypeFor[*tree]()}}
	sent := tree{"\xff\x00", -7, 1 << 63, true, &tree{}, []any{nil, &tree{Text: "leaf"}}}
	data := codec.Encode(&sent)
	var got tree
	if err := codec.Decode(data, &got); err != nil || !reflect.DeepEqual(got, sent) {
		t.Errorf("got %+v and the error %v", got, err)
	}
	for size := range data {
		if err := codec.Decode(data[:size], new(tree)); !errors.Is(err, errCorrupt) {
			t.Errorf("%d bytes of %d: got %v", size, len(data), err)
		}
	}
}
