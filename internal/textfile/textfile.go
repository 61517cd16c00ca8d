// Package textfile reads the text files that people bring, however they were
// saved. It imports nothing else of the project.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file's text, with no byte order mark and with plain newlines.
func Read(path string, limitMiB int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > int64(limitMiB)<<20 {
		return "", errTooLarge(limitMiB)
	}
	return ReadFrom(file, limitMiB)
}

// ReadFrom is Read for a stream.
func ReadFrom(stream io.Reader, limitMiB int) (string, error) {
	limit := limitMiB << 20
	data, err := io.ReadAll(io.LimitReader(stream, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", errTooLarge(limitMiB)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	text := string(data)
	if err != nil || strings.Contains(text, "\x00") {
		return "", errors.New("it is not UTF-8 text, or holds a NUL; save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

func errTooLarge(limitMiB int) error {
	return fmt.Errorf("it is larger than the limit of %d MiB", limitMiB)
}
