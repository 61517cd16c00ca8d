package userland_test

import (
	"archive/tar"
	"bytes"
	"testing"

	"github.com/bashy/bashy/conformance/internal/rig"
)

func TestTarWritesOnlyUnderItsDirectory(t *testing.T) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, header := range []tar.Header{
		{Name: "../escaped"},
		{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."},
		{Name: "up/escaped"},
		{Name: "hard", Typeflag: tar.TypeLink, Linkname: "up/nums"},
		{Name: "/absolute"},
	} {
		if err := writer.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
	}
	got := outcome(t, rig.Binary(), "/nonexistent", "mkdir in; tar xC in 2>/dev/null; echo $? esc* in/*", archive.String())
	if want := `"2 esc* in/absolute in/up\n", <nil>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestToolsWithNoGNUPeer(t *testing.T) {
	got := outcome(t, rig.Binary(), "/nonexistent", `b3sum </dev/null; echo '{"a":[1,"x"]}' | jq -rc --arg v w '.a, .a[1] + $v'`, "")
	if want := `"af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262  -\n[1,\"x\"]\nxw\n", <nil>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
