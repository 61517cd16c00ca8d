package objects

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"golang.org/x/sync/errgroup"
)

// packThreshold is the number of objects from which one pack, with its two
// syncs, beats a file and a sync for each.
const packThreshold = 64

// Flush makes the staged objects durable. It writes even those that seem to be
// there: that heals a damaged file, and keeps git from pruning an old one.
func (r *Repo) Flush() error {
	for _, staged := range r.staged {
		if err := checkSize(int64(len(staged.data))); err != nil {
			return err
		}
	}
	write := r.writeLoose
	if len(r.staged) >= packThreshold {
		write = r.writePack
	}
	if err := write(); err != nil {
		return err
	}
	clear(r.staged)
	return nil
}

// deflater reuses one compressor, whose tables are costly to set up.
type deflater struct{ writer *zlib.Writer }

func (d *deflater) deflate(to *bytes.Buffer, parts ...[]byte) {
	if d.writer == nil {
		d.writer, _ = zlib.NewWriterLevel(to, zlib.BestSpeed) // fails only for a bad level
	}
	d.writer.Reset(to)
	for _, part := range parts {
		_, _ = d.writer.Write(part) // a bytes.Buffer takes everything
	}
	_ = d.writer.Close()
}

func (r *Repo) writeLoose() error {
	var zip deflater
	var writes errgroup.Group // side by side, so that the disk can join the syncs
	for h, staged := range r.staged {
		var content bytes.Buffer
		zip.deflate(&content, fmt.Appendf(nil, "%s %d\x00", staged.kind, len(staged.data)), staged.data)
		writes.Go(func() error { return writeLooseFile(r.loosePath(h), content.Bytes()) })
	}
	if err := writes.Wait(); err != nil {
		return err
	}
	return syncDir(filepath.Join(r.dir, "objects"))
}

func writeLooseFile(path string, content []byte) error {
	write := func(w io.Writer) (string, error) {
		_, err := w.Write(content)
		return filepath.Base(path), err
	}
	// git gc removes empty folders, so ours may vanish before the file is in it.
	const attempts = 10
	for attempt := 1; ; attempt++ {
		err := writeDurably(filepath.Dir(path), "tmp_obj_", write)
		if !errors.Is(err, fs.ErrNotExist) || attempt == attempts {
			return err
		}
	}
}

func (r *Repo) writePack() error {
	dir := filepath.Join(r.dir, "objects", "pack")
	var index idxfile.Writer
	var stem string
	err := writeDurably(dir, "tmp_pack_", func(w io.Writer) (string, error) {
		sum, err := r.encodePack(w, &index)
		stem = "pack-" + sum.String()
		return stem + ".pack", errors.Join(err, index.OnFooter(sum))
	})
	if err != nil {
		return err
	}
	// The index goes last: a pack is invisible without it.
	return writeDurably(dir, "tmp_idx_", func(w io.Writer) (string, error) {
		table, err := index.Index()
		if err == nil {
			_, err = idxfile.NewEncoder(w).Encode(table)
		}
		return stem + ".idx", err
	})
}

// encodePack writes no deltas; git gc finds them later.
func (r *Repo) encodePack(w io.Writer, index *idxfile.Writer) (plumbing.Hash, error) {
	sum := sha1.New()
	out := io.MultiWriter(w, sum)
	header := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(r.staged)))
	if _, err := out.Write(header); err != nil {
		return plumbing.ZeroHash, err
	}
	offset := uint64(len(header))
	var zip deflater
	var entry bytes.Buffer
	for h, staged := range r.staged {
		entry.Reset()
		entry.Write(packEntryHeader(staged))
		zip.deflate(&entry, staged.data)
		index.Add(plumbing.Hash(h), offset, crc32.ChecksumIEEE(entry.Bytes()))
		offset += uint64(entry.Len())
		if _, err := out.Write(entry.Bytes()); err != nil {
			return plumbing.ZeroHash, err
		}
	}
	trailer := sum.Sum(nil)
	_, err := w.Write(trailer)
	return plumbing.Hash(trailer), err
}

// packEntryHeader is the kind and the low four bits of the size, then the rest
// of the size as a varint.
func packEntryHeader(o object) []byte {
	first := byte(o.kind)<<4 | byte(len(o.data)&0xf)
	if rest := uint64(len(o.data)) >> 4; rest > 0 {
		return binary.AppendUvarint([]byte{first | 0x80}, rest)
	}
	return []byte{first}
}

// writeDurably puts a file into dir whole or not at all, under the name that
// write returns. The prefix is one that git knows for a temporary file.
func writeDurably(dir, prefix string, write func(io.Writer) (name string, err error)) error {
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	file, err := createNew(filepath.Join(dir, prefix+randomSuffix()))
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	name, err := write(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if err = syncAndClose(file, err); err == nil {
		err = rename(file.Name(), filepath.Join(dir, name))
	}
	if err != nil {
		os.Remove(file.Name())
		return err
	}
	return syncDir(dir)
}
