package preflight

import "golang.org/x/sys/windows"

func isFull(dir string) bool {
	var free uint64
	name, err := windows.UTF16PtrFromString(dir)
	return err == nil && windows.GetDiskFreeSpaceEx(name, &free, nil, nil) == nil && free == 0
}
