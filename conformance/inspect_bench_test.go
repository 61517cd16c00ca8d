package conformance

import (
	"testing"
	"time"

	"github.com/bashy/bashy/conformance/internal/rig"
)

func BenchmarkInspectContextAgainstItsProbes(b *testing.B) {
	app := projectOfFiles(b, 10)
	app.Bashy("todo", "add", "ready")
	app.Bashy("mb", "post", "unread", "--as", "ann")
	const probes = `uname -a; hostname; id; env
		for tool in git make cc go python3 node npm cargo java docker curl ssh rg gh bash jq sed awk grep tar; do which $tool; done; true`
	rig.Compare(b,
		func() time.Duration { return rig.Timed(func() { app.Bashy("inspect", "context", "--json") }) },
		func() time.Duration { return rig.Timed(func() { app.Must("bash", "-c", probes) }) })
}
