package preflight

import "sync"

// Capture keeps the start of a stream, up to its Limit. Any goroutine may write to it.
type Capture struct {
	Limit int

	mu   sync.Mutex
	kept []byte
	size int64
}

func (c *Capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept, c.size = append(c.kept, data[:min(len(data), c.Limit-len(c.kept))]...), c.size+int64(len(data))
	return len(data), nil
}

func (c *Capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.kept)
}

// Dropped is how many bytes did not fit.
func (c *Capture) Dropped() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.size - int64(len(c.kept))
}
