package frame

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bashy/bashy/internal/fault"
)

// synonyms lists what bashy calls the things that other tools call word, the likeliest first.
func synonyms(word string) []string {
	switch word {
	case "ls", "list":
		return []string{"list", "history", "show"}
	case "show", "get", "view", "info", "cat":
		return []string{"show", "status", "read"}
	case "status":
		return []string{"inspect context", "board", "list", "show"}
	case "init":
		return []string{"inspect context"}
	case "new", "create":
		return []string{"add", "post"}
	case "edit", "update":
		return []string{"edit", "update", "set"}
	case "rm", "remove", "delete", "drop":
		return []string{"rm", "unset", "abandon", "supersede", "done"}
	case "close", "finish", "complete":
		return []string{"done", "close"}
	case "merge", "land":
		return []string{"pull"}
	case "stop", "cancel":
		return []string{"kill"}
	case "find", "search":
		return []string{"recall", "search", "list"}
	case "push", "pull", "fetch":
		return []string{"sync"}
	case "mail":
		return []string{"inbox"}
	case "task", "tasks", "issue", "issues":
		return []string{"todo"}
	}
	return nil
}

// guessWord is the known word that was meant, by its sense or else by its spelling, or nothing.
func guessWord(typed string, known []string) []string {
	for _, word := range synonyms(typed) {
		if slices.Contains(known, word) {
			return []string{word}
		}
	}
	if word := fault.Nearest(typed, known); word != "" {
		return []string{word}
	}
	return nil
}

// guessNoun lists what a first word may stand for: a noun, or verbs whose noun was left out.
func (p *Program) guessNoun(typed string) []string {
	if guess := guessWord(typed, append(p.NounNames(), "inspect context")); guess != nil {
		return guess
	}
	var names []string
	for _, noun := range p.Nouns {
		if slices.Contains(wordsAfter(noun.Name, noun.Verbs()), typed) {
			names = append(names, noun.Name+" "+typed)
		}
	}
	return names
}

// offer replaces the hint with the first few guesses, if there are any.
func offer(unknown *fault.Error, guesses []string) *fault.Error {
	const most = 3
	if len(guesses) == 0 {
		return unknown
	}
	var quoted []string
	for _, guess := range guesses[:min(len(guesses), most)] {
		quoted = append(quoted, strconv.Quote(guess))
	}
	return unknown.Hintf("did you mean %s?", strings.Join(quoted, " or "))
}
