package importer

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
)

// counterpart is the meter of the other direction.
var counterpart = map[data.Meter]data.Meter{
	data.ImportHigh:   data.ExportHigh,
	data.ExportHigh:   data.ImportHigh,
	data.ImportLow:    data.ExportLow,
	data.ExportLow:    data.ImportLow,
	data.ImportSingle: data.ExportSingle,
	data.ExportSingle: data.ImportSingle,
	data.BatteryIn:    data.BatteryOut,
	data.BatteryOut:   data.BatteryIn,
}

// hasCounterpart reports a meter of the grid or of a battery, which may have both directions in one column.
func (t target) hasCounterpart() bool {
	_, has := counterpart[t.meter]
	return has && t.kind != kindSensor
}

// areOpposite reports meters that count the same energy in either direction.
// A meter with one register answers to both tariffs of the other direction.
func areOpposite(m, other data.Meter) bool {
	crossesGrid := m.IsImport() && other.IsExport() || m.IsExport() && other.IsImport()
	return other == counterpart[m] || crossesGrid && other.IsSingleTariff() != m.IsSingleTariff()
}

// mostIn is what a meter can count in some time, and at least in one step.
func mostIn(limits data.Limits, m data.Meter, length time.Duration) float64 {
	return limits.PerStep(m, data.BaseStep) * max(float64(length)/float64(data.BaseStep), 1)
}

// hasOwnCounterpart reports a home that has the other direction from a meter of its own.
func (t *homeTable) hasOwnCounterpart(m data.Meter, delivered []*points) bool {
	return slices.ContainsFunc(data.Meters(), func(other data.Meter) bool {
		if !areOpposite(m, other) {
			return false
		}
		isOfOther := func(p *points) bool { return p.hasCounterpart() && p.meter == other }
		return slices.ContainsFunc(delivered, isOfOther) ||
			t.hasValues(other) && !slices.Contains(t.history.TwoWay, counterpart[other])
	})
}

// isTwoWay decides whether a meter has both directions in it, and remembers that.
// Moves is called only if need be.
func (j *job) isTwoWay(t *homeTable, p *points, delivered []*points, moves func() []move) (bool, error) {
	wasTwoWay := slices.Contains(t.history.TwoWay, p.meter)
	hasOther := t.hasOwnCounterpart(p.meter, delivered)
	switch {
	case wasTwoWay && (hasOther || p.TwoWay != nil && !*p.TwoWay):
		return false, fmt.Errorf("%s was imported with both directions in it; "+
			"import files of another kind as another home", p.name)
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

// showsTwoWay judges a meter by its moves. Where they leave a doubt, its error says how to settle that.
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
	if p.meter.IsBattery() {
		found = b.batteryVerdict(p.meter, p.kind)
	}
	settle := "if that is " + counterpart[p.meter].Label() +
		", give the variable two_way: true, and if those are faults, two_way: false"
	switch {
	case found == faults || (hasOther || p.meter.IsExport()) && p.kind != kindPower && !b.isSustained():
		return false, nil
	case hasOther:
		settle = "the home has " + counterpart[p.meter].String() + " as well, so give the variable a converter " +
			"such as max(x, 0) or -x, or if those are faults, two_way: false"
	case found == twoWay && !p.meter.IsExport():
		return true, nil
	case 2*b.falls > b.moves || p.meter.IsBattery():
		settle += "; a converter with the expression -x turns its sign"
	}
	if p.from.builtIn {
		settle += "; 'etd import --suggest' drafts an import to put that in"
	}
	return false, fmt.Errorf("%s: %s runs backward in %s, by %s kWh, first at %v; %s",
		p.parts[0].name, p.name, data.Count(b.falls, "step"), data.Amount(b.total), b.first, settle)
}

// isPlausible reports an amount that a connection can carry, in either direction.
func (j *job) isPlausible(p *points, i int) bool {
	return math.Abs(p.amountOf(i)) <= mostIn(j.Limits, p.meter, time.Duration(p.Stamps[i]-p.startOf(i)))
}

// splitAmounts takes signed amounts and power apart row by row, since one step can have both directions.
func (j *job) splitAmounts(t *homeTable, all []*points) (added []*points, err error) {
	for _, p := range all {
		if !p.hasCounterpart() || !p.isAmounts() {
			continue
		}
		isTwoWay, err := j.isTwoWay(t, p, all, func() []move { return j.amountMoves(p) })
		if err != nil {
			return nil, err
		}
		if isTwoWay {
			added = append(added, j.takeBackflow(p))
		}
	}
	return added, nil
}

// amountMoves is nil for amounts that are never below 0.
func (j *job) amountMoves(p *points) (moves []move) {
	if slices.Min(p.values()) >= 0 {
		return nil
	}
	for i, v := range p.values() {
		if v != 0 && j.isPlausible(p, i) {
			moves = append(moves, move{at: p.Stamps[i], amount: p.amountOf(i)})
		}
	}
	return moves
}

// takeBackflow moves what is below 0 to points of the other direction. A fault stays, and is null there.
func (j *job) takeBackflow(p *points) *points {
	forward := p.values()
	backward := make([]float64, len(forward))
	for i, v := range forward {
		if !j.isPlausible(p, i) {
			backward[i] = data.Null()
		} else if v < 0 {
			backward[i] = -v
			forward[i] = 0
		}
	}
	back := *p
	back.feed = p.as(counterpart[p.meter])
	back.Stamps = slices.Clone(p.Stamps)
	back.Columns = []*frame.Column{frame.Numbers(back.name, back.Stamps, backward, 0)}
	return &back
}

// splitColumns makes two readings of each register that runs both ways, from all its deliveries. Of signed
// amounts, it completes the deliveries from before they showed to be so.
func (j *job) splitColumns(t *homeTable, columns []*column, delivered []*points) (added []*column, err error) {
	for _, c := range columns {
		if !c.hasCounterpart() {
			continue
		}
		limit := j.Limits.PerStep(c.meter, t.grid.Step)
		if c.isAmounts() {
			name := counterpart[c.meter].Diff()
			at := slices.IndexFunc(columns, func(other *column) bool { return other.name == name })
			if at >= 0 && slices.Contains(t.history.TwoWay, c.meter) {
				completeBackflow(c.delivered, columns[at].delivered, limit)
			}
			continue
		}
		moves := func() []move { return registerMoves(c.delivered, t.grid, limit) }
		is, err := j.isTwoWay(t, c.points, delivered, moves)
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
		c.unchecked, back.delivered = splitRegister(c.delivered, limit)
		back.unchecked = back.delivered
		added = append(added, back)
	}
	return added, nil
}

// completeBackflow takes apart the signed amounts that have no counterpart yet.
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
	if staysWithin(readings, kindReadings, math.Inf(1)) {
		return nil
	}
	if t := tallyOf(readings, kindReadings, limit); t.wavers() && t.highest <= overLimit*limit {
		return nil
	}
	eachMove(readings, kindReadings, func(row, steps int, amount float64) {
		if canFlow(amount, limit, steps) {
			moves = append(moves, move{at: grid.At(row), amount: amount})
		}
	})
	return moves
}

// splitRegister returns readings that count only its rises, and ones that count its falls. The first keep its faults.
func splitRegister(readings []float64, limit float64) (forward, back []float64) {
	back = make([]float64, len(readings))
	eachMove(readings, kindReadings, func(row, steps int, amount float64) {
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
