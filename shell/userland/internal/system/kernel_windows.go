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
	return []string{"Windows_NT", host, fmt.Sprintf("%d.%d", version.MajorVersion, version.MinorVersion), fmt.Sprint(version.BuildNumber), machine}, err
}
