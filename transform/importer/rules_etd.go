package importer

import (
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/transform/check"
	"github.com/etd-explorer/etd/transform/internal/counter"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// The rules that every meter is held to, by the names that its flags have.
const (
	counterRule = "ETD counter"
	limitRule   = "ETD limit"
)

// untrue is the checker of readings that cannot be true: those that the combine stage blanks in a table without Diffs.
type untrue struct {
	meter data.Meter
	limit float64
	step  time.Duration
}

func (u untrue) Check(_ *check.Table, v *check.Variable) ([]bool, error) {
	kept := slices.Clone(v.Values)
	meter := counter.Meter{Meter: u.meter, Grid: data.Grid{Step: u.step, Len: len(kept)}, Limit: u.limit}
	counter.Blank(meter, kept, make([]float64, len(kept)))
	failed := make([]bool, len(kept))
	for row, reading := range kept {
		failed[row] = data.IsNull(reading) && !data.IsNull(v.Values[row])
	}
	return failed, nil
}

// withinLimit is the checker of the ETD's limits.
type withinLimit float64

// Check also fails a fall of the readings for which countedDiffs has left no Diff.
func (limit withinLimit) Check(table *check.Table, v *check.Variable) ([]bool, error) {
	failed := check.Where(v.Values, func(d float64) bool { return d < 0 || d > float64(limit)+data.Epsilon })
	for _, readings := range table.Variables {
		if readings.Name != data.Describe(v.Name).Meter.String() {
			continue
		}
		for row := 1; row < len(failed); row++ {
			failed[row] = failed[row] || readings.Values[row] < readings.Values[row-1]
		}
	}
	return failed, nil
}

// managersOf puts the ETD's rules before the import's own. A Diff over the limit is only
// flagged: the impute stage can tell a car charger or a stuck meter from a fault.
func (j *job) managersOf(c *column, step time.Duration) []check.Manager {
	own := c.from.Quality.Managers
	if c.kind == kindSensor || c.from.Quality.NoDefaults {
		return own
	}
	limit := j.Limits.PerStep(c.meter, step)
	var managers []check.Manager
	if !c.isAmounts() {
		checker := untrue{meter: c.meter, limit: limit, step: step}
		record := check.Recorder("bad", "the reading dipped, spiked or fell, and was removed")
		managers = append(managers, newRule(counterRule, c.meter.String(), checker, check.Remover(), record))
	}
	meaning := fmt.Sprintf("the rise is below 0 or over %s %s", data.Amount(limit), c.meter.Unit())
	record := check.Recorder("indeterminate", meaning)
	managers = append(managers, newRule(limitRule, c.meter.Diff(), withinLimit(limit), record))
	return append(managers, own...)
}

func newRule(name, variable string, checker check.Checker, handlers ...check.Handler) check.Manager {
	m := check.Manager{Name: name, ApplyTo: []string{variable}, Checker: component.Spec[check.Checker]{Value: checker}}
	for _, handler := range handlers {
		m.Handlers = append(m.Handlers, component.Spec[check.Handler]{Value: handler})
	}
	return m
}

// countedDiffs returns the Diffs of readings that have been checked. Where the meter
// starts anew the Diff is null, since etdtransform stops at a negative one.
func (c *column) countedDiffs(readings []float64) []float64 {
	diffs := make([]float64, len(readings))
	impute.Diffs(diffs, readings)
	limit := data.Limits{}.PerStep(c.meter, c.grid.Step)
	for row, d := range diffs {
		if -d > limit && !c.from.Quality.NoDefaults {
			diffs[row] = data.Null()
		}
	}
	return diffs
}
