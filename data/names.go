package data

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown returns the error for a name that is not among some, with the most similar one.
func Unknown(name string, names []string) error {
	const maxCompared = 100 // bytes
	typed := strings.ToLower(name[:min(len(name), maxCompared)])
	best := ""
	least := len(typed)/3 + 1
	for _, other := range names {
		lower := strings.ToLower(other[:min(len(other), maxCompared)])
		distance := levenshtein.ComputeDistance(typed, lower)
		if strings.Contains(lower, typed) && typed != "" {
			distance = min(distance, 1)
		}
		if distance < least || distance == least && best != "" && len(other) < len(best) {
			best = other
			least = distance
		}
	}
	if best != "" {
		return fmt.Errorf("nothing is called %q; did you mean %s?", name, best)
	}
	const listed = 30
	if len(names) > listed {
		names = append(names[:listed:listed], fmt.Sprintf("and %d more", len(names)-listed))
	}
	return fmt.Errorf("nothing is called %q; the names are %s", name, strings.Join(names, ", "))
}

// OneOf sets a word from text in any letter case, and refuses one that is not among the choices.
func OneOf[T ~string](into *T, text []byte, choices ...T) error {
	*into = T(strings.ToLower(strings.TrimSpace(string(text))))
	if !slices.Contains(choices, *into) {
		return fmt.Errorf("%q is not one of %v", text, choices)
	}
	return nil
}
