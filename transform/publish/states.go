package publish

import (
	"iter"
	"math"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
)

// Zeros hide nobody: a mean of one home's PV and eleven meters that stand still is that home's PV.
const (
	// longestIdle is how long a meter may stand still and yet be in use, as a booster does between its runs.
	longestIdle = 28 * data.Day
	// aroundUse is how long before and after its rises a meter is in use, as PV is in the night.
	aroundUse = data.Day
)

// change is a home's new state, from the step with some label on.
type change struct {
	at       data.Stamp
	from, to state
}

// homeReader finds the state of one home in each of its rows of household_calculated.
type homeReader struct {
	table  *store.GridReader
	grid   data.Grid
	states []state
	memory store.Column
}

// changesOf labels them as the resampled tables label a step. The last change is to the zero state.
func (p *publication) changesOf(id int64, findings []transform.Finding) ([]change, error) {
	rows, err := p.audit.Select(data.Calculated, id)
	if err != nil {
		return nil, err
	}
	table, err := rows.Open()
	if err != nil {
		return nil, err
	}
	defer table.Close()

	r := homeReader{table: table, grid: rows.Grid, states: make([]state, rows.Grid.Len)}
	for c, column := range p.columns {
		if err := r.readColumn(c, column.Name); err != nil {
			return nil, err
		}
	}
	for _, m := range electricityMeters() {
		if err := r.readMeter(m); err != nil {
			return nil, err
		}
	}
	for _, f := range findings {
		if f.Kind == data.Duplicate && f.State == transform.Open && f.Homes[0] == id {
			r.disown(f.Period)
		}
	}

	labels, skipped := p.audit.Options.Bins.Starts(rows.Grid)
	var changes []change
	var before state
	for row, now := range append(r.states[skipped:], state{}) {
		now.countOnce()
		if now != before {
			changes = append(changes, change{at: labels.At(row), from: before, to: now})
			before = now
		}
	}
	return changes, nil
}

// read returns nothing for a column without values. They hold until the next read.
func (r *homeReader) read(name string) ([]float64, error) {
	if r.table.AllNull(name) {
		return nil, nil
	}
	return r.table.ReadSeries(name, &r.memory)
}

func (r *homeReader) readColumn(column int, name string) error {
	values, err := r.read(name)
	for row, v := range values {
		if !data.IsNull(v) {
			r.states[row].in |= 1 << column
		}
	}
	return err
}

func (r *homeReader) readMeter(m data.Meter) error {
	values, err := r.read(m.CalculatedDiff())
	if err != nil || values == nil {
		return err
	}
	for from, to := range inUse(values, r.grid.Step) {
		for row := from; row < to; row++ {
			if !data.IsNull(values[row]) {
				r.states[row].live |= 1 << m
				r.states[row].own |= 1 << m
			}
		}
	}
	types, err := r.read(m.Columns().ImputeType)
	for row, code := range types {
		if code > 0 && isFromOthers(data.Method(code)) {
			r.states[row].own &^= 1 << m
		}
	}
	return err
}

// isFromOthers reports a fill that is the project's average, or has its shape.
// Nine such fills and one measured home make a mean that follows that home.
func isFromOthers(fill data.Method) bool {
	hasOwnShape := fill&(data.Analog|data.Spread) != 0
	return fill&(data.AverageStart|data.AverageEnd) != 0 || fill&data.ScaledFill != 0 && !hasOwnShape
}

// disown is for a time in which the home's readings are a copy of another's.
func (r *homeReader) disown(period data.Period) {
	from, to := period.Rows(r.grid)
	for row := from; row < to; row++ {
		r.states[row].own = 0
	}
}

// inUse yields, as from and to, each run of rows in which a meter is.
func inUse(amounts []float64, step time.Duration) iter.Seq2[int, int] {
	margin := int(aroundUse / step)
	idle := int(longestIdle / step)
	return func(yield func(from, to int) bool) {
		first := -1
		last := -1
		finish := func() bool { return first < 0 || yield(max(first-margin, 0), min(last+1+margin, len(amounts))) }
		for row, amount := range amounts {
			if data.IsNull(amount) || math.Abs(amount) < data.Epsilon {
				continue
			}
			if first < 0 || row-last > idle {
				if !finish() {
					return
				}
				first = row
			}
			last = row
		}
		finish()
	}
}
