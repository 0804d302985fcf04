package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/resample"
)

// job is an analysis under way.
type job struct {
	Request
	*Result
	ctx     context.Context
	dataset *query.Dataset
	zone    *time.Location
	inPower bool

	onProgress func(share float64)

	homes []*home
	// grid labels each row by its start, as the resampled tables do, at the longest of the homes' steps.
	grid data.Grid

	// used has the homes that count in the result.
	used map[int64]tally
}

type home struct {
	data.Household
	*query.Selection
	scale float64 // to 100 m², or 1
}

// starts labels the home's rows by their start. It leaves out the first, which measures nothing.
func (h *home) starts() data.Grid {
	starts, _ := data.ExactBins.Starts(h.Grid)
	return starts
}

func (j *job) findHomes() error {
	if !j.dataset.Has(data.Calculated) {
		return fmt.Errorf("analyses read %s, which is not there; run the pipeline first", data.Calculated.File())
	}
	cohort, err := j.dataset.Cohort(j.Where)
	if err != nil {
		return err
	}
	if j.homes, err = j.open(cohort); err != nil {
		return err
	}
	if len(j.homes) == 0 && j.PerArea {
		return fmt.Errorf("no home to analyse per 100 m²: none that matches and is in the outputs has an %s", data.FloorArea)
	} else if len(j.homes) == 0 {
		return fmt.Errorf("no home to analyse: the selection has %s, and the outputs none of them; 'etd summary' says which are left out", data.Count(len(cohort), "household"))
	}
	return j.findGrid()
}

// open returns the households that the outputs have.
func (j *job) open(households []data.Household) ([]*home, error) {
	homes, lackArea := make([]*home, len(households)), 0
	err := parallel.Each(j.ctx, len(homes), func(i int) error {
		held, err := j.dataset.Holds(data.Calculated, households[i].ID)
		if held {
			homes[i] = &home{Household: households[i], scale: 1}
			homes[i].Selection, err = j.dataset.Select(data.Calculated, households[i].ID)
		}
		return err
	})
	homes = slices.DeleteFunc(homes, func(h *home) bool {
		if h == nil || !j.PerArea {
			return h == nil
		}
		if h.scale = 100 / h.number(data.FloorArea); !(h.scale > 0) || math.IsInf(h.scale, 0) {
			lackArea++
			return true
		}
		return false
	})
	if lackArea > 0 {
		j.note("left out for lack of an %s: %s", data.FloorArea, data.Count(lackArea, "home"))
	}
	return homes, err
}

// number returns a cell of the metadata, or null.
func (h *home) number(name string) float64 {
	if v, err := strconv.ParseFloat(h.Metadata[name], 64); err == nil {
		return v
	}
	return data.Null()
}

func (j *job) findGrid() (err error) {
	var step time.Duration
	for _, h := range j.homes {
		if step != 0 && step != h.Grid.Step {
			j.note("the homes have different steps, so all are summed to the longest")
		}
		step = max(step, h.Grid.Step)
	}
	var all data.Grid
	for _, h := range j.homes {
		if all, err = all.Union(resample.Grid(h.starts(), step)); err != nil {
			return err
		}
	}
	from, to := j.Period.Rows(all)
	if j.grid, j.used = (data.Grid{Start: all.At(from), Step: step, Len: to - from}), map[int64]tally{}; from == to {
		return fmt.Errorf("there are no rows in that period; the data runs from %v to %v", all.Start, all.Last())
	}
	return nil
}

// sum returns a series per interval, null unless every step has a value, on the grid that intervals gives.
func (j *job) sum(s placed, interval time.Duration) []float64 {
	if len(s.values) == 0 {
		return data.Nulls(j.intervals(interval).Len)
	}
	own := data.Grid{Start: j.grid.At(s.offset), Step: j.grid.Step, Len: len(s.values)}
	return data.Regrid(resample.Sum(nil, s.values, own, interval), resample.Grid(own, interval), j.intervals(interval))
}

func (j *job) intervals(interval time.Duration) data.Grid {
	return resample.Grid(j.grid, interval)
}

// link leads to a home's last own row within a row of the job's grid.
func (j *job) link(h *home, variable string, row int, parts []Part) Link {
	return Link{h.ID, variable, j.grid.At(row + 1), parts}
}

// variable returns the one that was asked for, or else a default, and makes it the result's subject.
func (j *job) variable(otherwise data.Derived) (data.Variable, error) {
	names := slices.DeleteFunc(Variables(), func(name string) bool { return !j.homes[0].Has(name) })
	v := data.Describe(data.NameOfLabel(cmp.Or(j.Variable, otherwise.String())))
	if v.OfMeter() {
		v = data.Describe(v.Meter.CalculatedDiff())
	}
	if !slices.Contains(names, v.Name) {
		return v, fmt.Errorf("the variable must be an amount per step, and %w", data.Unknown(j.Variable, names))
	}
	j.Subject = v.Label + " (" + v.Name + ")"
	return v, nil
}

// unit sets the result's unit for amounts of a variable per some time, and returns what to multiply them by.
func (j *job) unit(v data.Variable, per time.Duration) (factor float64) {
	j.Units, factor = v.UnitAt(per, j.inPower)
	if j.PerArea {
		j.Units += " per 100 m²"
	}
	return factor
}

func scaled(values []float64, factor float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = v * factor
	}
	return out
}

// mean averages a variable over the homes that have it. A row needs values of 60% of
// the most homes that run at one time, or a home that starts early would make the peak alone.
func (j *job) mean(v data.Variable) ([]float64, error) {
	var mean resample.Mean
	mean.Reset(j.grid.Len)
	present, spans, lacking := make([]int64, j.grid.Len), map[int64][2]int{}, 0
	err := eachHome(j, j.homes, func(r *reading) placed { return r.series(v, j.MeasuredOnly) }, func(h *home, s placed) {
		if mean.Add(s.offset, s.values); len(s.values) == 0 {
			lacking++
		} else {
			spans[h.ID] = [2]int{s.offset, s.offset + len(s.values)}
		}
		for row := range s.values {
			present[s.offset+row]++
		}
	})
	if err != nil {
		return nil, err
	}
	data.Fill(present, slices.Max(present))
	values, apart := mean.Quorate(nil, present), 0
	for id, span := range spans {
		if !slices.ContainsFunc(values[span[0]:span[1]], data.IsFinite) {
			delete(j.used, id)
			apart++
		}
	}
	_, count := data.Sum(values)
	if count == 0 {
		return nil, fmt.Errorf("%w of %s for these homes in this period", errNoValues, v.Name)
	}
	if lacking > 0 {
		j.note("left out for lack of %s: %s", v.Label, data.Count(lacking, "home"))
	}
	if apart > 0 {
		j.note("left out for having other dates than most: %s; choose a project or a period to see them", data.Count(apart, "home"))
	}
	if together := int(present[0]); together < len(spans)-apart {
		j.note("the homes have different dates, so each step is the mean of at most %s", data.Count(together, "home"))
	}
	if count < len(values) {
		j.note("%s of the %s have no value of %s, and do not count", data.Thousands(int64(len(values)-count)), data.Count(len(values), "step"), v.Label)
	}
	return values, nil
}

var errNoValues = errors.New("there are no values")

// meanInUnit returns the variable, by default import, and its mean per step in the result's unit.
func (j *job) meanInUnit() (data.Variable, []float64, error) {
	v, err := j.variable(data.ImportTotal)
	if err != nil {
		return v, nil, err
	}
	values, err := j.mean(v)
	return v, scaled(values, j.unit(v, j.grid.Step)), err
}

func (j *job) local(s data.Stamp) time.Time { return j.dataset.Clock.UTC(s).Time().In(j.zone) }

func (j *job) localText(s data.Stamp) string { return j.local(s).Format("2006-01-02 15:04-07:00") }

// wallSeconds is the X value of a moment.
func (j *job) wallSeconds(s data.Stamp) float64 {
	t := j.local(s)
	_, offset := t.Zone()
	return float64(t.Unix() + int64(offset))
}

func dayText(s data.Stamp) string { return s.Time().Format(time.DateOnly) }

// daySeconds returns the X values of some days, which run by the dataset's own clock.
func daySeconds(days data.Grid) []float64 {
	x := make([]float64, days.Len)
	for i := range x {
		x[i] = float64(days.At(i).Time().Unix())
	}
	return x
}

// checkClock compares the middle of the PV curve with noon in the Netherlands.
func (j *job) checkClock() error {
	const sampled, solarNoon, tolerance = 6, 11.65, 0.7 // hours; a roof that faces east or west shifts it too
	var weight, moment float64
	homes := slices.DeleteFunc(slices.Clone(j.homes), func(h *home) bool { return h.AllNull(data.Solar.Original()) })
	j.onProgress = nil
	err := j.uncounted(func() error {
		return eachHome(j, homes[:min(len(homes), sampled)], func(r *reading) []float64 { return r.stored(data.Solar.OldDiff()) }, func(h *home, diffs []float64) {
			for row, d := range diffs {
				if d > 0 && d <= (data.Limits{}).PerStep(data.Solar, h.Grid.Step)*3 {
					middle := j.dataset.Clock.UTC(h.Grid.At(row).Add(-h.Grid.Step / 2))
					weight, moment = weight+d, moment+d*time.Duration(middle-middle.Floor(data.Day)).Hours()
				}
			}
		})
	})
	if late := moment/weight - solarNoon; math.Abs(late) > tolerance {
		j.note("the PV curve's middle is %.1f h from noon, so the stamps look like %v and not %v; --clock sets that",
			math.Abs(late), j.dataset.Clock+data.Clock(time.Duration(math.Round(late))*time.Hour), j.dataset.Clock)
	}
	return err
}
