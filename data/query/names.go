package query

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// shortNames are what the explorer's lists call some columns.
var shortNames = map[string]string{"house": data.HouseholdID, "household": data.HouseholdID, "project": data.ProjectID, "note": data.Notes}

// Resolve finds a name among some, in any letter case or known spelling. If it is not there, the error suggests one.
func Resolve(name string, names []string) (string, error) {
	spellings := []string{name, cmp.Or(shortNames[strings.ToLower(name)], data.Canonical(name))}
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
	return "", data.Unknown(name, names)
}

// MatchNames returns the names that a pattern with * and ? stands for. Brackets are plain, since real names have them.
func MatchNames(pattern string, names []string) []string {
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")))
	matcher := regexp.MustCompile("(?i)^" + wildcards + "$")
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !matcher.MatchString(name) })
}
