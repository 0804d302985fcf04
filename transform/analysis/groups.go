package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/query"
)

const (
	// mostGroups is far more than a dataset has projects, or anyone can compare.
	mostGroups = 200
	// A column with up to mostPlainNumbers values has a group for each, as for a number of rooms.
	// One with more is cut into about numberClasses classes, which one plot can still tell apart.
	mostPlainNumbers = 6
	numberClasses    = 4

	// withoutValue names the group of the homes whose cell is null.
	withoutValue = "(empty)"
)

// homeGroup is the homes that have one value, or one class of values, in a column of the index.
type homeGroup struct {
	// value is empty for null.
	value string
	homes []*home
}

func (g homeGroup) name() string { return cmp.Or(g.value, withoutValue) }

// groupsBy cuts homes into groups: classes of numbers in ascending order, then other values, and then null.
// Text counts as the same in any letter case, as it does in a condition.
func groupsBy(column string, homes []*home) ([]homeGroup, error) {
	byNumber := map[float64][]*home{}
	byText := map[string]homeGroup{}
	var numbers []float64
	for _, h := range homes {
		text := strings.TrimSpace(query.Attribute(h.Household, column))
		number, err := strconv.ParseFloat(text, 64)
		if err == nil && data.IsFinite(number) && !namesThings(column) {
			byNumber[number] = append(byNumber[number], h)
			numbers = append(numbers, number)
			continue
		}
		key := strings.ToLower(text)
		byText[key] = homeGroup{value: cmp.Or(byText[key].value, text), homes: append(byText[key].homes, h)}
	}

	groups := classesOf(byNumber, data.Sorted(numbers))
	empty, hasEmpty := byText[""]
	delete(byText, "")
	keys := slices.Sorted(maps.Keys(byText))
	slices.SortStableFunc(keys, expr.Compare)
	for _, key := range keys {
		groups = append(groups, byText[key])
	}
	if hasEmpty {
		groups = append(groups, empty)
	}
	if len(groups) > mostGroups {
		return nil, fmt.Errorf("%s has %d values among these homes, and the most that can be compared is %d",
			column, len(groups), mostGroups)
	}
	return groups, nil
}

// namesThings reports a column whose numbers are ids, which have no order and so no classes.
func namesThings(column string) bool {
	return strings.Contains(column, "IdBSV") || strings.Contains(column, "IdLeverancier") ||
		column == data.Station || column == data.StationFileNumber
}

// classesOf takes all homes' numbers in ascending order. A class runs from its edge up to the next, without that.
func classesOf(byNumber map[float64][]*home, sorted []float64) []homeGroup {
	values := slices.Sorted(maps.Keys(byNumber))
	if len(values) <= mostPlainNumbers {
		groups := make([]homeGroup, len(values))
		for i, v := range values {
			groups[i] = homeGroup{value: plain(v), homes: byNumber[v]}
		}
		return groups
	}

	edges := roundEdges(sorted)
	if len(edges) == 0 {
		edges = []float64{values[len(values)/2]}
	}
	groups := make([]homeGroup, len(edges)+1)
	groups[0].value = "<" + plain(edges[0])
	for i := 1; i < len(edges); i++ {
		groups[i].value = plain(edges[i-1]) + " to <" + plain(edges[i])
	}
	groups[len(edges)].value = plain(edges[len(edges)-1]) + " or more"
	for _, v := range values {
		class, isEdge := slices.BinarySearch(edges, v)
		if isEdge {
			class++
		}
		groups[class].homes = append(groups[class].homes, byNumber[v]...)
	}
	for _, g := range groups {
		slices.SortFunc(g.homes, func(a, b *home) int {
			return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.ID, b.ID))
		})
	}
	return slices.DeleteFunc(groups, func(g homeGroup) bool { return len(g.homes) == 0 })
}

// roundEdges are round numbers near the quartiles, so that the classes are alike in size and easy to quote.
func roundEdges(sorted []float64) (edges []float64) {
	usualWidth := (data.Quantile(sorted, 0.75) - data.Quantile(sorted, 0.25)) / 2
	if usualWidth < data.Epsilon || !data.IsFinite(usualWidth) {
		return nil
	}
	unit := math.Pow(10, math.Floor(math.Log10(usualWidth)))
	if 5*unit <= usualWidth {
		unit *= 5
	}
	for class := 1; class < numberClasses; class++ {
		quartile := data.Quantile(sorted, float64(class)/numberClasses)
		edge := data.Round10(math.Round(quartile/unit) * unit)
		if edge > sorted[0] && edge <= sorted[len(sorted)-1] {
			edges = append(edges, edge)
		}
	}
	return slices.Compact(edges)
}

// plain has no thousands separator, which a year must not have.
func plain(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
