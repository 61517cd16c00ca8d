// Package code finds its way in source files with tree-sitter: symbols,
// references, structural search and a ranked map. It stores nothing in a ring;
// what it learns of a file is cached by content, so worktrees share it. It may
// import rings and what lies below it.
package code
