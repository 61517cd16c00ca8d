package conformance

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/bashy/bashy/"

// layers is the folders, each of which may import only itself and those after
// it. "internal" stands for the small packages there that are not named.
var layers = []string{"cmd", "internal/weave", "internal/dag", "internal/shape", "internal/certificates",
	"internal/rings", "internal", "shell", "internal/objects", "internal/platform"}

func layerOf(importPath string) string {
	folders := strings.Split(strings.TrimPrefix(importPath, module), "/")
	if len(folders) > 1 && slices.Contains(layers, folders[0]+"/"+folders[1]) {
		return folders[0] + "/" + folders[1]
	}
	return folders[0]
}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := layerOf(paths[0])
		for _, imported := range paths[1:] {
			to, ours := layerOf(imported), strings.HasPrefix(imported, module)
			switch {
			case from == "conformance" || from == "examples":
			case ours && (slices.Index(layers, to) < slices.Index(layers, from) || from == "shell" && to == "internal/objects" || !slices.Contains(layers, from)),
				strings.HasPrefix(imported, "github.com/go-git/") && from != "internal/objects",
				strings.HasPrefix(imported, "github.com/alecthomas/kong") && from != "cmd":
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
