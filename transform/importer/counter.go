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

const counterRule = "ETD counter"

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
	if c.kind == sensor || c.from.Quality.NoDefaults {
		return c.from.Quality.Managers
	}
	rule := func(name, variable string, checker check.Checker, handlers ...check.Handler) check.Manager {
		m := check.Manager{Name: name, ApplyTo: Names{variable}, Checker: component.Spec[check.Checker]{Value: checker}}
		for _, handler := range handlers {
			m.Handlers = append(m.Handlers, component.Spec[check.Handler]{Value: handler})
		}
		return m
	}
	limit := j.Limits.PerStep(c.meter, step)
	var managers []check.Manager
	if !c.isAmounts() {
		managers = append(managers, rule(counterRule, c.meter.String(), untrue{c.meter, limit, step}, &check.Remove{},
			&check.Record{Assessment: "bad", Meaning: "the reading dipped, spiked or fell, and was removed"}))
	}
	return slices.Concat(managers, []check.Manager{
		rule("ETD limit", c.meter.Diff(), withinLimit(limit),
			&check.Record{Assessment: "indeterminate", Meaning: fmt.Sprintf("the rise is below 0 or over %s %s", data.Amount(limit), c.meter.Unit())}),
	}, c.from.Quality.Managers)
}

// countedDiffs sets the Diffs of readings that have been checked. Where the meter
// starts anew the Diff is null, since etdtransform stops at a negative one.
func (c *column) countedDiffs(diffs, readings []float64) {
	impute.Diffs(diffs, readings)
	limit := data.Limits{}.PerStep(c.meter, c.grid.Step)
	for row, d := range diffs {
		if -d > limit && !c.from.Quality.NoDefaults {
			diffs[row] = data.Null()
		}
	}
}
