package rig

import (
	"slices"
	"testing"
	"time"
)

// Timed returns how long a function takes.
func Timed(run func()) time.Duration {
	began := time.Now()
	run()
	return time.Since(began)
}

// Compare runs ours and a peer in turn, so that both meet the same load. It
// reports the median of each, and ours divided by the peer's. Each function
// returns the time that counts.
func Compare(b *testing.B, ours, peer func() time.Duration) {
	var times [2][]time.Duration
	for b.Loop() {
		times[0], times[1] = append(times[0], ours()), append(times[1], peer())
	}
	median := func(times []time.Duration) float64 {
		return float64(slices.Sorted(slices.Values(times))[len(times)/2]) / float64(time.Millisecond)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "ours-ms")
	b.ReportMetric(median(times[1]), "peer-ms")
	b.ReportMetric(median(times[0])/median(times[1]), "ratio")
}
