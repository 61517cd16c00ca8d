// Packaging builds a release. Run it at the root of a git checkout.
//
//	go run ./packaging DIR [OS/ARCH...]   archives, Debian packages, install.sh and SHA256SUMS
//	go run ./packaging -notice            rewrite NOTICE
//
// docs/install.md tells what a release holds.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// release is what all the packages of one run share.
type release struct {
	revision
	dir, scratch string

	binary, source, maintainer string
}

func main() {
	log.SetFlags(0)
	r := &release{}
	flag.StringVar(&r.binary, "binary", "", "pack this `file`, built for this machine, and compile no bashy")
	flag.StringVar(&r.source, "source", "", "the git `URL` from which \"self install\" pins the source")
	flag.StringVar(&r.maintainer, "maintainer", "The bashy authors <bashy@example.invalid>", "the Debian packages' `contact`")
	noticeOnly := flag.Bool("notice", false, "rewrite NOTICE, and build nothing")
	flag.Usage = func() {
		log.Print("usage: go run ./packaging [flags] DIR [OS/ARCH...]")
		flag.PrintDefaults()
	}
	flag.Parse()
	var err error
	switch _, elsewhere := os.Stat(installer); {
	case elsewhere != nil:
		err = errors.New("run this at the root of the project")
	case *noticeOnly:
		err = writeNotice()
	case flag.NArg() == 0:
		flag.Usage()
		os.Exit(2)
	default:
		err = r.build(flag.Arg(0), flag.Args()[1:])
	}
	if err != nil {
		log.Fatal("packaging: ", err)
	}
}

func (r *release) build(dir string, names []string) error {
	if host := runtime.GOOS + "/" + runtime.GOARCH; r.binary != "" {
		if len(names) > 0 {
			return fmt.Errorf("-binary takes no targets: it is for %s", host)
		}
		names = []string{host}
	}
	chosen, err := targetsNamed(names)
	if err != nil {
		return err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder, so that no old file is taken for this release's", dir)
	}
	if r.revision, err = readRevision(); err != nil {
		return fmt.Errorf("a release is built from a git checkout: %w", err)
	}
	if r.scratch, err = os.MkdirTemp("", "bashy-release"); err != nil {
		return err
	}
	defer os.RemoveAll(r.scratch)
	share, err := r.share()
	if err != nil {
		return err
	}
	r.dir = dir
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, t := range chosen {
		if err := r.pack(t, share); err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
	}
	return r.finish()
}

func (r *release) pack(t target, share tree) error {
	binary, err := r.compile(t)
	if err != nil {
		return err
	}
	files := share.with(tree{"bin/" + t.executable(): {binary, 0o755}})
	if err := r.writeArchive(t, files); err != nil || t.os != "linux" {
		return err
	}
	return r.writeDeb(t, files)
}

const installer = "packaging/install.sh"

// finish adds the installer, and last the checksums, which show that the release is whole.
func (r *release) finish() error {
	script, err := os.ReadFile(installer)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(r.dir, "install.sh"), script, 0o755); err != nil {
		return err
	}
	written := tree{}
	if err := written.add("", r.dir); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, name := range written.names() {
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(written[name].data), name)
		fmt.Println(filepath.Join(r.dir, name))
	}
	return os.WriteFile(filepath.Join(r.dir, "SHA256SUMS"), sums.Bytes(), 0o666)
}

// run returns a program's output, and lets its complaints through.
func run(env []string, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", name, args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
