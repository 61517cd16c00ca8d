package main

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// licences are those of code that reaches the binary without a Go module of its own.
//
//go:embed licences
var licences embed.FS

func unlisted() []struct{ what, file string } {
	return []struct{ what, file string }{
		{"tree-sitter and its grammars, inside github.com/smacker/go-tree-sitter", "tree-sitter.txt"},
		{"ICU's UTF-8 and UTF-16 headers, inside tree-sitter", "icu.txt"},
		{"musl, in the releases for Linux", "musl.txt"},
		{"The mingw-w64 runtime, in the release for Windows", "mingw-w64.txt"},
		{"Zig's compiler runtime, in the releases", "zig.txt"},
	}
}

const noticeHeading = `bashy
Copyright 2026 The bashy authors

Licensed under the Apache License, Version 2.0, which is in the file LICENSE.

The binary includes the following work of others. Where that offers a choice
between a BSD licence and the GPL, bashy takes the BSD licence.
This file is written by "go run ./packaging -notice".
`

func writeNotice() error {
	text, err := notice()
	if err != nil {
		return err
	}
	return os.WriteFile("NOTICE", []byte(text), 0o666)
}

// notice gives a text that several works share only once. It names no
// versions, so it changes only when a licence does.
func notice() (string, error) {
	works, err := linkedWorks()
	if err != nil {
		return "", err
	}
	for _, other := range unlisted() {
		text, err := licences.ReadFile("licences/" + other.file)
		if err != nil {
			return "", err
		}
		works = append(works, work{other.what, tidy(text)})
	}
	var texts []string
	names := map[string][]string{}
	for _, w := range works {
		if names[w.licence] == nil {
			texts = append(texts, w.licence)
		}
		names[w.licence] = append(names[w.licence], w.name)
	}
	out, rule := noticeHeading, strings.Repeat("=", 78)
	for _, text := range texts {
		out += fmt.Sprintf("\n%s\n%s\n%[1]s\n\n%[3]s", rule, strings.Join(names[text], "\n"), text)
	}
	return out, nil
}

type work struct{ name, licence string }

// linkedWorks is Go's own library, and each module that any target links.
func linkedWorks() ([]work, error) {
	var modules []string
	for _, t := range targets() {
		listing, err := run(append(t.env(), "CGO_ENABLED=1"), "go", "list", "-deps", "-f",
			`{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}`, mainPackage)
		if err != nil {
			return nil, err
		}
		modules = append(modules, strings.Split(listing, "\n")...)
	}
	slices.Sort(modules)
	var works []work
	for _, line := range slices.Compact(modules) {
		path, dir, _ := strings.Cut(line, " ")
		licence, err := licenceIn(dir)
		if err != nil {
			return nil, err
		}
		// Go's authors give both these terms, and some distributions move GOROOT's copy.
		if path == "golang.org/x/sys" {
			works = append(works, work{"The Go runtime and standard library", licence})
		}
		works = append(works, work{path, licence})
	}
	return works, nil
}

func licenceIn(dir string) (licence string, err error) {
	isLegal := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)(\.txt|\.md)?$`)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var texts []string
	for _, entry := range entries {
		if isLegal.MatchString(entry.Name()) {
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return "", err
			}
			texts = append(texts, tidy(text))
		}
	}
	if len(texts) == 0 {
		return "", fmt.Errorf("%s has no licence file, so it may not be shipped", dir)
	}
	return strings.Join(texts, "\n"), nil
}

func tidy(text []byte) string {
	return strings.Trim(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n") + "\n"
}
