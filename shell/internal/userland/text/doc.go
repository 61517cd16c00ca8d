// Package text holds the small filters and generators of text, a file for each.
// It builds on cli, and imports no other package of tools.
package text
