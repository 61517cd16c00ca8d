// Package setup puts bashy on a machine and takes it off again: the binary, the
// rest of its package, the one skill, the pinned source and the defaults. It may
// import anything outside cmd, and build and guides.
package setup
