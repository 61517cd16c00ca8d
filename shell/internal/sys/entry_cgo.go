//go:build cgo && unix

package sys

/*
#include <signal.h>
#include <stddef.h>

static unsigned long long ignored;

// This runs before the Go runtime puts its handlers over what the parent left.
__attribute__((constructor)) static void note_ignored(void) {
	for (int sig = 1; sig < 32; sig++) {
		struct sigaction action;
		if (sigaction(sig, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			ignored |= 1ULL << (sig - 1);
	}
}

static unsigned long long ignored_at_entry(void) { return ignored; }
*/
import "C"

func ignoredAtEntry() SignalSet { return SignalSet(C.ignored_at_entry()) }
