package importer

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// counterpart is the meter of the other direction.
var counterpart = map[data.Meter]data.Meter{
	data.ImportHigh: data.ExportHigh, data.ExportHigh: data.ImportHigh,
	data.ImportLow: data.ExportLow, data.ExportLow: data.ImportLow,
	data.ImportSingle: data.ExportSingle, data.ExportSingle: data.ImportSingle,
}

// mostIn is what a meter can count in some time, and at least in one step.
func mostIn(limits data.Limits, m data.Meter, length time.Duration) float64 {
	return limits.PerStep(m, data.BaseStep) * max(float64(length)/float64(data.BaseStep), 1)
}

func (t target) isOfGrid() bool { return t.kind != sensor && isGridMeter(t.meter) }

// hasOwnCounterpart reports a home that has the other direction from a meter of its own.
// A meter with one register answers to both tariffs of the other direction.
func (t *homeTable) hasOwnCounterpart(m data.Meter, delivered []*points) bool {
	return slices.ContainsFunc(data.Meters(), func(other data.Meter) bool {
		isOpposite := isGridMeter(other) && other.IsImport() != m.IsImport()
		if !isOpposite || other != counterpart[m] && other.IsSingleTariff() == m.IsSingleTariff() {
			return false
		}
		isDelivered := slices.ContainsFunc(delivered, func(p *points) bool { return p.isOfGrid() && p.meter == other })
		return isDelivered || t.hasValues(other) && !slices.Contains(t.history.TwoWay, counterpart[other])
	})
}

// isTwoWay decides whether a grid's meter has both directions in it, and remembers that. Moves is called only if need be.
func (j *job) isTwoWay(t *homeTable, p *points, delivered []*points, moves func() []move) (bool, error) {
	wasTwoWay := slices.Contains(t.history.TwoWay, p.meter)
	hasOther := t.hasOwnCounterpart(p.meter, delivered)
	switch {
	case wasTwoWay && (hasOther || p.TwoWay != nil && !*p.TwoWay):
		return false, fmt.Errorf("%s was imported with both directions in it; import files of another kind as another home", p.name)
	case p.TwoWay != nil && *p.TwoWay && hasOther:
		return false, fmt.Errorf("%s has two_way: true, but the home has a meter for the other direction", p.name)
	case p.TwoWay != nil && !*p.TwoWay:
		return false, nil
	case wasTwoWay:
	case p.TwoWay == nil:
		is, err := j.showsTwoWay(p, hasOther, moves())
		if !is {
			return false, err
		}
	}
	if !wasTwoWay {
		t.history.TwoWay = append(t.history.TwoWay, p.meter)
	}
	j.report.note(t.home, fmt.Sprintf("%s runs both ways, and what it ran backward is %v", p.name, counterpart[p.meter]))
	return true, nil
}

func (j *job) showsTwoWay(p *points, hasOther bool, moves []move) (bool, error) {
	if moves == nil {
		return false, nil
	}
	var offset time.Duration
	if zone := p.from.Time.Zone; !zone.IsZero() {
		_, seconds := moves[0].at.Time().In(zone.Location).Zone()
		offset = time.Duration(seconds)*time.Second - time.Duration(j.Clock)
	}
	b := backflowOf(moves, offset)
	found := b.verdict(p.kind)
	settle := "if that is " + counterpart[p.meter].Label() +
		", give the variable two_way: true, and if those are faults, two_way: false"
	switch {
	case found == faults || (hasOther || p.meter.IsExport()) && p.kind != Power && !b.isSustained():
		return false, nil
	case hasOther:
		settle = "the home has " + counterpart[p.meter].String() + " as well, so give the variable a converter " +
			"such as max(x, 0) or -x, or if those are faults, two_way: false"
	case found == twoWay && p.meter.IsImport():
		return true, nil
	case 2*b.falls > b.moves:
		settle += "; a converter with the expression -x turns its sign"
	}
	if p.from.builtIn {
		settle += "; 'etd import --suggest' drafts an import to put that in"
	}
	return false, fmt.Errorf("%s: %s runs backward in %s, by %s kWh, first at %v; %s",
		p.parts[0].name, p.name, data.Count(b.falls, "step"), data.Amount(b.total), b.first, settle)
}

func (j *job) isPlausible(p *points, i int) bool {
	return math.Abs(p.amountOf(i)) <= mostIn(j.Limits, p.meter, time.Duration(p.stamps[i]-p.startOf(i)))
}

// splitAmounts takes signed amounts and power apart row by row, since one step can have both directions.
func (j *job) splitAmounts(t *homeTable, all []*points) (added []*points, err error) {
	for _, p := range all {
		if !p.isOfGrid() || !p.isAmounts() {
			continue
		}
		is, err := j.isTwoWay(t, p, all, func() (moves []move) {
			if slices.Min(p.values) >= 0 {
				return nil
			}
			for i, v := range p.values {
				if v != 0 && j.isPlausible(p, i) {
					moves = append(moves, move{p.stamps[i], p.amountOf(i)})
				}
			}
			return moves
		})
		if err != nil {
			return nil, err
		}
		if !is {
			continue
		}
		back := *p
		back.feed = p.as(counterpart[p.meter])
		back.stamps = slices.Clone(p.stamps)
		back.values = make([]float64, len(p.values))
		for i, v := range p.values {
			if !j.isPlausible(p, i) {
				back.values[i] = data.Null()
			} else if v < 0 {
				back.values[i] = -v
				p.values[i] = 0
			}
		}
		added = append(added, &back)
	}
	return added, nil
}

// splitColumns makes two readings of each register that runs both ways, from all its deliveries. Of signed
// amounts, it completes the deliveries from before they showed to be so.
func (j *job) splitColumns(t *homeTable, columns []*column, delivered []*points) (added []*column, err error) {
	for _, c := range columns {
		if !c.isOfGrid() {
			continue
		}
		limit := j.Limits.PerStep(c.meter, t.grid.Step)
		if c.isAmounts() {
			at := slices.IndexFunc(columns, func(other *column) bool { return other.name == counterpart[c.meter].Diff() })
			if at >= 0 && slices.Contains(t.history.TwoWay, c.meter) {
				completeBackflow(c.values, columns[at].values, limit)
			}
			continue
		}
		is, err := j.isTwoWay(t, c.points, delivered, func() []move { return registerMoves(c.values, t.grid, limit) })
		if err != nil {
			return nil, err
		}
		if !is {
			continue
		}
		back := &column{
			placed:    &placed{points: &points{feed: c.as(counterpart[c.meter]), from: c.from}, grid: c.grid},
			name:      counterpart[c.meter].String(),
			fresh:     c.fresh,
			estimated: c.estimated,
		}
		c.input, back.values = splitRegister(c.values, limit)
		back.input = back.values
		added = append(added, back)
	}
	return added, nil
}

func completeBackflow(forward, back []float64, limit float64) {
	for row, v := range forward {
		if data.IsNull(back[row]) && math.Abs(v) <= limit {
			back[row] = max(-v, 0)
			forward[row] = max(v, 0)
		}
	}
}

// canFlow tells what a connection can carry from a new meter, a roll-back or an error value.
// After some hours without a change it no longer grows, or any fall would pass.
func canFlow(amount, limit float64, steps int) bool {
	const mostSteps = 12
	return math.Abs(amount) <= limit*float64(min(steps, mostSteps))
}

// registerMoves is nil for readings that never fall, and for those that are rather amounts, which checkKind refuses.
func registerMoves(readings []float64, grid data.Grid, limit float64) (moves []move) {
	if staysWithin(readings, Readings, math.Inf(1)) {
		return nil
	}
	if t := tallyOf(readings, Readings, limit); t.wavers() && t.highest <= overLimit*limit {
		return nil
	}
	eachMove(readings, Readings, func(row, steps int, amount float64) {
		if canFlow(amount, limit, steps) {
			moves = append(moves, move{grid.At(row), amount})
		}
	})
	return moves
}

// splitRegister returns readings that count only its rises, and ones that count its falls. The first keep its faults.
func splitRegister(readings []float64, limit float64) (forward, back []float64) {
	back = make([]float64, len(readings))
	eachMove(readings, Readings, func(row, steps int, amount float64) {
		if amount < 0 && canFlow(amount, limit, steps) {
			back[row] = -amount
		}
	})
	forward = data.Nulls(len(readings))
	total := 0.0
	for row, v := range readings {
		total = data.Round10(total + back[row])
		forward[row] = data.Round10(v + total)
		back[row] = total
		if data.IsNull(v) {
			back[row] = data.Null()
		}
	}
	return forward, back
}
