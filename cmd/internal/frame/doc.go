// Package frame is what every verb shares: its declaration, the parsing of its
// flags, who acts, JSON and terminal output, errors and exit statuses. It knows
// no verb; package verbs hands it the table.
package frame
