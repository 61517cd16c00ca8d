package cli

import "sync"

// maxCached bounds a Cache; one that is full starts again.
const maxCached = 256

// Cache keeps compiled programs, since a script's loop runs the same few again
// and again. The zero Cache is ready, and it is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]V
}

// Get gives the value for key, making it if need be. Errors are not kept.
func (c *Cache[K, V]) Get(key K, build func() (V, error)) (V, error) {
	c.mutex.Lock()
	value, ok := c.values[key]
	c.mutex.Unlock()
	if ok {
		return value, nil
	}
	value, err := build()
	if err != nil {
		return value, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.values == nil || len(c.values) >= maxCached {
		c.values = map[K]V{}
	}
	c.values[key] = value
	return value, nil
}
