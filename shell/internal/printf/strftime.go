package printf

import (
	"cmp"
	"time"

	"github.com/itchyny/timefmt-go"
)

// Strftime formats a time in the C locale. An empty format gives the time of day.
func Strftime(format string, t time.Time) string { return timefmt.Format(t, cmp.Or(format, "%X")) }
