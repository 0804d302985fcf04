package analysis

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/analog"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/signature"
)

// This file tells a device that was installed late from one that was only metered late.
// The year as it was then has nothing of it before that day, and the normal year has it all year.

// installation is a device that the grid's meter shows was not there before one of the job's days.
type installation struct {
	meter data.Meter
	day   int
}

// fewestDaysWithout is how long a home must have been read without a device for its absence to show.
const fewestDaysWithout = 28

// readLedgers is in the order of the quantities, with nil for those that the home lacks.
func (r *ledgerReader) readLedgers(quantities []quantity, climate *signature.Climate) []*ledger {
	ofFindings := r.doubts
	ledgers := r.readEach(quantities)
	yield := cmp.Or(ledgers[solarQuantity], ledgers[exportQuantity])
	if yield.startsAfter(ledgers[importQuantity]) && r.lackedPanels(ledgers, yield.firstUse) {
		r.installed = append(r.installed, installation{meter: data.Solar, day: yield.firstUse})
		r.doubts = ofFindings
		ledgers = r.readEach(quantities)
	}
	if r.lackedHeatPump(ledgers, climate) {
		r.installed = append(r.installed, installation{meter: data.HeatPump, day: ledgers[heatPumpQuantity].firstUse})
		r.doubts = ofFindings
		ledgers = r.readEach(quantities)
	}
	return ledgers
}

// readEach takes meters that start idle first, since that puts the totals that they are part of in doubt.
func (r *ledgerReader) readEach(quantities []quantity) []*ledger {
	ledgers := make([]*ledger, len(quantities))
	for _, startsIdle := range []bool{true, false} {
		for i, q := range quantities {
			if q.startsIdle == startsIdle && q.metered[r.ID] {
				ledgers[i] = r.ledger(q)
			}
		}
	}
	return ledgers
}

// startsAfter reports a device that was first used when the grid's meter had been read for some weeks.
func (l *ledger) startsAfter(imported *ledger) bool {
	if l == nil || imported == nil {
		return false
	}
	days, _ := data.Sum(imported.known[:l.firstUse])
	return days >= fewestDaysWithout
}

func (r *ledgerReader) lackedPanels(ledgers []*ledger, untilDay int) bool {
	defer r.release()
	imported := r.amounts(totalOf(data.ImportTotal), true).all
	exported := data.Nulls(r.Grid.Len)
	if ledgers[exportQuantity] != nil {
		exported = r.vouched(totalOf(data.ExportTotal), false).all
	}
	if imported == nil || exported == nil {
		return false
	}
	var before impute.Rows
	before.From, _ = r.rowsOfDay(slices.IndexFunc(ledgers[importQuantity].known, isPositive))
	before.To, _ = r.rowsOfDay(untilDay)
	return analog.HadNoPanels(r.Grid, before, func(row int) (float64, float64) { return imported[row], exported[row] })
}

func isPositive(v float64) bool { return v > 0 }

// lackedHeatPump reports a home that used no more before its heat pump's first use than it does beside it in such
// weather, though that weather would have made it run.
func (r *ledgerReader) lackedHeatPump(ledgers []*ledger, climate *signature.Climate) bool {
	const (
		yearDays = 365
		// The heat pump's use must be this share of the rest, to stand out from how habits differ by season.
		leastShare = 0.4
		// Less than this share of its use may show on the grid's meter.
		mostShown = 0.35
		// The rest of it must be this many standard deviations of the two fits.
		leastDeviations = 2.5
	)
	pump := ledgers[heatPumpQuantity]
	isUseKnown := hasRisen(ledgers[solarQuantity]) || !hasRisen(ledgers[exportQuantity])
	if !pump.startsAfter(ledgers[importQuantity]) || !isUseKnown {
		return false
	}
	days := r.job.days.dates
	first := max(min(pump.firstUse-yearDays/2, days.Len-yearDays), 0)
	daysBefore := pump.firstUse - first
	ofPump, _ := pump.over(first, yearDays)
	beside, _ := useBesideHeatPump(ledgers).over(first, yearDays)

	// usualBefore is what the days since give for those before on which the home's use is known.
	weather := climate.Year(data.Grid{Start: days.At(first), Step: data.Day, Len: yearDays})
	usualBefore := func(own signature.Days) signature.Amount {
		own = own.IdleBefore(daysBefore)
		without := weather.Reckon(own, signature.Use).Total
		for day := range daysBefore {
			own.Lacking[day] = 1 - beside.Lacking[day]
		}
		return weather.Reckon(own, signature.Use).Total.Minus(without)
	}
	used, _ := data.Sum(beside.Counted[:daysBefore])
	byPump := usualBefore(ofPump)
	byRest := usualBefore(beside)
	shown := used - byRest.Value
	isClear := byPump.Value-shown > leastDeviations*math.Hypot(byPump.Error, byRest.Error)
	return isClear && byPump.Value >= leastShare*byRest.Value && shown < mostShown*byPump.Value
}

// useBesideHeatPump has all that the home used on whole days, less the heat pump's part from its first use on.
func useBesideHeatPump(ledgers []*ledger) *ledger {
	pump := ledgers[heatPumpQuantity]
	beside := &ledger{
		counted:  make([]float64, len(pump.counted)),
		known:    make([]float64, len(pump.counted)),
		measured: pump.measured,
		blurred:  ledgers[importQuantity].blurred,
	}
	for day := range pump.counted {
		use := ledgers[importQuantity].onWhole(day) - ledgers[exportQuantity].onWhole(day) +
			ledgers[solarQuantity].onWhole(day)
		if day >= pump.firstUse {
			use -= pump.onWhole(day)
		}
		if !data.IsNull(use) {
			beside.counted[day] = use
			beside.known[day] = 1
		}
	}
	return beside
}

// onWhole is a day's amount, or null if readings do not vouch for the whole day. An absent meter counts as 0.
func (l *ledger) onWhole(day int) float64 {
	switch {
	case l == nil:
		return 0
	case l.known[day] < 1:
		return data.Null()
	}
	return l.counted[day]
}

// changes reports whether a quantity is another with the device than without it.
func (i installation) changes(v data.Variable) bool {
	if v.Name == data.DomesticTotal.String() {
		return false
	}
	return isOfGrid(v) || metersBehind(v.Name)&(1<<i.meter) != 0
}

func isOfGrid(v data.Variable) bool {
	return slices.ContainsFunc(partsOf(v), func(m data.Meter) bool { return m.IsImport() || m.IsExport() })
}

// isIn reports a sum of devices that has this one.
func (i installation) isIn(v data.Variable) bool { return !isOfGrid(v) && i.changes(v) }

// takeOutAbsent gives a sum of devices only what was read, in the rows before one of them was installed.
func (r *ledgerReader) takeOutAbsent(v data.Variable, own []float64) {
	for _, device := range r.installed {
		if !device.isIn(v) {
			continue
		}
		end, _ := r.rowsOfDay(device.day)
		clear(own[:end])
		for _, m := range partsOf(v) {
			read := r.vouched(amountOf(m), r.job.MeasuredOnly).all
			for row := range min(end, len(read)) {
				if !data.IsNull(read[row]) {
					own[row] += read[row]
				}
			}
		}
	}
}

// reckon fits a year in which a device was installed to the days since. The year starts on the job's day first.
func (r *ledgerReader) reckon(weather signature.Year, l *ledger, q quantity, first, count int, hasYield bool) *entry {
	days, measured := l.over(first, count)
	kind := q.kindIn(hasYield)
	e := &entry{Account: weather.Reckon(days, kind), measured: measured, doubted: l.doubted}
	daysBefore := 0
	for _, device := range r.installed {
		if device.changes(q.Variable) && device.day > first && device.day < first+count {
			daysBefore = max(daysBefore, device.day-first)
			e.newDevices = append(e.newDevices, device.meter.Label()+" of "+dayText(r.job.days.dates.At(device.day)))
		}
	}
	if daysBefore == 0 {
		return e
	}
	allYear := weather.Reckon(days.LackingBefore(daysBefore), kind)
	e.Normal = allYear.Normal
	e.Lack = allYear.Lack
	if e.Lack == "" {
		e.Total = weather.Reckon(days.UnfittedBefore(daysBefore), kind).Total
	}
	return e
}

func (e *entry) nameNewDevices() string { return "the new " + strings.Join(e.newDevices, " and ") }

func (j *job) noteNewDevices(y *homeYear) {
	if e := y.entries[importQuantity]; e != nil && len(e.newDevices) > 0 {
		j.note("the normal year of home %d has %s all year, and %s as it was only from then on",
			y.home.ID, e.nameNewDevices(), y.name())
	}
}
