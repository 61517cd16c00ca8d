package conformance

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/bashy/bashy/conformance/internal/rig"
)

func TestVersionTellsWhatTheBinaryDoes(t *testing.T) {
	app := newProject(t)
	told := rig.JSON[struct {
		OS, Bash   string
		TreeSitter bool `json:"tree_sitter"`
		Languages  []string
		RingFormat int `json:"ring_format"`
		Tools      int
	}](app, "version")

	app.Bashy("todo", "add", "Make a ring")
	if format := app.Git("--git-dir", app.Bashy("ring", "path"), "show", "main:format"); format != fmt.Sprint("bashy ring ", told.RingFormat) {
		t.Errorf("it tells of format %d, and writes %q", told.RingFormat, format)
	}
	if banner := app.Bashy("--version"); !strings.HasPrefix(banner, "GNU bash, version "+told.Bash+"(") {
		t.Errorf("it tells of Bash %s, and --version says %q", told.Bash, banner)
	}
	if listed := strings.Count(app.Bashy("commands"), "\tuserland\t"); listed != told.Tools || told.OS != runtime.GOOS {
		t.Errorf("it lists %d tools, and tells %+v", listed, told)
	}
	app.WriteFile("a.py", "def found(): pass\n")
	parses := strings.Contains(app.Try("bashy", "ast", "symbols").Stdout, "found")
	if parses != told.TreeSitter || parses != slices.Contains(told.Languages, "python") {
		t.Errorf("parsing Python is %v, and it tells %+v", parses, told)
	}
}
