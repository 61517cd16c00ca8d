package main

import (
	"bytes"
	"crypto/md5"
	"debug/elf"
	"fmt"
	"log"
	"path/filepath"
	"strings"
	"time"
)

const controlFormat = `Package: bashy
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %d
Depends: %s
Section: devel
Priority: optional
Description: git-backed workspace manager and Bash drop-in for coding agents
 bashy keeps knowledge, todos and mail in git repositories, gives each issue a
 worktree, runs agents there, and lands the work that passes the checks. It is
 also a drop-in for Bash 5.3, with the common tools in process.
`

const changelogFormat = `bashy (%s) unstable; urgency=medium

  * Built from the commit %s.

 -- %s  %s
`

const copyright = `Copyright 2026 The bashy authors

bashy is under the Apache License 2.0, in /usr/share/common-licenses/Apache-2.0.
The notices of the libraries that are linked into it are in
/usr/share/bashy/NOTICE.
`

const lintianOverrides = `# One binary for every distribution.
bashy: statically-linked-binary [usr/bin/bashy]
# Scripts for bashy name bashy.
bashy: unusual-interpreter bashy [*]
`

func (r *release) writeDeb(t target, files tree) error {
	if !installed("dpkg-deb") {
		log.Printf("%s: no Debian package, since dpkg-deb is not installed", t)
		return nil
	}
	// A tilde sorts before nothing, as the hyphen of a pre-release does.
	version := strings.ReplaceAll(strings.TrimPrefix(r.version, "v"), "-", "~")
	depends := "git (>= 1:2.38)"
	if !isStatic(files["bin/bashy"].data) {
		depends += ", libc6"
	}
	contents, kibibytes := r.debianLayout(files, version), 0
	var sums []byte
	for _, name := range contents.names() {
		kibibytes += len(contents[name].data)/1024 + 1
		sums = fmt.Appendf(sums, "%x  %s\n", md5.Sum(contents[name].data), name)
	}
	contents["DEBIAN/md5sums"] = file{sums, 0o644}
	contents["DEBIAN/control"] = file{fmt.Appendf(nil, controlFormat, version, t.arch, r.maintainer, kibibytes, depends), 0o644}
	root := filepath.Join(r.scratch, "deb-"+t.arch)
	if err := contents.write(root); err != nil {
		return err
	}
	_, err := run([]string{fmt.Sprint("SOURCE_DATE_EPOCH=", r.time.Unix())}, "dpkg-deb", "--root-owner-group", "-Zgzip", "--build", root, r.dir)
	return err
}

func (r *release) debianLayout(files tree, version string) tree {
	changelog := fmt.Appendf(nil, changelogFormat, version, r.commit, r.maintainer, r.time.Format(time.RFC1123Z))
	contents := tree{
		"usr/share/doc/bashy/copyright":     {[]byte(copyright), 0o644},
		"usr/share/doc/bashy/changelog.gz":  {gzipped(changelog), 0o644},
		"usr/share/lintian/overrides/bashy": {[]byte(lintianOverrides), 0o644},
	}
	for name, f := range files {
		if strings.HasPrefix(name, "share/man/") {
			name, f.data = name+".gz", gzipped(f.data)
		}
		contents["usr/"+strings.Replace(name, "zsh/site-functions", "zsh/vendor-completions", 1)] = f
	}
	return contents
}

func isStatic(binary []byte) bool {
	parsed, err := elf.NewFile(bytes.NewReader(binary))
	return err == nil && parsed.Section(".interp") == nil
}
