//go:build !cgo && unix

package sys

import "os/signal"

// ignoredAtEntry asks the runtime, which keeps this only for SIGHUP, SIGINT
// and the signals that it has no handler for.
func ignoredAtEntry() (set SignalSet) {
	for sig := Signal(1); sig < 32; sig++ {
		if signal.Ignored(sig) {
			set |= Only(sig)
		}
	}
	return set
}
