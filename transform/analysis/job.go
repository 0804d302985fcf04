package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// job is an analysis under way.
type job struct {
	Request
	*Result
	ctx     context.Context
	audit   *audit.Audit
	zone    *time.Location
	inPower bool

	onProgress func(transform.Progress)

	homes []*home
	// grid labels each row by its start, as the resampled tables do. chooseHomes or coverAll sets it.
	grid   data.Grid
	roster resample.Roster

	// used has the homes that count in the result.
	used map[int64]tally
}

// aside returns a job with the same notes, whose homes, grid and share imputed are not the result's.
func (j *job) aside() *job {
	other := *j
	other.used = map[int64]tally{}
	return &other
}

// sum returns a series per interval, null unless every step has a value, on the grid that intervals gives.
func (j *job) sum(values []float64, starts data.Grid, interval time.Duration) []float64 {
	if len(values) == 0 {
		return data.Nulls(j.intervals(interval).Len)
	}
	sums := resample.Sum(nil, values, starts, interval)
	return data.Regrid(sums, resample.Grid(starts, interval), j.intervals(interval))
}

func (j *job) intervals(interval time.Duration) data.Grid {
	return resample.Grid(j.grid, interval)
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
	j.Units = j.perArea(j.Units)
	return factor
}

func (j *job) perArea(unit string) string {
	if j.PerArea {
		return unit + " per 100 m²"
	}
	return unit
}

// ratio is null unless there is something to divide by.
func ratio(part, whole float64) float64 {
	if whole < data.Epsilon {
		return data.Null()
	}
	return part / whole
}

func scaled(values []float64, factor float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = v * factor
	}
	return out
}

func (j *job) local(s data.Stamp) time.Time { return j.audit.Clock.UTC(s).Time().In(j.zone) }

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
	quiet := j.aside()
	quiet.onProgress = nil
	read := func(r *reading) []float64 { return r.stored(data.Solar.OldDiff()) }
	err := eachHome(quiet, homes[:min(len(homes), sampled)], read, func(h *home, diffs []float64) {
		for row, d := range diffs {
			if d > 0 && d <= (data.Limits{}).PerStep(data.Solar, h.Grid.Step)*limitsInLeap {
				middle := j.audit.Clock.UTC(h.Grid.At(row).Add(-h.Grid.Step / 2))
				weight += d
				moment += d * time.Duration(middle-middle.Floor(data.Day)).Hours()
			}
		}
	})
	if late := moment/weight - solarNoon; math.Abs(late) > tolerance {
		j.note("the PV curve's middle is %.1f h from noon, so the stamps look like %v and not %v; --clock sets that",
			math.Abs(late), j.audit.Clock+data.Clock(time.Duration(math.Round(late))*time.Hour), j.audit.Clock)
	}
	return err
}
