package backtest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// AllLengths is the Length of a [Row] that pools them.
const AllLengths = "all"

// Grouping says which rows to make of the scores. The zero Grouping has one for each variable.
type Grouping struct {
	// These tell rows apart besides the variable. Household needs Project.
	Project, Household, Length bool
	// Variables are the only ones to give, as [VariableFor] names them. None means all.
	Variables []string

	// chosen says that the user has said what to group by, so that a report adds nothing of its own.
	chosen bool
}

// GroupBy reads the values of --by, which are some of the words
// variable, length, project and household, and those of --variables.
func GroupBy(by, variables []string) (Grouping, error) {
	g := Grouping{chosen: by != nil}
	if variables != nil && len(variables) == 0 {
		return g, errors.New("--variables is empty")
	}
	for _, name := range variables {
		scored := VariableFor(name)
		if !slices.Contains(scoredVariables(), scored) {
			return g, fmt.Errorf("--variables: %w", data.Unknown(name, scoredVariables()))
		}
		g.Variables = append(g.Variables, scored)
	}
	for _, word := range by {
		switch strings.ToLower(strings.TrimSpace(word)) {
		case "variable":
		case "length":
			g.Length = true
		case "project":
			g.Project = true
		case "household":
			g.Project = true
			g.Household = true
		default:
			return g, fmt.Errorf("--by: %q is not one of variable, length, project and household", word)
		}
	}
	return g, nil
}

func (g Grouping) has(k key) bool {
	isOfVariable := len(g.Variables) == 0 || slices.Contains(g.Variables, k.variable)
	isOfHomes := g.Project == (k.project != pooled) && g.Household == (k.home != pooled)
	return isOfVariable && isOfHomes && (g.Length || k.class == pooled)
}

// Row has the scores of one variable, over the stretches that its other fields pick.
type Row struct {
	// Project and Household have no meaning unless the grouping tells them apart.
	Project, Household int64
	Variable           string
	// Length names a class of length, or is [AllLengths].
	Length string
	// Gaps counts the stretches, and True sums what was hidden in them, in the variable's unit.
	Gaps     int
	True     float64
	Measures []Measure
	// Ranges are of the figures that have cases. Those of a whole home or project are only with [AllLengths].
	Ranges []RangeScore
}

// Rows lists those of a grouping by project, home, variable and length. The lengths end with [AllLengths].
func (r *Result) Rows(g Grouping) []Row {
	var rows []Row
	for _, k := range r.keys(g) {
		row := r.rowOf(k, r.scores[k])
		row.Ranges = r.ranges[k].rangeScores()
		rows = append(rows, row)
	}
	return rows
}

func (r *Result) keys(g Grouping) []key {
	var keys []key
	for k := range r.scores {
		if g.has(k) {
			keys = append(keys, k)
		}
	}
	order := scoredVariables()
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(
			cmp.Compare(a.project, b.project),
			cmp.Compare(a.home, b.home),
			cmp.Compare(slices.Index(order, a.variable), slices.Index(order, b.variable)),
			cmp.Compare(uint(a.class), uint(b.class)), // pooled is negative, and so goes last
		)
	})
	return keys
}

func (r *Result) rowOf(k key, all *scores) Row {
	// Every method is scored on the same rows.
	row := Row{
		Project:   k.project,
		Household: k.home,
		Variable:  k.variable,
		Length:    r.Request.lengthName(k.class),
		Gaps:      all[ETD].gaps,
		True:      all[ETD].truth,
	}
	for _, d := range definitions {
		row.Measures = append(row.Measures, d.measureOf(all))
	}
	return row
}
