package dialog

import (
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"
)

// How well a choice that has all the typed words matches them, best first.
const (
	wholeInLabel = iota
	wholeInKeywords
	partOfLabel
	elsewhere
)

// search returns the indices of the choices that match what was typed, best first.
// Those that lack one of the words, but have its letters in order, come last.
func search(choices []Choice, typed string) (matches []int) {
	words := strings.Fields(strings.ToLower(typed))
	ranks := make([]int, len(choices))
	others := make([]string, len(choices))
	for i, c := range choices {
		shown := strings.ToLower(c.Label + " " + c.Detail)
		if hasParts(shown+" "+strings.ToLower(c.Keywords), words) {
			matches = append(matches, i)
			ranks[i] = rank(c, words)
		} else {
			others[i] = shown
		}
	}
	slices.SortStableFunc(matches, func(a, b int) int { return ranks[a] - ranks[b] })
	for _, match := range fuzzy.Find(strings.Join(words, ""), others) {
		matches = append(matches, match.Index)
	}
	return matches
}

func rank(c Choice, words []string) int {
	label := strings.ToLower(c.Label)
	switch {
	case hasWhole(label, words):
		return wholeInLabel
	case hasWhole(strings.ToLower(c.Keywords), words):
		return wholeInKeywords
	case hasParts(label, words):
		return partOfLabel
	}
	return elsewhere
}

// hasParts reports whether each of the words is somewhere in a text.
func hasParts(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// hasWhole reports whether each of the words is a word of a text.
func hasWhole(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(strings.Fields(text), word) })
}
