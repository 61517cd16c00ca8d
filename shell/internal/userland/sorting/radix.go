package sorting

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync"
)

// item is a record in a batch's arena. window caches windowBytes of the record,
// then how many of them are filled, so most comparisons never touch the arena.
type item struct {
	window      uint64
	start, size uint32
}

const (
	windowBytes = 7
	itemBytes   = 16
	fewItems    = 32      // fewer than this are sorted by insertion
	manyItems   = 1 << 13 // more than this are worth a goroutine
	pooledBytes = 1 << 20
)

// batch is the records that are in memory.
type batch struct {
	arena        []byte
	items, spare []item
	helpers      chan struct{}
	running      sync.WaitGroup
}

var batches sync.Pool

func newBatch() *batch {
	if b, ok := batches.Get().(*batch); ok {
		return b
	}
	return &batch{}
}

func (b *batch) recycle() {
	if cap(b.arena)+cap(b.items)*itemBytes < pooledBytes {
		b.clear()
		batches.Put(b)
	}
}

func (b *batch) clear()                { b.arena, b.items = b.arena[:0], b.items[:0] }
func (b *batch) bytes() int            { return len(b.arena) + 2*itemBytes*len(b.items) }
func (b *batch) record(it item) []byte { return b.arena[it.start : it.start+it.size] }

// reserve doubles what is full, since append grows large slices by only a quarter.
func (b *batch) reserve(size int) {
	if cap(b.arena)-len(b.arena) < size+64 {
		b.arena = slices.Grow(b.arena, len(b.arena)+size+4096)
	}
	if len(b.items) == cap(b.items) {
		b.items = slices.Grow(b.items, len(b.items)+256)
	}
}

func (b *batch) sort(threads int) {
	b.arena = slices.Grow(b.arena, 8) // so that a window can be loaded in one move
	b.spare = slices.Grow(b.spare[:0], len(b.items))[:len(b.items)]
	if b.helpers = nil; len(b.items) > manyItems {
		b.helpers = make(chan struct{}, min(threads, 64)-1)
	}
	b.loadWindows(b.items, 0)
	b.sortFrom(b.items, b.spare, 0)
	b.running.Wait()
}

func (b *batch) loadWindows(items []item, depth uint32) {
	for i := range items {
		it := &items[i]
		at, filled := it.start+depth, min(it.size-depth, windowBytes)
		it.window = binary.BigEndian.Uint64(b.arena[at:at+8])&^(math.MaxUint64>>(8*filled)) | uint64(filled)
	}
}

// sortFrom sorts items that agree on their first depth bytes.
func (b *batch) sortFrom(items, spare []item, depth uint32) {
	if len(items) < fewItems {
		b.insertionSort(items, depth)
		return
	}
	differing := differingBits(items)
	for ; differing == 0; differing = differingBits(items) {
		if byte(items[0].window) < windowBytes {
			return
		}
		depth += windowBytes
		b.loadWindows(items, depth)
	}
	ends := distribute(items, spare, uint(max(bits.Len64(differing)-8, 0)))
	start := uint32(0)
	for _, end := range ends {
		if end-start > 1 {
			b.sortBucket(items[start:end], spare[start:end], depth)
		}
		start = end
	}
}

func (b *batch) sortBucket(items, spare []item, depth uint32) {
	if len(items) > manyItems {
		select {
		case b.helpers <- struct{}{}:
			b.running.Go(func() {
				b.sortFrom(items, spare, depth)
				<-b.helpers
			})
			return
		default:
		}
	}
	b.sortFrom(items, spare, depth)
}

func differingBits(items []item) (differing uint64) {
	for _, it := range items {
		differing |= it.window ^ items[0].window
	}
	return differing
}

// distribute orders items by eight bits of their windows, and gives where each bucket ends.
func distribute(items, spare []item, shift uint) (next [256]uint32) {
	for _, it := range items {
		next[byte(it.window>>shift)]++
	}
	total := uint32(0)
	for bucket, count := range next {
		next[bucket], total = total, total+count
	}
	for _, it := range items {
		bucket := byte(it.window >> shift)
		spare[next[bucket]] = it
		next[bucket]++
	}
	copy(items, spare)
	return next
}

func (b *batch) insertionSort(items []item, depth uint32) {
	for i := 1; i < len(items); i++ {
		it, j := items[i], i
		for ; j > 0; j-- {
			other := items[j-1]
			if other.window < it.window || other.window == it.window && bytes.Compare(b.record(other)[depth:], b.record(it)[depth:]) <= 0 {
				break
			}
			items[j] = other
		}
		items[j] = it
	}
}
