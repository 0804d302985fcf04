package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// group gathers homes on the job's grid, and keeps track of what is imputed.
type group struct {
	resample.Group
	imputed []float64 // the amount per row, summed over the homes
}

func (g *group) reset(rows int) {
	g.Reset(rows)
	g.imputed = data.Resize(g.imputed, rows)
	clear(g.imputed)
}

func (g *group) add(s placed) (counts bool) {
	if !g.Add(s.offset, s.values) {
		return false
	}
	for row, amount := range s.imputed {
		g.imputed[s.offset+row] += amount
	}
	return true
}

// groupMean is a value per step of the job's grid.
type groupMean struct {
	values []float64
	// imputed is the part of each value that comes from imputed rows.
	imputed []float64
}

// mean uses up the group.
func (g *group) mean(out []float64, fewest int) groupMean {
	for row, count := range g.Counts() {
		if g.imputed[row] != 0 {
			g.imputed[row] /= float64(count)
		}
	}
	return groupMean{g.Values(out, fewest), g.imputed}
}

func (m groupMean) scale(factor float64) {
	for row := range m.values {
		m.values[row] *= factor
		m.imputed[row] *= factor
	}
}

// imputedShare is how much of the amount in some rows is imputed.
func (m groupMean) imputedShare(rows ...int) float64 {
	var imputed, all float64
	for _, row := range rows {
		if !data.IsNull(m.values[row]) {
			imputed += m.imputed[row]
			all += math.Abs(m.values[row])
		}
	}
	return shareOf(imputed, all)
}

// shareOf is at most 1, which import and export that cancel out could pass.
func shareOf(imputed, value float64) float64 {
	if imputed == 0 {
		return 0
	}
	return min(imputed/math.Abs(value), 1)
}

// highest returns the row of the peak, or -1 without values.
func highest(values []float64) int {
	_, high := data.Extremes(values)
	return slices.Index(values, high)
}

// mean averages a variable over the homes that chooseHomes has kept.
// It shows each that counts to also, unless that is nil.
func (j *job) mean(v data.Variable, also func(*home, placed)) (groupMean, error) {
	var all group
	all.reset(j.grid.Len)
	empty := map[*home]bool{}
	err := eachHome(j, j.homes, func(r *reading) placed { return r.series(v) }, func(h *home, s placed) {
		if !all.add(s) {
			empty[h] = true
			delete(j.used, h.ID)
		} else if also != nil {
			also(h, s)
		}
	})
	if err != nil {
		return groupMean{}, err
	}
	j.homes = j.leaveOut(j.homes, "for lack of values of "+v.Label, func(h *home) bool { return empty[h] })
	if len(empty) > 0 {
		j.keepUsualDates()
	}
	mean := all.mean(nil, j.roster.Fewest)
	_, count := data.Sum(mean.values)
	if count == 0 {
		return mean, fmt.Errorf("%w of %s for enough of these homes in this period", errNoValues, v.Name)
	}
	if count < j.grid.Len {
		j.note("%s of the %s have a value of %s in too few homes, and do not count",
			data.Thousands(int64(j.grid.Len-count)), data.Count(j.grid.Len, "step"), v.Label)
	}
	return mean, nil
}

// meanInUnit returns the variable, by default import, and its mean per step in the result's unit.
func (j *job) meanInUnit() (data.Variable, groupMean, error) {
	v, err := j.variable(data.ImportTotal)
	if err != nil {
		return v, groupMean{}, err
	}
	if err := j.chooseHomes(v, j.Step); err != nil {
		return v, groupMean{}, err
	}
	mean, err := j.mean(v, nil)
	mean.scale(j.unit(v, j.grid.Step))
	return v, mean, err
}
