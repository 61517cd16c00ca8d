package fieldpath

import (
	"slices"
	"strings"
	"testing"
	"time"
)

type sample struct {
	Name  string        `json:"name"`
	Count int           `json:"count"`
	Wait  time.Duration `json:"wait"`
	CLI   struct {
		On   bool     `json:"on"`
		Args []string `json:"args"`
	} `json:"cli"`
}

func FuzzWhatIsSetCanBeRead(f *testing.F) {
	for _, path := range []string{"name", "count", "wait", "cli.on", "cli.args", "cli.args.1", "cli.args.99999999999"} {
		f.Add(path, "1")
	}
	f.Fuzz(func(t *testing.T, path, value string) {
		var record sample
		record.CLI.Args = []string{"first"}
		if strings.Contains(path, "=") || (Changes{Set: []string{path + "=" + value}}).ApplyTo(&record) != nil {
			return
		}
		lines, err := Get(&record, path)
		if isText := path == "name" || strings.HasPrefix(path, "cli.args."); err != nil || isText && !slices.Equal(lines, []string{value}) {
			t.Errorf("%s=%q reads as %q: %v", path, value, lines, err)
		}
		if err := (Changes{Unset: []string{path}}).ApplyTo(&record); err != nil {
			t.Error(err)
		}
	})
}
