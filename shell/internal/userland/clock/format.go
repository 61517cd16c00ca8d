package clock

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bashy/bashy/shell/internal/userland/cli"
)

// FullISO is the format of stat and "ls --full-time".
const FullISO = "%Y-%m-%d %H:%M:%S.%N %z"

// conversion is one % of a format.
type conversion struct {
	padding         byte // one of -_0+, or 0
	upper, opposite bool
	width, colons   int
	verb            byte
}

// maxWidth keeps a typo from exhausting memory.
const maxWidth = 1 << 16

// Format is GNU's strftime in the C locale.
func Format(format string, t time.Time) string {
	var out strings.Builder
	for {
		plain, spec, found := strings.Cut(format, "%")
		if out.WriteString(plain); !found {
			return out.String()
		}
		var c conversion
		c, format = parseConversion(spec)
		if text, ok := c.apply(t); ok {
			out.WriteString(text)
		} else {
			out.WriteString("%" + spec[:len(spec)-len(format)])
		}
	}
}

func parseConversion(spec string) (c conversion, rest string) {
	for ; spec != "" && strings.IndexByte("-_0+^#", spec[0]) >= 0; spec = spec[1:] {
		switch spec[0] {
		case '^':
			c.upper = true
		case '#':
			c.opposite = true
		default:
			c.padding = spec[0]
		}
	}
	digits, spec := cli.SplitDigits(spec)
	c.width, _ = strconv.Atoi(digits) // none is 0
	rest = strings.TrimLeft(spec, ":")
	c.width, c.colons = min(c.width, maxWidth), len(spec)-len(rest)
	if rest = strings.TrimLeft(rest, "EO"); rest != "" {
		c.verb, rest = rest[0], rest[1:]
	}
	return c, rest
}

func (c conversion) apply(t time.Time) (string, bool) {
	if n, width, ok := numberFor(c.verb, t); ok {
		if c.padding == 0 && strings.IndexByte("ekl", c.verb) >= 0 {
			c.padding = '_'
		}
		if c.padding == '-' {
			return strconv.FormatInt(n, 10), true
		}
		return string(cli.Directive{Zero: c.padding != '_', Width: cmp.Or(c.width, width), Precision: cli.Unset}.AppendInt(nil, n)), true
	}
	switch c.verb {
	case 'N':
		return (fmt.Sprintf("%09d", t.Nanosecond()) + strings.Repeat("0", c.width))[:cmp.Or(c.width, 9)], true
	case 'z':
		layouts := [...]string{"-0700", "-07:00", "-07:00:00", "-07:00"}
		if text := t.Format(layouts[min(c.colons, 3)]); c.colons < 3 {
			return text, true
		} else if c.colons == 3 {
			return strings.TrimSuffix(text, ":00"), true
		}
	}
	text, ok := textFor(c.verb, t)
	switch {
	case c.opposite && (c.verb == 'p' || c.verb == 'Z'):
		text = strings.ToLower(text)
	case c.upper || c.opposite:
		text = strings.ToUpper(text)
	}
	fill := " "
	if c.padding == '0' {
		fill = "0"
	}
	return strings.Repeat(fill, max(c.width-len(text), 0)) + text, ok
}

func numberFor(verb byte, t time.Time) (n int64, width int, ok bool) {
	isoYear, isoWeek := t.ISOWeek()
	weekday := int(t.Weekday())
	var value int
	switch width = 2; verb {
	case 's':
		return t.Unix(), 1, true
	case 'C':
		value = t.Year() / 100
	case 'd', 'e':
		value = t.Day()
	case 'g':
		value = isoYear % 100
	case 'G':
		value, width = isoYear, 4
	case 'H', 'k':
		value = t.Hour()
	case 'I', 'l':
		value = (t.Hour()+11)%12 + 1
	case 'j':
		value, width = t.YearDay(), 3
	case 'm':
		value = int(t.Month())
	case 'M':
		value = t.Minute()
	case 'q':
		value, width = (int(t.Month())+2)/3, 1
	case 'S':
		value = t.Second()
	case 'u':
		value, width = (weekday+6)%7+1, 1
	case 'U':
		value = (t.YearDay() + 6 - weekday) / 7
	case 'V':
		value = isoWeek
	case 'w':
		value, width = weekday, 1
	case 'W':
		value = (t.YearDay() + 6 - (weekday+6)%7) / 7
	case 'y':
		value = t.Year() % 100
	case 'Y':
		value, width = t.Year(), 4
	default:
		return 0, 0, false
	}
	return int64(value), width, true
}

func textFor(verb byte, t time.Time) (string, bool) {
	layouts := [...]string{
		'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January", 'c': time.ANSIC, 'D': "01/02/06", 'x': "01/02/06",
		'F': time.DateOnly, 'n': "\n", 't': "\t", '%': "%", 'p': "PM", 'P': "pm", 'r': "03:04:05 PM", 'R': "15:04",
		'T': time.TimeOnly, 'X': time.TimeOnly, 'Z': "MST",
	}
	if int(verb) >= len(layouts) || layouts[verb] == "" {
		return "", false
	}
	return t.Format(layouts[verb]), true
}
