package backtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
)

// Measure is one figure of a method's scores.
type Measure struct {
	// Name is for files and JSON, and Title for a narrow column.
	Name, Title string
	// OfProject says that it needs all households of a project.
	OfProject bool
	value     func(own, etd Score) float64
	format    func(float64) string
}

func percent(v float64) string     { return data.Percent(v / 100) }
func times(v float64) string       { return fmt.Sprintf("%.2f×", v) }
func finePercent(v float64) string { return fmt.Sprintf("%.2f%%", v) }

// Measures has errors as a percentage of the true values, and as a multiple of the ETD method's.
var Measures = []Measure{
	{"step_error", "Step", false, func(s, _ Score) float64 { return 100 * s.Step / s.True }, percent},
	{"step_vs_etd", "vs etd", false, func(s, etd Score) float64 { return s.Step / etd.Step }, times},
	{"duration_error", "Duration", false, func(s, _ Score) float64 { return 100 * s.Duration / s.True }, percent},
	{"duration_vs_etd", "vs etd", false, func(s, etd Score) float64 { return s.Duration / etd.Duration }, times},
	{"peak_kept", "Peak kept", false, func(s, _ Score) float64 { return s.PeakKept() }, func(v float64) string { return fmt.Sprintf("%.2f", v) }},
	{"project_mean_error", "Proj mean", true, func(s, _ Score) float64 { return 100 * s.Mean.Share() }, finePercent},
	{"project_daily_peak_error", "Day peak", true, func(s, _ Score) float64 { return 100 * s.DailyPeak.Share() }, finePercent},
	{"project_peak_error", "Top peak", true, func(s, _ Score) float64 { return 100 * s.Peak.Share() }, finePercent},
}

// Value is null where there is nothing to compare with.
func (m Measure) Value(scores Scores, method Method) float64 {
	if v := m.value(scores[method], scores[ETD]); data.IsFinite(v) {
		return v
	}
	return data.Null()
}

// Text gives the value with its sign of unit.
func (m Measure) Text(scores Scores, method Method) string {
	if v := m.Value(scores, method); !data.IsNull(v) {
		return m.format(v)
	}
	return "-"
}

// Grouping says what the rows of a table tell apart, besides the variable.
type Grouping struct{ Project, Household, Length bool }

// ParseGrouping reads some of the words variable, length, project and household.
func ParseGrouping(words []string) (g Grouping, err error) {
	for _, word := range words {
		switch strings.ToLower(strings.TrimSpace(word)) {
		case "variable":
		case "length":
			g.Length = true
		case "project":
			g.Project = true
		case "household":
			g.Project, g.Household = true, true
		default:
			return g, fmt.Errorf("%q is not one of variable, length, project and household", word)
		}
	}
	return g, nil
}

// Keys lists those of a grouping in order, for some variables or with none for all. The lengths end with All.
func (r *Result) Keys(g Grouping, variables ...string) []Key {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(r.scores)), func(k Key) bool {
		return g.Project == (k.Project == All) || g.Household == (k.Household == All) || !g.Length && k.Length != All ||
			len(variables) > 0 && !slices.Contains(variables, k.Variable)
	})
	order := Variables()
	slices.SortFunc(keys, func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Household, b.Household),
			slices.Index(order, a.Variable)-slices.Index(order, b.Variable), cmp.Compare(uint(a.Length), uint(b.Length)))
	})
	return keys
}

// LengthName names a key's length.
func (r *Result) LengthName(key Key) string {
	if key.Length == All {
		return "all"
	}
	return r.Lengths[key.Length]
}

// Table has a row for each key and method. An id is null where it is pooled.
func (r *Result) Table(keys []Key) export.Table {
	names := []string{"project", "household", "variable", "length", "method", "gaps", "true_total"}
	for _, m := range Measures {
		names = append(names, m.Name)
	}
	id := func(n int64) any {
		if n == All {
			return nil
		}
		return n
	}
	builder := export.NewBuilder(names...)
	for _, key := range keys {
		scores, _ := r.Scores(key)
		for method := range Method(NumMethods) {
			cells := []any{id(key.Project), id(key.Household), key.Variable, r.LengthName(key), method, scores[method].Gaps, scores[method].True}
			for _, m := range Measures {
				cells = append(cells, m.Value(scores, method))
			}
			builder.Add(cells...)
		}
	}
	return builder.Columns()
}

// Basis says in a line what was hidden.
func (r *Result) Basis() string {
	return fmt.Sprintf("%s outages: %s hidden in %s, %s, seed %d",
		r.Request.Outage, data.Thousands(int64(r.Stretches)), data.Count(r.Homes, "home"), data.Count(r.Rounds, "round"), r.Request.Seed)
}

// Timing says in a line how long each method took.
func (r *Result) Timing() string {
	var parts []string
	for method, took := range r.Took {
		parts = append(parts, fmt.Sprintf("%v %.2f s", Method(method), took.Seconds()))
	}
	return "filling took: " + strings.Join(parts, ", ")
}
