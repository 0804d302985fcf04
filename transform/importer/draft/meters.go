package draft

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// This file gives each meter one column: it names the tariffs, adds up phases, and chooses among rivals.

var tariffMeters = map[role]map[tariff]data.Meter{
	imported: {noTariff: data.ImportSingle, low: data.ImportLow, high: data.ImportHigh},
	exported: {noTariff: data.ExportSingle, low: data.ExportLow, high: data.ExportHigh},
}

func (d *Draft) nameMeters() {
	for _, c := range d.with(gas, charge, discharge) {
		if c.isIdle() && d.busiest(imported, solar) != nil {
			c.coverBy("it counts nothing") // an export has these columns also for a home without the meter
		}
	}
	d.nameNumberedTariffs()
	for direction := range tariffMeters {
		d.completeTariffs(direction)
	}
	for _, c := range d.Columns {
		if c.meterDoubt != "" || c.reason != "" {
			continue
		}
		c.variable = variables[c.role]
		if meters, isOfGrid := tariffMeters[c.role]; isOfGrid {
			c.variable = meters[c.tariff].String()
		}
	}
	d.takeOwnNames()
	d.addUpPhases()
	for _, c := range d.Columns {
		if rivals := d.usedAs(c.variable); c.IsUsed() && len(rivals) > 1 {
			d.chooseAmong(rivals)
		}
	}
	for _, c := range d.Columns {
		c.guessSign()
	}
	d.askIfSignedTwice()
}

// takeOwnNames is for the columns that have the ETD's names.
func (d *Draft) takeOwnNames() {
	for _, c := range d.Columns {
		name := data.Canonical(c.Title)
		if m, err := data.ParseMeter(name); err == nil && (name == m.String() || name == m.Diff()) {
			c.leaveOut("")
			c.variable = m.String()
		}
	}
}

func (d *Draft) usedAs(variable string) (columns []*Column) {
	for _, c := range d.Columns {
		if c.variable == variable {
			columns = append(columns, c)
		}
	}
	return columns
}

// nameNumberedTariffs takes register 1 for the low tariff, as in the Netherlands, unless 2 has nights and weekends.
func (d *Draft) nameNumberedTariffs() {
	const clearly = 0.2
	offPeak := map[tariff]float64{}
	for _, c := range d.with(imported) {
		if counted := c.amounts(); counted.sum() > 0 {
			offPeak[c.tariff] = counted.where(point.isOffPeak).sum() / counted.sum()
		}
	}
	named := map[tariff]tariff{first: low, second: high}
	if _, isKnown := offPeak[first]; isKnown && offPeak[second] > offPeak[first]+clearly {
		named = map[tariff]tariff{first: high, second: low}
	}
	for _, c := range d.with(imported, exported) {
		if to, isNumbered := named[c.tariff]; isNumbered {
			c.tariff = to
		}
	}
}

// completeTariffs settles the columns that name no tariff, beside some that do.
func (d *Draft) completeTariffs(direction role) {
	has := func(t tariff) bool {
		return slices.ContainsFunc(d.with(direction), func(c *Column) bool { return c.tariff == t })
	}
	for _, c := range d.with(direction) {
		if c.tariff == noTariff && has(low) && c.says(dayWord) {
			c.tariff = high
		}
	}
	hasLow := has(low)
	hasHigh := has(high)
	for _, c := range d.with(direction) {
		switch {
		case c.tariff == third:
			c.ask("It has a third tariff, and etd has two")
		case c.tariff != noTariff:
		case hasLow && hasHigh:
			c.leaveOut("other columns have each tariff")
			c.isCovered = c.unit != "" // without one it may be gas
		case hasLow && !c.says(totalWord):
			c.tariff = high
		case hasLow || hasHigh:
			c.ask("It may be the other tariff, or the total of both")
		}
	}
}

var totalWord = anyOf(`tota|gesamt|\bsum\b|\bsom\b`)

// addUpPhases makes one column of those that differ only in their phase, unless another has the whole.
func (d *Draft) addUpPhases() {
	for _, c := range d.Columns {
		if !c.IsUsed() || c.phase == 0 {
			continue
		}
		rivals := d.usedAs(c.variable)
		if slices.ContainsFunc(rivals, func(other *Column) bool { return other.phase == 0 && !other.isIdle() }) {
			c.coverBy("another column has all phases")
			continue
		}
		phases := []int{c.phase}
		for _, other := range rivals {
			isAlike := other.unit == c.unit && slices.Equal(other.labels, c.labels) && other.phase != 0
			if isAlike && (other.kind == c.kind || other.isIdle()) && !slices.Contains(phases, other.phase) {
				phases = append(phases, other.phase)
				c.sources = append(c.sources, other.sources...)
				other.coverBy("it is added to " + c.Title)
			}
		}
		if len(phases) == 1 {
			c.reason = "check: this is one phase, and the home may have three"
		}
	}
}

// merit is higher for the better source of a meter. Readings lose nothing in a gap, and power is only a sample.
func (c *Column) merit() []int {
	m, _ := c.meter()
	rank := map[kind]int{readings: 4, amounts: 3, power: 1}[c.kind]
	const longestPeriod = 45 // days, of a counter that starts again each day or month
	moves := c.values.movement()
	if c.kind == readings && moves.restarts*longestPeriod > moves.days {
		rank = 2
	}
	return []int{
		data.OneIf(!c.isIdle()),
		data.OneIf(c.unit == "" || c.isVolume() == (ingest.Quantity(m.Unit()) == "volume")),
		data.OneIf(!c.says(partWord)),
		data.OneIf(tellsHours(c.step)),
		rank,
		data.OneIf(!c.says(endWord)),
		len(c.values),
		data.OneIf(c.says(totalWord)),
	}
}

// chooseAmong leaves a meter the best of its columns. Another of the same kind that disagrees makes that a question.
func (d *Draft) chooseAmong(rivals []*Column) {
	best := slices.MaxFunc(rivals, func(a, b *Column) int { return slices.Compare(a.merit(), b.merit()) })
	for _, c := range rivals {
		if best.kind == readings && c.kind == amounts && d.Time.marks == marksStart && best.closes(c) {
			best = c // those readings would be a step early
		}
	}
	var others []*Column
	for _, c := range rivals {
		if c != best && !c.isIdle() && c.isLike(best) && !c.agreesWith(best) {
			others = append(others, c)
		} else if c != best {
			c.coverBy(best.Title + " has the same meter")
		}
	}
	if others == nil {
		return
	}
	label := strings.SplitN(best.Guess(), ":", 2)[0]
	for _, c := range append(others, best) {
		c.rivalFor = best.variable
	}
	for _, c := range others {
		c.ask(fmt.Sprintf("Its name says %s, as does %q, which has other values", label, best.Title))
	}
	best.ask(fmt.Sprintf("Its name says %s, as does %q, which has other values", label, others[0].Title))
}

// closes reports readings that were taken at the end of the steps that some amounts are of.
func (c *Column) closes(other *Column) bool {
	added := c.amounts()
	return c.unit == other.unit && added.distanceTo(other.values, c.step) < added.distanceTo(other.values, 0)/2
}

// isLike reports a column that is no worse a source than another, and so should have the same values.
func (c *Column) isLike(other *Column) bool {
	const decisive = 3 // merits
	if c.says(periodWord) || other.says(periodWord) || (c.kind == power) != (other.kind == power) {
		return false
	}
	return slices.Equal(c.merit()[:decisive], other.merit()[:decisive])
}

func (c *Column) agreesWith(other *Column) bool {
	const leeway = 0.1
	paces := []float64{c.pace(), other.pace()}
	if ingest.Convert(paces[:1], c.unit, other.unit) != nil {
		paces[0] = c.pace()
	}
	return math.Abs(paces[0]-paces[1]) <= leeway*max(paces[0], paces[1])
}

// askIfSignedTwice is for a signed column beside one for its negative side, which would count that twice.
func (d *Draft) askIfSignedTwice() {
	for _, c := range d.Columns {
		isOpposite := func(other *Column) bool {
			return other.isOfGrid() && other.role != c.role
		}
		if c.isSigned && d.has(isOpposite) {
			c.ask("It has both signs, although another column has the other direction")
		}
	}
}
