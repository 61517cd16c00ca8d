package glob

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bashy/bashy/shell/internal/sys"
)

// sort orders paths as GLOBSORT asks. Ties, and unknown orders, go by name.
func (o *Options) sort(paths []string) {
	order, reversed := strings.CutPrefix(strings.TrimPrefix(o.Sort, "+"), "-")
	switch order {
	case "nosort":
		return
	case "size", "blocks", "mtime", "atime", "ctime", "numeric":
		keys := make(map[string]int64, len(paths))
		for _, path := range paths {
			keys[path] = o.sortKey(path, order)
		}
		slices.SortFunc(paths, func(a, b string) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), o.Compare(a, b)) })
	default:
		slices.SortFunc(paths, o.Compare)
		reversed = reversed && (order == "name" || order == "")
	}
	if reversed {
		slices.Reverse(paths)
	}
}

func (o *Options) sortKey(path, order string) int64 {
	if order == "numeric" {
		if n, err := strconv.ParseUint(path, 10, 63); err == nil {
			return int64(n)
		}
		return math.MaxInt64
	}
	info, err := sys.Stat(o.Resolve(path))
	if err != nil {
		return -1
	}
	switch details := sys.DetailsOf(info); order {
	case "size":
		return info.Size()
	case "blocks":
		return details.Blocks
	case "atime":
		return details.Accessed.UnixNano()
	case "ctime":
		return details.Changed.UnixNano()
	}
	return info.ModTime().UnixNano()
}
