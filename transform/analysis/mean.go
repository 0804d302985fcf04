package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// groupMean is the mean of some homes in each step of the job's grid.
type groupMean struct {
	values []float64
	sums   *group.Mean
	// factor is what the values have been multiplied by.
	factor float64
}

// meanFrom holds until the sums are reset. It uses out's memory.
func meanFrom(sums *group.Mean, quorum group.Quorum, out []float64) groupMean {
	return groupMean{values: sums.Values(out, quorum), sums: sums, factor: 1}
}

// addTo counts a home's series in, with what is imputed of it. One without any value does not count.
func (s placed) addTo(sums *group.Mean, id int64) (counts bool) {
	if !sums.Add(id, s.starts.Start, s.values) {
		return false
	}
	for row, amount := range s.imputed {
		sums.AddImputed(s.offset+row, amount)
	}
	return true
}

func (m *groupMean) scale(factor float64) {
	m.factor *= factor
	for row := range m.values {
		m.values[row] *= factor
	}
}

// imputed is the part of a row's value that comes from imputed rows.
func (m groupMean) imputed(row int) float64 { return m.sums.Imputed(row) * m.factor }

// imputedShare is how much of the amount in some rows is imputed.
func (m groupMean) imputedShare(rows ...int) float64 {
	var imputed, all float64
	for _, row := range rows {
		if !data.IsNull(m.values[row]) {
			imputed += m.imputed(row)
			all += math.Abs(m.values[row])
		}
	}
	return shareOf(imputed, all)
}

// imputedShareIn is imputedShare for the rows from one up to another.
func (m groupMean) imputedShareIn(from, to int) float64 {
	rows := make([]int, to-from)
	for i := range rows {
		rows[i] = from + i
	}
	return m.imputedShare(rows...)
}

// mean averages a variable over the homes that chooseHomes has kept.
// It shows each that counts to also, unless that is nil.
func (j *job) mean(v data.Variable, also func(*home, placed)) (groupMean, error) {
	sums := group.NewMean(j.grid)
	empty := map[*home]bool{}
	read := func(r *reader) placed { return r.series(v) }
	err := eachHome(j, j.homes, read, func(h *home, s placed) {
		if !s.addTo(sums, h.ID) {
			empty[h] = true
			delete(j.used, h.ID)
		} else if also != nil {
			also(h, s)
		}
	})
	if err != nil {
		return groupMean{}, err
	}
	if len(empty) > 0 {
		j.homes = j.leaveOut(j.homes, "for lack of values of "+v.Label, func(h *home) bool { return empty[h] })
		j.keepUsualDates()
	}

	mean := meanFrom(sums, j.roster.Quorum(), nil)
	if j.givenMeans != nil {
		given, err := j.givenMeans(v.Name)
		if err != nil {
			return mean, err
		}
		mean.values = slices.Clone(given.On(j.grid))
	}
	_, count := data.Sum(mean.values)
	if count == 0 {
		return mean, fmt.Errorf("%w of %s for enough of these homes in this period", errNoValues, v.Name)
	}
	if chosen := j.times.shared.count(j.grid); count < chosen {
		j.note("%s of the %s have a value of %s in too few homes, and do not count",
			data.Thousands(int64(chosen-count)), data.Count(chosen, "step"), v.Label)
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
