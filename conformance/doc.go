// Package conformance tries the real binary from outside, with real git: the
// user stories in stories/, races and kills, and the benchmarks. It has no code
// of its own, and its tests import nothing of the project but the rig.
package conformance
