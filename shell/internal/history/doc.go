// Package history is the list of past commands, the format of the history
// file, and history expansion (!!, ^old^new). It does no input or output, and
// imports only quote.
package history
