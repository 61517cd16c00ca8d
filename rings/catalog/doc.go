// Package catalog describes the agent harnesses, models and agents that bashy
// knows. It may import rings and what lies below it.
package catalog
