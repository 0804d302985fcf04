package query

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/etd-explorer/etd/data"
)

// resolve finds a name among some, in any letter case or known spelling. If it is not there, the error suggests one.
func resolve(name string, names []string) (string, error) {
	spellings := []string{name, data.Canonical(name)}
	if v := data.Describe(name); v.Role == data.RoleDiff {
		spellings = append(spellings, v.Meter.Diff(), v.Meter.CalculatedDiff())
	}
	if slices.Contains(names, name) {
		return name, nil
	}
	for _, spelling := range spellings {
		if at := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, spelling) }); at >= 0 {
			return names[at], nil
		}
	}
	return "", Unknown(name, names)
}

// Unknown returns the error for a name that is not among some, with the most similar one.
func Unknown(name string, names []string) error {
	const maxCompared = 100 // bytes
	typed := strings.ToLower(name[:min(len(name), maxCompared)])
	best, least := "", len(typed)/3+1
	for _, other := range names {
		lower := strings.ToLower(other[:min(len(other), maxCompared)])
		distance := levenshtein.ComputeDistance(typed, lower)
		if strings.Contains(lower, typed) && typed != "" {
			distance = min(distance, 1)
		}
		if distance < least || distance == least && best != "" && len(other) < len(best) {
			best, least = other, distance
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

// matchNames returns the names that a pattern with * and ? stands for. Brackets are plain, since real names have them.
func matchNames(pattern string, names []string) []string {
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")))
	matcher := regexp.MustCompile("(?i)^" + wildcards + "$")
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !matcher.MatchString(name) })
}
