package text

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"math"

	"github.com/bashy/bashy/shell/internal/userland/cli"
)

// Base64 is base64.
var Base64 = cli.Tool{
	Name: "base64", Summary: "Encode or decode base64", Usage: "[OPTION]... [FILE]",
	Example: "echo hello | base64", Effects: "read", Main: runBase64,
	Options: `
		-d --decode  decode
		-i --ignore-garbage  when decoding, skip what is not base64
		-w --wrap=N  wrap at N columns, not 76; 0 for never`,
}

func runBase64(r *cli.Run) {
	r.NeedOperands(0, 1)
	wrap := r.Int(r.Value("w", "76"), 0, "invalid wrap size")
	r.Must(r.MustOpen(r.Inputs()[0]).Use(func(in *cli.Reader) {
		if r.Has("d") {
			decodeBase64(r, in)
		} else {
			encodeBase64(in, r.Out, cmp.Or(wrap, math.MaxInt))
		}
	}), "read error")
}

func encodeBase64(in *cli.Reader, out *cli.Writer, wrap int) {
	var encoded []byte
	column := 0
	for !in.AtEnd() {
		encoded = base64.StdEncoding.AppendEncode(encoded[:0], in.Block(3*cli.BufferSize/8))
		rest := encoded
		for len(rest) >= wrap-column {
			out.Line(rest[:wrap-column], '\n')
			rest, column = rest[wrap-column:], 0
		}
		out.Bytes(rest)
		column += len(rest)
	}
	if column > 0 && wrap != math.MaxInt {
		out.Byte('\n')
	}
}

func decodeBase64(r *cli.Run, in *cli.Reader) {
	skipped := [256]bool{'\n': true}
	if r.Has("i") {
		for b := range skipped {
			skipped[b] = !inBase64(rune(b)) && b != '='
		}
	}
	var pending, decoded []byte
	for more := true; more; {
		chunk := in.Chunk()
		pending, more = append(pending, deleteBytes(chunk, &skipped)...), chunk != nil
		rest := pending
		for len(rest) >= 4 || !more && len(rest) > 0 {
			// Encoded texts may follow each other, so padding ends only a part.
			end := cmp.Or(len(rest)/4*4, len(rest))
			if padding := bytes.IndexByte(rest[:end], '='); padding >= 0 {
				end = min(padding/4*4+4, end)
			}
			var err error
			decoded, err = base64.StdEncoding.AppendDecode(decoded[:0], rest[:end])
			if err != nil || bytes.IndexByte(rest[:end], '\r') >= 0 {
				valid := len(rest) - len(bytes.TrimLeftFunc(rest, inBase64))
				decoded, _ = base64.RawStdEncoding.AppendDecode(decoded[:0], rest[:valid]) // what came before the fault
				r.Out.Bytes(decoded)
				r.Fatalf("invalid input")
			}
			r.Out.Bytes(decoded)
			rest = rest[end:]
		}
		pending = append(pending[:0], rest...)
	}
}

func inBase64(c rune) bool {
	return 'A' <= c && c <= 'Z' || 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '+' || c == '/'
}
