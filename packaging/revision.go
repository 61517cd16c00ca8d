package main

import (
	"fmt"
	"strings"
	"time"
)

// revision is the checkout that a release is built from.
type revision struct {
	// version is the commit's tag, or else has the form of Go's pseudo-versions.
	version string
	commit  string
	// time is the commit's, and every packed file's, so that two builds are equal.
	time time.Time
}

func readRevision() (r revision, err error) {
	head, err := run(nil, "git", "log", "--max-count=1", "--no-show-signature", "--format=%H %ct")
	if err != nil {
		return r, err
	}
	var seconds int64
	if _, err := fmt.Sscan(head, &r.commit, &seconds); err != nil {
		return r, err
	}
	r.time = time.Unix(seconds, 0).UTC()
	tags, err := run(nil, "git", "tag", "--points-at=HEAD", "--sort=-version:refname", "--list", "v[0-9]*")
	if err != nil {
		return r, err
	}
	if r.version, _, _ = strings.Cut(tags, "\n"); r.version == "" {
		r.version = fmt.Sprintf("v0.0.0-%s-%.12s", r.time.Format("20060102150405"), r.commit)
	}
	changes, err := run(nil, "git", "status", "--porcelain")
	if changes != "" {
		r.version += "+dirty"
	}
	return r, err
}
