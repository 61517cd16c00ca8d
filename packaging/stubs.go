package main

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"
)

// stubFormat is a text-based library: all that a linker needs of the real one.
const stubFormat = `--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: '%s'
current-version: 1
compatibility-version: 0
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ %s ]
...
`

// writeStubs lets zig link for macOS without Apple's SDK. zig knows libSystem.
// Go's standard library calls a few other libraries, and its source names each
// function with the library that has it.
func writeStubs(t target, dir string) error {
	sources, err := run(append(t.env(), "CGO_ENABLED=1"), "go", "list", "-deps", "-f",
		`{{if .Standard}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`, mainPackage)
	if err != nil {
		return err
	}
	imported := regexp.MustCompile(`(?m)^//go:cgo_import_dynamic \S+ (\w\w+) "(.+)"`)
	symbols := map[string][]string{}
	for name := range strings.FieldsFuncSeq(sources, func(r rune) bool { return r == '\n' }) {
		source, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		for _, match := range imported.FindAllStringSubmatch(string(source), -1) {
			symbols[match[2]] = append(symbols[match[2]], "_"+match[1])
		}
	}
	stubs := tree{}
	for library, names := range symbols {
		name, _, _ := strings.Cut(path.Base(library), ".")
		if name == "libSystem" {
			continue
		}
		if strings.Contains(library, ".framework/") {
			name = name + ".framework/" + name
		}
		stubs[name+".tbd"] = file{fmt.Appendf(nil, stubFormat, library, strings.Join(names, ", ")), 0o644}
	}
	return stubs.write(dir)
}
