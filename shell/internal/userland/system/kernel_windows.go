package system

import (
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/windows"
)

// describeKernel gives what uname prints for -s, -n, -r, -v and -m.
func describeKernel() ([]string, error) {
	host, err := os.Hostname()
	version, machine := windows.RtlGetVersion(), strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH)
	release := fmt.Sprintf("%d.%d", version.MajorVersion, version.MinorVersion)
	name := fmt.Sprintf("MSYS_NT-%s-%d", release, version.BuildNumber) // what scripts look for
	return []string{name, host, release, fmt.Sprint(version.BuildNumber), machine}, err
}
