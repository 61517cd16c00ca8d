// Package fd is a shell's table of file descriptors and the streams behind it.
//
// Pipes, captures and here-documents between commands that run in process are
// memory. Each turns into a real pipe only when a program needs a descriptor
// for it. It imports only sys.
package fd
