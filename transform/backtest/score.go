package backtest

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// All is the project, household or length of a [Key] that pools them.
const All = math.MinInt32

// Key says what some scores are of.
type Key struct {
	Project, Household int64
	Variable           string // a Diff's name, or a derived column's
	Length             int    // an index of Result.Lengths
}

// Score is sums in the variable's unit, over hidden rows that had been measured.
type Score struct {
	Gaps int
	True float64
	// Step adds up |filled − true|, and Duration the same after sorting both within each gap.
	Step, Duration float64
	// Peaks add up the gaps' highest values.
	FilledPeaks, TruePeaks float64

	// These compare the project's mean with fills and without: in each step that has
	// a hidden value, in each such day's peak, and in the peak of the whole period.
	Mean, DailyPeak, Peak Deviation
}

// Deviation is a sum of absolute errors, with that of the true values.
type Deviation struct{ Error, True float64 }

// Share is null if nothing was compared.
func (d Deviation) Share() float64 { return d.Error / d.True }

func (d *Deviation) add(filled, truth float64) {
	d.Error = d.Error + math.Abs(filled-truth)
	d.True = d.True + math.Abs(truth)
}

// PeakKept is 1 if the fills peak as high as the truth.
func (s Score) PeakKept() float64 { return s.FilledPeaks / s.TruePeaks }

// Scores has each method's.
type Scores [NumMethods]Score

func (all *Scores) add(other *Scores) {
	for i, o := range other {
		s := &all[i]
		s.Gaps = s.Gaps + o.Gaps
		s.True = s.True + o.True
		s.Step = s.Step + o.Step
		s.Duration = s.Duration + o.Duration
		s.FilledPeaks = s.FilledPeaks + o.FilledPeaks
		s.TruePeaks = s.TruePeaks + o.TruePeaks
		for j, sum := range []*Deviation{&s.Mean, &s.DailyPeak, &s.Peak} {
			more := []Deviation{o.Mean, o.DailyPeak, o.Peak}[j]
			sum.Error = sum.Error + more.Error
			sum.True = sum.True + more.True
		}
	}
}

// Scores returns none for a key without hidden stretches. Only keys of all households have the project's errors.
func (r *Result) Scores(key Key) (Scores, bool) {
	if scores := r.scores[key]; scores != nil {
		return *scores, true
	}
	return Scores{}, false
}

// record counts scores in under a key, and under that of all projects.
func (r *Result) record(key Key, scores *Scores) {
	for _, key.Project = range []int64{key.Project, All} {
		if r.scores[key] == nil {
			r.scores[key] = &Scores{}
		}
		r.scores[key].add(scores)
		if key.Household != All {
			return
		}
	}
}

// variable is a meter, or a sum of meters.
type variable struct {
	name   string
	meters []data.Meter
	signs  [data.NumMeters]float64
}

// sums are the derived columns that are scored: what the grid sees, and what shows meters that disagree.
var sums = []data.Derived{data.ImportTotal, data.ExportTotal, data.DomesticTotal}

// Variables lists the columns that can be scored.
func Variables() (names []string) {
	for _, d := range sums {
		names = append(names, d.String())
	}
	for _, m := range data.Meters() {
		names = append(names, m.Diff())
	}
	return names
}

// VariableFor returns the name under which a column is scored: that of a meter's Diff, or its own.
func VariableFor(name string) string {
	name = data.NameOfLabel(name)
	if v := data.Describe(name); v.OfMeter() {
		return v.Meter.Diff()
	}
	return data.Canonical(name)
}

func (h *home) variables(f *transform.Filling) (variables []variable) {
	var diffs [data.NumMeters][]float64
	for _, m := range h.meters {
		v := variable{name: m.Diff(), meters: []data.Meter{m}}
		v.signs[m] = 1
		diffs[m] = f.Series[m].Original
		variables = append(variables, v)
	}
	for _, m := range derive.Doubles(func(m data.Meter) bool { return diffs[m] != nil }) {
		diffs[m] = nil
	}
	for _, d := range sums {
		all := derive.Meters(d)
		present := slices.DeleteFunc(slices.Clone(all), func(m data.Meter) bool { return diffs[m] == nil })
		if len(present) > 1 && !slices.ContainsFunc(all, func(m data.Meter) bool { return derive.Unknown(m, diffs) }) {
			variables = append(variables, variable{d.String(), present, derive.Signs(d)})
		}
	}
	return variables
}

func (v variable) values(rows impute.Rows, of func(data.Meter) []float64) []float64 {
	values := make([]float64, rows.Len())
	for _, m := range v.meters {
		for i, d := range of(m)[rows.From:rows.To] {
			values[i] += v.signs[m] * d
		}
	}
	return values
}

// hiddenCase is one variable in one stretch.
type hiddenCase struct {
	stretch
	variable variable
	truth    []float64 // null where it was not measured
	filled   [NumMethods][]float64
}

// reveal notes the truth of a home that is loaded, before it is hidden.
func (h *home) reveal(f *transform.Filling, stretches []stretch, totals *projectTotals) (cases []*hiddenCase) {
	for _, v := range h.variables(f) {
		truth := v.values(impute.Rows{To: h.grid.Len}, func(m data.Meter) []float64 { return f.Series[m].Original })
		for _, m := range v.meters {
			for _, flaw := range h.flaws[m] {
				data.Fill(truth[flaw.From:flaw.To], data.Null())
			}
		}
		totals.addTruth(v.name, h.grid, truth)
		for _, s := range stretches {
			hides := slices.ContainsFunc(v.meters, func(m data.Meter) bool { return slices.Contains(s.meters, m) })
			// Without readings at its ends, a gap would have no jump.
			lacks := slices.ContainsFunc(v.meters, func(m data.Meter) bool {
				return !h.canScore(m, s.Rows) || data.IsNull(f.Series[m].Reading(s.From-1)+f.Series[m].Reading(s.To-1))
			})
			if hides && !lacks {
				cases = append(cases, &hiddenCase{stretch: s, variable: v, truth: slices.Clone(truth[s.From:s.To])})
			}
		}
	}
	return cases
}

// score returns false if a method left a measured row without a value.
func (c *hiddenCase) score() (scores Scores, complete bool) {
	truth := data.Sorted(c.truth)
	for method, filled := range c.filled {
		s := &scores[method]
		measured := make([]float64, 0, len(truth))
		for i, v := range c.truth {
			if !data.IsNull(v) {
				measured = append(measured, filled[i])
				s.True = s.True + math.Abs(v)
				s.Step = s.Step + math.Abs(filled[i]-v)
			}
		}
		if data.IsNull(s.Step) || len(truth) == 0 {
			return scores, false
		}
		slices.Sort(measured)
		for i, v := range measured {
			s.Duration += math.Abs(v - truth[i])
		}
		s.Gaps = 1
		s.FilledPeaks = measured[len(truth)-1]
		s.TruePeaks = truth[len(truth)-1]
	}
	return scores, true
}

func (t *trial) scoreHome(project int64, h *home, cases []*hiddenCase, totals *projectTotals, keepExamples bool) {
	const examplesPerLength = 2
	kept := map[Key]int{}
	scored := map[int]bool{}
	for _, c := range cases {
		scores, complete := c.score()
		if !complete {
			continue
		}
		scored[c.From] = true
		for _, household := range []int64{h.id, All} {
			t.record(Key{project, household, c.variable.name, c.length}, &scores)
			t.record(Key{project, household, c.variable.name, All}, &scores)
		}
		grid := data.Grid{Start: h.grid.At(c.From), Step: h.grid.Step, Len: c.Len()}
		totals.addErrors(c, grid)
		if key := (Key{project, h.id, c.variable.name, c.length}); keepExamples && kept[key] < examplesPerLength && scores[ETD].True > 0 {
			example := Example{Key: key, Grid: grid, Scores: scores}
			for method, filled := range c.filled {
				for _, v := range filled {
					example.Filled[method] = append(example.Filled[method], float32(v))
				}
			}
			t.Examples = append(t.Examples, example)
			kept[key] = kept[key] + 1
		}
	}
	t.Stretches += len(scored)
}
