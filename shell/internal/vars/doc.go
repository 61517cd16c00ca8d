// Package vars stores shell variables: scalars, arrays, dynamic scopes, and
// copy-on-write clones for subshells.
//
// Names are interned, so compiled code reaches a variable by index. The
// package gives attributes no meaning but Export: the evaluator enforces the
// rest. It imports nothing of the project.
package vars
