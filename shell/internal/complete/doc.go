// Package complete is the part of programmable completion that needs no shell:
// specifications and how they print, the words of a line being typed, and names
// from the file system. It imports only quote.
package complete
