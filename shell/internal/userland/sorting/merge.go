package sorting

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/bashy/bashy/shell/internal/userland/cli"
)

// source gives records in order. Each is valid until the next call.
type source func() (record []byte, ok bool)

// fanIn is how many runs of one size are merged into a larger one, which bounds
// the number of open files.
const fanIn = 16

// spilledRun is a file of sorted records, each after its length.
type spilledRun struct {
	file  *cli.Scratch
	level int // how many merges made it
}

func (s *sorter) spill() {
	s.writeRun(s.sortBatch(), 0)
	s.batch.clear()
	for first := len(s.runs) - fanIn; first >= 0 && s.runs[first].level == s.runs[len(s.runs)-1].level; first = len(s.runs) - fanIn {
		s.writeRun(s.merge(s.runSources(first)), s.runs[first].level+1)
		last := len(s.runs) - 1
		s.runs[first], s.runs[last] = s.runs[last], s.runs[first]
		s.dropRuns(first + 1)
	}
}

func (s *sorter) writeRun(records source, level int) {
	file := s.NewScratch(s.Value("T", ""))
	s.runs = append(s.runs, spilledRun{file, level})
	out := s.NewWriter(file)
	defer out.Close()
	length := make([]byte, 4)
	for record, ok := records(); ok; record, ok = records() {
		binary.LittleEndian.PutUint32(length, uint32(len(record)))
		out.Bytes(length)
		out.Bytes(record)
	}
}

func (s *sorter) dropRuns(from int) {
	for _, run := range s.runs[from:] {
		run.file.Close()
	}
	s.runs = s.runs[:from]
}

func (s *sorter) runSources(from int) (sources []source) {
	for _, run := range s.runs[from:] {
		in := s.NewReader(io.NewSectionReader(run.file, 0, math.MaxInt64), run.file.Name())
		sources = append(sources, func() (record []byte, ok bool) {
			if length := in.Block(4); len(length) == 4 {
				record, ok = in.Block(int(binary.LittleEndian.Uint32(length))), true
			}
			s.checkRead(in.Err, "read failed", in.Name)
			return record, ok
		})
	}
	return sources
}

func (s *sorter) lineSource(in *cli.Reader) source {
	var record []byte
	return func() ([]byte, bool) {
		line, ok := in.Line(s.terminator)
		s.checkRead(in.Err, "read failed", in.Name)
		record = s.appendRecord(record[:0], line)
		return record, ok
	}
}

func (s *sorter) mergeInputs() {
	var sources []source
	for i, name := range s.Inputs() {
		in := s.open(name)
		defer in.Close()
		lines := s.lineSource(in)
		// Equal keys keep the order of their files.
		sources = append(sources, func() ([]byte, bool) {
			s.sequence = uint64(i)
			return lines()
		})
	}
	if s.Has("o") {
		s.writeRun(s.merge(sources), 0)
		sources = s.runSources(0)
	}
	s.print(s.merge(sources))
}

// front is a source and the record that it is at.
type front struct {
	record []byte
	next   source
}

// merge keeps the sources in order of their records. The first may have been
// read from, so it moves on only at the next call.
func (s *sorter) merge(sources []source) source {
	var fronts []front
	for _, next := range sources {
		if record, ok := next(); ok {
			fronts = append([]front{{record, next}}, fronts...)
			s.settle(fronts)
		}
	}
	started := false
	return func() ([]byte, bool) {
		if started && len(fronts) > 0 {
			var ok bool
			if fronts[0].record, ok = fronts[0].next(); ok {
				s.settle(fronts)
			} else {
				fronts = fronts[1:]
			}
		}
		if started = true; len(fronts) == 0 {
			return nil, false
		}
		return fronts[0].record, true
	}
}

// settle moves the first front to its place among the others.
func (s *sorter) settle(fronts []front) {
	moved, low, high := fronts[0], 1, len(fronts)
	for low < high {
		if middle := (low + high) / 2; s.before(fronts[middle].record, moved.record) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	copy(fronts, fronts[1:low])
	fronts[low-1] = moved
}
