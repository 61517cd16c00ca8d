//go:build unix

package system

import "golang.org/x/sys/unix"

// describeKernel gives what uname prints for -s, -n, -r, -v and -m.
func describeKernel() (facts []string, err error) {
	var name unix.Utsname
	err = unix.Uname(&name)
	for _, field := range [][]byte{name.Sysname[:], name.Nodename[:], name.Release[:], name.Version[:], name.Machine[:]} {
		facts = append(facts, unix.ByteSliceToString(field))
	}
	return facts, err
}
