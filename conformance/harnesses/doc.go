// Package harnesses runs the real agent CLIs against a scripted model on
// loopback. Its tests skip unless the script run, which installs those CLIs,
// has started them.
package harnesses
