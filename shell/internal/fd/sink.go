package fd

import (
	"context"
	"io"
	"os"
	"sync"
	"syscall"

	"github.com/bashy/bashy/shell/internal/sys"
)

// Sink is a file whose bytes go to an io.Writer, or are kept.
type Sink struct {
	mu      sync.Mutex
	to      io.Writer // nil to keep the bytes
	kept    []byte
	inlet   *os.File // once exposed; every write then goes through it, to keep their order
	closed  bool
	drained bool
	done    chan struct{} // made only if somebody has to wait
}

// Capture returns a file that keeps what is written to it.
func Capture() (*File, *Sink) {
	s := &Sink{}
	return newFile(sinkStream{s}), s
}

// ToWriter returns a file that writes to w. The Sink is nil if w needs none.
func ToWriter(w io.Writer) (*File, *Sink) {
	if f := Known(w); f != nil {
		return f, nil
	}
	s := &Sink{to: w}
	return newFile(sinkStream{s}), s
}

// Wait returns the bytes kept, once every writer has closed the file or ctx
// has ended. Nothing is delivered after that.
func (s *Sink) Wait(ctx context.Context) []byte {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.drained {
		s.done = make(chan struct{})
		s.mu.Unlock()
		select {
		case <-s.done:
		case <-ctx.Done():
		}
		s.mu.Lock()
	}
	s.closed = true
	return s.kept
}

// deliver needs the lock.
func (s *Sink) deliver(p []byte) (int, error) {
	switch {
	case s.closed:
		return 0, syscall.EPIPE
	case s.to != nil:
		return s.to.Write(p)
	}
	s.kept = append(s.kept, p...)
	return len(p), nil
}

// finish needs the lock.
func (s *Sink) finish() {
	if s.drained = true; s.done != nil {
		close(s.done)
	}
}

func (s *Sink) drain(outlet *os.File) {
	defer outlet.Close()
	buffer := make([]byte, atomicWrite)
	for open := true; open; {
		n, err := sys.Read(outlet, buffer)
		s.mu.Lock()
		if err == nil {
			_, err = s.deliver(buffer[:n])
		}
		if open = err == nil; !open {
			s.finish()
		}
		s.mu.Unlock()
		if n == atomicWrite && len(buffer) < pipeCapacity {
			buffer = make([]byte, pipeCapacity)
		}
	}
}

type sinkStream struct{ *Sink }

func (sinkStream) read(context.Context, []byte) (int, error) { return 0, syscall.EBADF }
func (sinkStream) ready() bool                               { return false }

func (s sinkStream) Write(p []byte) (int, error) {
	s.mu.Lock()
	if inlet := s.inlet; inlet != nil {
		s.mu.Unlock()
		return sys.Write(inlet, p)
	}
	defer s.mu.Unlock()
	return s.deliver(p)
}

func (s sinkStream) expose() (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inlet == nil {
		outlet, inlet, err := sys.Pipe()
		if err != nil {
			return nil, err
		}
		s.inlet = inlet
		go s.drain(outlet)
	}
	return s.inlet, nil
}

func (s sinkStream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inlet != nil {
		return s.inlet.Close()
	}
	s.finish()
	return nil
}
