package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	module      = "github.com/bashy/bashy"
	mainPackage = module + "/cmd/bashy"
)

// target is a platform, with its names for C compilers.
type target struct {
	os, arch string
	zig, gcc string
}

// Linux gets musl, so that the binary is static and runs on any distribution.
func targets() []target {
	return []target{
		{"linux", "amd64", "x86_64-linux-musl", "x86_64-linux-gnu-gcc"},
		{"linux", "arm64", "aarch64-linux-musl", "aarch64-linux-gnu-gcc"},
		{"darwin", "amd64", "x86_64-macos", ""},
		{"darwin", "arm64", "aarch64-macos", ""},
		{"windows", "amd64", "x86_64-windows-gnu", "x86_64-w64-mingw32-gcc"},
	}
}

func (t target) String() string { return t.os + "/" + t.arch }

func (t target) env() []string { return []string{"GOOS=" + t.os, "GOARCH=" + t.arch} }

func (t target) executable() string {
	if t.os == "windows" {
		return "bashy.exe"
	}
	return "bashy"
}

// targetsNamed takes no names for all.
func targetsNamed(names []string) ([]target, error) {
	for _, name := range names {
		if !slices.ContainsFunc(targets(), func(t target) bool { return t.String() == name }) {
			return nil, fmt.Errorf("there is no target %q; there are %v, and flags go before the folder", name, targets())
		}
	}
	return slices.DeleteFunc(targets(), func(t target) bool { return len(names) > 0 && !slices.Contains(names, t.String()) }), nil
}

// compiler is the best C compiler for the target that this machine has, or "".
func (t target) compiler() string {
	switch {
	case t.os == "windows" && installed(t.gcc): // zig would first compile mingw's whole runtime
		return t.gcc
	case installed("zig"):
		return "zig cc -target " + t.zig
	case installed(t.gcc):
		return t.gcc
	case t.os == runtime.GOOS && t.arch == runtime.GOARCH && installed("cc"):
		return "cc"
	}
	return ""
}

// compile returns the binary.
func (r *release) compile(t target) ([]byte, error) {
	if r.binary != "" {
		return os.ReadFile(r.binary)
	}
	cc := t.compiler()
	env := append(t.env(), "CGO_ENABLED=1", "CC="+cc)
	linker := []string{
		"-s", "-w",
		"-buildid=" + r.version + "/" + t.String(), // Go's own would depend on the scratch folder's name
		"-X", module + "/cmd/internal/build.stamped=" + r.version + "," + r.commit,
		"-X", "'" + module + "/cmd/internal/setup.stampedURL=" + r.source + "'",
	}
	log.Printf("%s: compiling with %s", t, cmp.Or(cc, "Go alone"))
	switch zig := strings.HasPrefix(cc, "zig "); {
	case cc == "":
		log.Printf("%s: WITHOUT tree-sitter, since there is no C compiler for it; install zig", t)
		env = append(env, "CGO_ENABLED=0")
	case t.os == "linux" && zig:
		linker = append(linker, "-extldflags", "-s") // for zig, the -g that Go passes after its own -s undoes that
	case t.os == "linux":
		log.Printf("%s: it will need this compiler's glibc or a later one; install zig for a static binary", t)
	case t.os == "darwin" && zig:
		stubs := filepath.Join(r.scratch, "stubs-"+t.arch)
		if err := writeStubs(t, stubs); err != nil {
			return nil, err
		}
		linker = append(linker, fmt.Sprintf(`-extldflags '-L%s -F%[1]s'`, stubs))
	}
	output := filepath.Join(r.scratch, t.executable())
	if _, err := run(env, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags", strings.Join(linker, " "), "-o", output, mainPackage); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}
