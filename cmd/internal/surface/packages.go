package surface

import (
	"fmt"
	"go/constant"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/bashy/bashy/internal/fault"
)

const (
	module       = "github.com/bashy/bashy/"
	faultPackage = module + "internal/fault"
)

// addPackages reads the compiler's own account of the public packages, and of the error codes.
func (f *Facts) addPackages() error {
	list := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", module+"shell/...", faultPackage)
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	for line := range strings.Lines(string(listing)) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.Contains(path+"/", "/internal/") && path != faultPackage {
			continue
		}
		open := func(string) (io.ReadCloser, error) { return os.Open(export) }
		loaded, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(path)
		if err != nil {
			return err
		}
		for _, name := range loaded.Scope().Names() {
			if object := loaded.Scope().Lookup(name); path == faultPackage {
				f.addStatus(object)
			} else if object.Exported() {
				f.addObject("package "+strings.TrimPrefix(path, module), object)
			}
		}
	}
	return nil
}

func (f *Facts) addStatus(object types.Object) {
	if code, ok := object.(*types.Const); ok && spell(code.Type()) == "fault.Code" {
		name := constant.StringVal(code.Val())
		f.add(everyVerb, "the error code %s exits with %d", name, fault.Code(name).Status())
	}
}

func (f *Facts) addObject(subject string, object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		f.add(subject, "const %s %s = %s", object.Name(), spell(object.Type()), object.Val().ExactString())
	case *types.Var:
		f.add(subject, "var %s %s", object.Name(), spell(object.Type()))
	case *types.Func:
		f.add(subject, "func %s%s", object.Name(), strings.TrimPrefix(spell(object.Type()), "func"))
	case *types.TypeName:
		f.addType(subject, object.Name(), object.Type())
	}
}

// addType gives a struct a line for each field, since it may gain more. An
// interface may not, so it is one line.
func (f *Facts) addType(subject, name string, t types.Type) {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		f.add(subject, "type %s struct", name)
		for field := range fields.Fields() {
			if field.Exported() {
				f.add(subject, "field %s.%s %s", name, field.Name(), spell(field.Type()))
			}
		}
	} else {
		f.add(subject, "type %s %s", name, spell(t.Underlying()))
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method.Obj().Exported() {
			f.add(subject, "method %s.%s%s", name, method.Obj().Name(), strings.TrimPrefix(spell(method.Type()), "func"))
		}
	}
}

// spell leaves out the names of a function's parameters, which bind nobody.
func spell(t types.Type) string {
	if function, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil, unnamed(function.Params()), unnamed(function.Results()), function.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}

func unnamed(parameters *types.Tuple) *types.Tuple {
	var bare []*types.Var
	for parameter := range parameters.Variables() {
		bare = append(bare, types.NewParam(token.NoPos, nil, "", parameter.Type()))
	}
	return types.NewTuple(bare...)
}
