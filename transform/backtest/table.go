package backtest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
)

// Measure is one figure of a method's scores.
type Measure struct {
	// Name is for files and JSON, and Title for a narrow column.
	Name, Title, Unit string
	// Relative is for a multiple of the ETD method's error. OfProject needs all of a project's homes.
	Relative, OfProject bool

	value    func(Score) float64
	ideal    float64
	decimals int
}

// Measures has the errors as a percentage of the true values.
var Measures = func() []Measure {
	step := func(s Score) float64 { return 100 * s.Step / s.True }
	duration := func(s Score) float64 { return 100 * s.Duration / s.True }
	relative := func(name string, value func(Score) float64) Measure {
		return Measure{Name: name, Title: "vs etd", Unit: "×", Relative: true, value: value, decimals: 2}
	}
	ofProject := func(name, title string, of func(Score) Deviation) Measure {
		return Measure{Name: name, Title: title, Unit: "%", OfProject: true, value: func(s Score) float64 { return 100 * of(s).Share() }, decimals: 2}
	}
	return []Measure{
		{Name: "step_error", Title: "Step", Unit: "%", value: step, decimals: 1}, relative("step_vs_etd", step),
		{Name: "duration_error", Title: "Duration", Unit: "%", value: duration, decimals: 1}, relative("duration_vs_etd", duration),
		{Name: "peak_kept", Title: "Peak kept", value: Score.PeakKept, ideal: 1, decimals: 2},
		ofProject("project_mean_error", "Proj mean", func(s Score) Deviation { return s.Mean }),
		ofProject("project_daily_peak_error", "Day peak", func(s Score) Deviation { return s.DailyPeak }),
		ofProject("project_peak_error", "Top peak", func(s Score) Deviation { return s.Peak }),
	}
}()

// Value is null where there is nothing to compare with.
func (m Measure) Value(scores Scores, method Method) float64 {
	v := m.value(scores[method])
	if m.Relative {
		v /= m.value(scores[ETD])
	}
	if !data.IsFinite(v) {
		return data.Null()
	}
	return v
}

// Text gives the value with its unit.
func (m Measure) Text(scores Scores, method Method) string {
	if v := m.Value(scores, method); !data.IsNull(v) {
		return strconv.FormatFloat(v, 'f', m.decimals, 64) + m.Unit
	}
	return "-"
}

// Short gives the value without its unit, and with as many decimals as fit in four characters.
func (m Measure) Short(scores Scores, method Method) string {
	v := m.Value(scores, method)
	text := "-"
	for decimals := m.decimals; decimals >= 0 && !data.IsNull(v); decimals-- {
		text = strconv.FormatFloat(v, 'f', decimals, 64)
		if len(text) <= 4 {
			break
		}
	}
	return text
}

// IsBest reports whether a method is visibly better than both others.
func (m Measure) IsBest(scores Scores, method Method) bool {
	off := func(method Method) float64 { return math.Abs(m.Value(scores, method) - m.ideal) }
	for other := range Method(NumMethods) {
		if other != method && (!(off(method) < off(other)) || m.Short(scores, other) == m.Short(scores, method)) {
			return false
		}
	}
	return true
}

// Describe gives a method's scores of the gaps themselves in a few words.
func (all Scores) Describe(method Method) string {
	var parts []string
	for _, m := range Measures {
		if !m.Relative && !m.OfProject {
			parts = append(parts, strings.ToLower(m.Title)+" "+m.Short(all, method)+m.Unit)
		}
	}
	return strings.Join(parts, ", ")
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
			g.Project = true
			g.Household = true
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
	return fmt.Sprintf("%s hidden in %s, %s, seed %d",
		data.Count(r.Stretches, string(r.Request.Outage)+" outage"), data.Count(r.Homes, "home"), data.Count(r.Rounds, "round"), r.Request.Seed)
}

// Timing says in a line how long each method took.
func (r *Result) Timing() string {
	var parts []string
	for method, took := range r.Took {
		parts = append(parts, fmt.Sprintf("%v %.2f s", Method(method), took.Seconds()))
	}
	return "filling took: " + strings.Join(parts, ", ")
}
