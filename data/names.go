package data

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown returns the error for a name that is not among some. It suggests the most similar one, or else lists them.
func Unknown(name string, names []string) error {
	if similar := mostSimilar(name, names); similar != "" {
		return fmt.Errorf("nothing is called %q; did you mean %s?", name, similar)
	}
	const listed = 30
	if len(names) > listed {
		names = append(names[:listed:listed], fmt.Sprintf("and %d more", len(names)-listed))
	}
	return fmt.Errorf("nothing is called %q; the names are %s", name, strings.Join(names, ", "))
}

// mostSimilar allows a slip in every third letter, and prefers the shorter of two names that are equally near.
func mostSimilar(name string, names []string) (best string) {
	// The cost of a distance grows with the square of the length, and a header may be any length.
	const maxBytes = 100
	fold := func(text string) string { return strings.ToLower(text[:min(len(text), maxBytes)]) }

	typed := fold(name)
	least := len(typed)/3 + 1
	for _, other := range names {
		folded := fold(other)
		distance := levenshtein.ComputeDistance(typed, folded)
		if typed != "" && strings.Contains(folded, typed) {
			distance = min(distance, 1)
		}
		if distance < least || distance == least && len(other) < len(best) {
			best = other
			least = distance
		}
	}
	return best
}

// OneOf sets a word from text in any letter case, and refuses one that is not among the choices.
func OneOf[T ~string](into *T, text []byte, choices ...T) error {
	*into = T(strings.ToLower(strings.TrimSpace(string(text))))
	if !slices.Contains(choices, *into) {
		return fmt.Errorf("%q is not one of %v", text, choices)
	}
	return nil
}

// shortNames are what the explorer's lists call some columns.
var shortNames = map[string]string{
	"house":     HouseholdID,
	"household": HouseholdID,
	"project":   ProjectID,
	"note":      Notes,
}

// Resolve finds a column's name among some, in any letter case or known spelling.
// If it is not there, the error suggests one.
func Resolve(name string, names []string) (string, error) {
	if slices.Contains(names, name) {
		return name, nil
	}
	variable := Describe(name)
	spellings := []string{name, cmp.Or(shortNames[strings.ToLower(name)], variable.Name)}
	if variable.Role == RoleDiff {
		spellings = append(spellings, variable.Meter.Diff(), variable.Meter.CalculatedDiff())
	}
	for _, spelling := range spellings {
		for _, other := range names {
			if strings.EqualFold(other, spelling) {
				return other, nil
			}
		}
	}
	return "", Unknown(name, names)
}

// MatchNames returns the names that a pattern with * and ? stands for, in any letter case.
// Brackets have no special meaning, since real names have them.
func MatchNames(pattern string, names []string) []string {
	literal := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?"))
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(literal)
	matcher := regexp.MustCompile("(?i)^" + wildcards + "$")
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !matcher.MatchString(name) })
}
