package fd

import (
	"bytes"
	"context"
	"io"
	"os"
	"sync"
	"time"
)

const (
	directWrites = 8 // before a run of writes to one file is buffered
	writeBuffer  = 32 << 10
	flushDelay   = 5 * time.Millisecond
	firstRead    = 256
	largestRead  = 64 << 10
)

// Batch saves one shell the system calls of a loop that reads or writes a
// regular file line by line. Nobody can tell, provided that the shell calls
// Sync before it does anything else that another process could notice.
type Batch struct {
	out    *File
	writes int
	queue  *writeQueue // non-nil once writes to out are buffered

	in     *File
	buffer []byte
	ahead  []byte // read from in, and not yet used
	size   int    // of the next read
}

// writeQueue is flushed by a timer too, so that a busy loop delays no output for long.
type writeQueue struct {
	mu    sync.Mutex
	to    *File
	data  []byte
	err   error
	timer *time.Timer
}

func (q *writeQueue) flush() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.data) > 0 {
		_, q.err = q.to.Write(q.data)
		q.data = q.data[:0]
	}
}

func (q *writeQueue) add(p []byte) error {
	q.mu.Lock()
	if len(q.data) == 0 {
		q.timer.Reset(flushDelay)
	}
	q.data = append(q.data, p...)
	full, err := len(q.data) >= writeBuffer, q.err
	q.mu.Unlock()
	if full {
		q.flush()
	}
	return err
}

// Sync writes what is buffered, and gives back what was read ahead.
func (b *Batch) Sync() {
	if b.out != nil {
		b.syncOut()
	}
	if b.in != nil {
		b.syncIn()
	}
}

func (b *Batch) syncOut() {
	if b.queue != nil {
		b.queue.timer.Stop()
		b.queue.flush()
	}
	b.out, b.writes, b.queue = nil, 0, nil
}

func (b *Batch) syncIn() {
	if len(b.ahead) > 0 {
		_, _ = b.in.OS().Seek(-int64(len(b.ahead)), io.SeekCurrent) // it has just been read, so it can
	}
	b.in, b.ahead = nil, nil
}

func (f *File) regular() os.FileInfo {
	if s := f.osStream(); s != nil {
		return s.regular()
	}
	return nil
}

func sameFile(a, b *File) bool {
	return a.regular() != nil && b.regular() != nil && os.SameFile(a.regular(), b.regular())
}

// Write writes p to f.
func (b *Batch) Write(f *File, p []byte) error {
	if b.in != nil && sameFile(b.in, f) {
		b.syncIn()
	}
	if f != b.out {
		b.syncOut()
		b.out = f
	}
	if b.writes++; b.writes == directWrites && f.regular() != nil {
		b.queue = &writeQueue{to: f}
		b.queue.timer = time.AfterFunc(flushDelay, b.queue.flush)
	}
	if b.queue != nil {
		return b.queue.add(p)
	}
	_, err := f.Write(p)
	return err
}

// ReadUntil appends to line the bytes of f up to and including delimiter, but
// no more than limit. It takes from f nothing beyond that, and may stop short.
func (b *Batch) ReadUntil(ctx context.Context, f *File, line []byte, delimiter byte, limit int) ([]byte, error) {
	if b.queue != nil && (f.regular() == nil || sameFile(f, b.out)) && !f.hasBuffered() {
		b.syncOut()
	}
	if f.regular() == nil {
		return f.readUntil(ctx, line, delimiter, limit)
	}
	if f != b.in {
		b.syncIn()
		b.in, b.size = f, firstRead
	}
	if len(b.ahead) == 0 {
		if len(b.buffer) < b.size {
			b.buffer = make([]byte, b.size)
		}
		n, err := f.Read(ctx, b.buffer[:b.size])
		if err != nil {
			return line, err
		}
		b.ahead, b.size = b.buffer[:n], min(2*b.size, largestRead)
	}
	n := extent(b.ahead, delimiter, limit)
	line, b.ahead = append(line, b.ahead[:n]...), b.ahead[n:]
	return line, nil
}

func extent(data []byte, delimiter byte, limit int) int {
	data = data[:min(limit, len(data))]
	if i := bytes.IndexByte(data, delimiter); i >= 0 {
		return i + 1
	}
	return len(data)
}

func (f *File) pipe() *pipe {
	if f != nil {
		if r, ok := f.stream.(pipeReader); ok {
			return r.pipe
		}
	}
	return nil
}

func (f *File) hasBuffered() bool {
	p := f.pipe()
	if p == nil {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.unread()) > 0
}

func (f *File) readUntil(ctx context.Context, line []byte, delimiter byte, limit int) ([]byte, error) {
	if p := f.pipe(); p != nil {
		p.mu.Lock()
		err := p.await(ctx, func() bool { return p.outlet != nil })
		if p.outlet == nil {
			defer p.mu.Unlock()
			n := extent(p.unread(), delimiter, limit)
			line = append(line, p.unread()[:n]...)
			if p.start += n; len(p.unread()) < pipeCapacity/2 {
				p.changed.Broadcast()
			}
			return line, err
		}
		p.mu.Unlock()
	}
	line = append(line, 0)
	into := line[len(line)-1:]
	n, err := f.Read(ctx, into)
	return line[:len(line)-1+n], err
}

// IsRegular reports whether f is a regular file, whose reads never wait.
func (f *File) IsRegular() bool { return f.regular() != nil }
