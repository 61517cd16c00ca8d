package conformance

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bashy/bashy/conformance/internal/rig"
)

func inGoSource(b *testing.B) rig.Place {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	return rig.NewMachine(b, b.TempDir()).In(filepath.Join(strings.TrimSpace(string(root)), "src"))
}

func BenchmarkRefsAgainstAstGrepOnGosSource(b *testing.B) {
	if _, err := exec.LookPath("ast-grep"); err != nil {
		b.Skip("ast-grep is not on PATH")
	}
	source := inGoSource(b)
	refs := func() { source.Bashy("ast", "refs", "NewReader", "--lang", "go") }
	refs()
	rig.Compare(b,
		func() time.Duration { return rig.Timed(refs) },
		func() time.Duration {
			return rig.Timed(func() { source.Must("ast-grep", "run", "--lang", "go", "--pattern", "NewReader", ".") })
		})
}

// declaredByGo is each top-level declaration, as "PATH NAME", of the files that go/parser accepts.
func declaredByGo(b *testing.B, root string) (declared map[string]int, parsed map[string]bool) {
	declared, parsed = map[string]int{}, map[string]bool{}
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil
		}
		path = filepath.ToSlash(path[len(root)+1:])
		parsed[path] = true
		ast.Inspect(file, func(node ast.Node) bool {
			var names []*ast.Ident
			switch node := node.(type) {
			case *ast.FuncDecl:
				names = append(names, node.Name)
			case *ast.TypeSpec:
				names = append(names, node.Name)
			case *ast.ValueSpec:
				names = node.Names
			}
			for _, name := range names {
				declared[path+" "+name.Name]++
			}
			return names == nil
		})
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	return declared, parsed
}

// BenchmarkSymbolsAgreeWithGoParser reports what both find, of what either does.
func BenchmarkSymbolsAgreeWithGoParser(b *testing.B) {
	source := inGoSource(b)
	for b.Loop() {
		declared, parsed := declaredByGo(b, source.Dir)
		both, either := 0, 0
		for _, count := range declared {
			either += count
		}
		for _, symbol := range rig.JSON[struct{ Symbols []struct{ Path, Name string } }](source, "ast", "symbols", "--lang", "go").Symbols {
			if key := fmt.Sprint(symbol.Path, " ", symbol.Name); declared[key] > 0 {
				declared[key]--
				both++
			} else if parsed[symbol.Path] {
				either++
			}
		}
		b.ReportMetric(100*float64(both)/float64(either), "%-agreed")
		b.ReportMetric(float64(either), "declarations")
	}
}
