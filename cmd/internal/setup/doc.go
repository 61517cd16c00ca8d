// Package setup puts bashy on a machine and takes it off again: the binary, the
// one skill, the pinned source and the defaults that come from it. It may
// import anything outside cmd, and guides.
package setup
