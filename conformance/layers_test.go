package conformance

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/bashy/bashy/"

// layers is the top folders, each of which may import only itself and those after it.
var layers = []string{"cmd", "weave", "dag", "shape", "certificates", "rings", "internal", "shell", "objects"}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layerOf := func(path string) string {
		top, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/")
		return top
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := layerOf(paths[0])
		for _, imported := range paths[1:] {
			to, ours := layerOf(imported), strings.HasPrefix(imported, module)
			switch {
			case from == "conformance" || from == "examples":
			case ours && (slices.Index(layers, to) < slices.Index(layers, from) || from == "shell" && to != from || !slices.Contains(layers, from)),
				strings.HasPrefix(imported, "github.com/go-git/") && from != "objects",
				strings.HasPrefix(imported, "github.com/alecthomas/kong") && from != "cmd":
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
