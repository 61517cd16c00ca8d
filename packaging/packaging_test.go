package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"
)

func TestTheNoticeIsCurrent(t *testing.T) {
	kept, err := os.ReadFile("../NOTICE")
	if err != nil {
		t.Fatal(err)
	}
	if want, err := notice(); err != nil || tidy(kept) != want {
		t.Errorf(`NOTICE is behind the libraries; run "go run ./packaging -notice" (error: %v)`, err)
	}
}

// The module that holds the grammars lacks their licences, so nothing else would notice a new one.
func TestEveryGrammarIsCredited(t *testing.T) {
	linked, err := run([]string{"CGO_ENABLED=1"}, "go", "list", "-deps", mainPackage)
	if err != nil {
		t.Fatal(err)
	}
	credits, _ := licences.ReadFile("licences/tree-sitter.txt")
	grammars := 0
	for path := range strings.FieldsSeq(linked) {
		if folder, ok := strings.CutPrefix(path, "github.com/smacker/go-tree-sitter/"); ok {
			grammar, _, _ := strings.Cut(strings.Replace(folder, "golang", "go", 1), "/")
			if grammars++; !bytes.Contains(credits, []byte("-"+grammar+",")) && !bytes.Contains(credits, []byte("-"+grammar+")")) {
				t.Errorf("licences/tree-sitter.txt does not credit tree-sitter-%s", grammar)
			}
		}
	}
	if grammars == 0 {
		t.Error("no grammar was found")
	}
}

func TestAZipHoldsItsFiles(t *testing.T) {
	archive, err := zipped("top", tree{"bin/bashy.exe": {[]byte("program"), 0o755}}, time.Unix(1e9, 0).UTC())
	if err != nil {
		t.Fatal(err)
	}
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	if data, err := fs.ReadFile(reader, "top/bin/bashy.exe"); string(data) != "program" {
		t.Errorf("got %q, %v", data, err)
	}
}
