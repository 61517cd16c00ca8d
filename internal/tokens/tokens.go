// Package tokens estimates what text costs a language model. No one tokenizer
// is right for every agent, so it errs high. It imports nothing else of the
// project.
package tokens

import "unicode/utf8"

// Costs are in quarters of a token: English averages four letters to one.
const (
	quarter   = 1
	whole     = 4
	wordLimit = 12 // letters past this many in a row are a hash or a blob, not a word
)

// Count estimates the tokens in text. It is never below a quarter of the
// bytes, nor below one for each CJK character.
func Count(text string) int {
	_, cost := scan(text, whole*len(text))
	return (cost + whole - 1) / whole
}

// Cut returns the longest start of text, in whole characters, whose Count is
// at most limit.
func Cut(text string, limit int) string {
	end, _ := scan(text, whole*min(limit, len(text)))
	return text[:end]
}

func scan(text string, limit int) (end, total int) {
	letters := 0
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		isLetter := 'a' <= r|0x20 && r|0x20 <= 'z'
		if letters++; !isLetter {
			letters = 0
		}
		cost := 3 * quarter
		switch {
		case r >= utf8.RuneSelf:
			cost = 2 * quarter * size
		case r == ' ', isLetter && letters <= wordLimit:
			cost = quarter
		case r == '\n':
			cost = whole
		}
		if total+cost > limit {
			break
		}
		end, total = end+size, total+cost
	}
	return end, total
}
