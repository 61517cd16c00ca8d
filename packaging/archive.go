package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// writeArchive names the file as install.sh expects.
func (r *release) writeArchive(t target, files tree) error {
	top := fmt.Sprintf("bashy-%s-%s-%s", r.version, t.os, t.arch)
	suffix, encode := ".tar.gz", tarred
	if t.os == "windows" {
		suffix, encode = ".zip", zipped
	}
	files = files.with(tree{"LICENSE": files["share/bashy/LICENSE"], "NOTICE": files["share/bashy/NOTICE"]})
	archive, err := encode(top, files, r.time)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.dir, top+suffix), archive, 0o666)
}

func tarred(top string, files tree, at time.Time) ([]byte, error) {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, name := range files.names() {
		f := files[name]
		if err := archive.WriteHeader(&tar.Header{Name: top + "/" + name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: at}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return gzipped(out.Bytes()), err
}

func zipped(top string, files tree, at time.Time) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range files.names() {
		header := &zip.FileHeader{Name: top + "/" + name, Method: zip.Deflate, Modified: at}
		header.SetMode(files[name].mode)
		member, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := member.Write(files[name].data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

// gzipped cannot fail: the level is a valid one, and a buffer takes everything.
func gzipped(data []byte) []byte {
	var out bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
	_, _ = packer.Write(data)
	_ = packer.Close()
	return out.Bytes()
}
