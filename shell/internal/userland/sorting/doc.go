// Package sorting is sort. Each line becomes a record whose bytes order as the
// options ask (key.go), so that one radix sort (radix.go) and one merge
// (merge.go) serve every option. It builds on cli.
package sorting
