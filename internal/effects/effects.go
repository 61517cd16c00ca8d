// Package effects is what stored code declares that it does, and a box that
// holds it to that where the system can. It may import shell and its siblings
// under internal.
package effects

import (
	"slices"
	"strings"

	"github.com/bashy/bashy/internal/fault"
)

// The effects. Only Write and Net can be denied.
const (
	Read    = "read"
	Write   = "write"
	Net     = "net"
	Spend   = "spend"
	Destroy = "destroy"
	Time    = "time"
)

var known = []string{Read, Write, Net, Spend, Destroy, Time}

// Check refuses a name that is no effect.
func Check(declared []string) error {
	for _, name := range declared {
		if !slices.Contains(known, name) {
			return fault.Usage("there is no effect %q", name).Hintf("the effects are %s", strings.Join(known, ", "))
		}
	}
	return nil
}

// Beyond lists what wanted allows and limit does not. To declare nothing is to
// allow everything.
func Beyond(limit, wanted []string) []string {
	if len(limit) == 0 {
		return nil
	}
	if len(wanted) == 0 {
		wanted = known
	}
	return slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return name == Read || slices.Contains(limit, name) })
}

// How a cap was kept.
const (
	Uncapped     = "uncapped"
	OnlyDeclared = "declared"
	Landlock     = "landlock"
)

// Cap is what was declared, and how much of it this system enforces.
type Cap struct {
	Declared    []string `json:"declared"`
	Enforcement string   `json:"enforcement"`
	Denied      []string `json:"denied"`     // by the kernel: write, tcp, udp
	Unenforced  []string `json:"unenforced"` // left out, and yet not denied
}

// CapOf says what a Box with the declared effects does on this system.
func CapOf(declared []string) Cap {
	if len(declared) == 0 {
		return Cap{Enforcement: Uncapped}
	}
	limit := Cap{Declared: declared, Enforcement: OnlyDeclared}
	for _, denial := range []struct{ effect, access string }{{Write, "write"}, {Net, "tcp"}, {Net, "udp"}} {
		switch {
		case slices.Contains(declared, denial.effect):
		case canDeny(denial.access):
			limit.Enforcement, limit.Denied = Landlock, append(limit.Denied, denial.access)
		default:
			limit.Unenforced = append(limit.Unenforced, denial.access)
		}
	}
	return limit
}

func (c Cap) String() string {
	text := strings.Join(c.Declared, ", ")
	switch c.Enforcement {
	case Uncapped:
		return "uncapped: no effects are declared"
	case OnlyDeclared:
		return text + " (only declared)"
	}
	text += " (Landlock denies " + strings.Join(c.Denied, ", ")
	if len(c.Unenforced) > 0 {
		text += ", but here cannot deny " + strings.Join(c.Unenforced, ", ")
	}
	return text + ")"
}
