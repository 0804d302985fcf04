package analysis

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/plausible"
	"github.com/etd-explorer/etd/transform/internal/signature"
)

// This file reads what a home's meters vouch for on each day.

// ledger is a quantity on each of the job's days.
type ledger struct {
	counted []float64 // kWh
	// known is the share of the day that readings vouch for, and measured the share that was not imputed.
	known, measured []float64
	blurred         []bool
	// cuts has, by day, the standard deviation of how much of a gap lies before its start.
	cuts map[int]float64
	// firstUse is the day on which the amounts first rise, or 0 if that is not one of the job's.
	firstUse int
	// doubted says why some values do not count, or is empty.
	doubted string
}

// fillRows are the imputed rows of a meter or a total, by what is known of them.
type fillRows struct {
	// guessed rows have no readings around them. Blurred ones do, but those are over a day apart.
	guessed, blurred rowSet
}

// ledgerReader reads the quantities of one home.
type ledgerReader struct {
	*reader
	doubts    []doubt
	installed []installation
	byType    [data.NumMeters]*fillRows
}

// partsOf returns those that a meter's amounts or a total are made of.
func partsOf(v data.Variable) []data.Meter {
	if v.Role == data.RoleDerived {
		return derive.Meters(v.Derived)
	}
	return []data.Meter{v.Meter}
}

// fillsOf tells the imputed rows of a variable apart.
func (r *ledgerReader) fillsOf(v data.Variable) fillRows {
	all := fillRows{guessed: newRowSet(r.Grid.Len), blurred: newRowSet(r.Grid.Len)}
	for _, m := range partsOf(v) {
		if r.byType[m] == nil {
			r.byType[m] = r.readFills(m)
		}
		all.guessed.addAll(r.byType[m].guessed)
		all.blurred.addAll(r.byType[m].blurred)
	}
	return all
}

func (r *ledgerReader) readFills(m data.Meter) *fillRows {
	if r.flagged(m) == nil {
		return &fillRows{}
	}
	fills := &fillRows{guessed: newRowSet(r.Grid.Len), blurred: newRowSet(r.Grid.Len)}
	types := r.stored(m.Columns().ImputeType)
	if r.err != nil {
		return fills
	}
	hasOlderCodes := r.table.IsByteWide(m.Columns().ImputeType)
	inGaps := newRowSet(r.Grid.Len) // and not just spread over a coarse meter's hour
	for row := range r.flagged(m).between(0, r.Grid.Len) {
		method := data.Method(types[row])
		switch {
		case hasOlderCodes || method.IsEstimate():
			fills.guessed.add(row)
		case method&data.Spread == 0:
			inGaps.add(row)
		}
	}
	r.addLongGaps(fills.blurred, inGaps, m)
	return fills
}

// vouched is [reader.amounts] without the fills that no readings vouch for.
func (r *ledgerReader) vouched(v data.Variable, measuredOnly bool) amounts {
	own := r.amounts(v, measuredOnly)
	if own.all == nil {
		return own
	}
	for row := range r.fillsOf(v).guessed.between(0, r.Grid.Len) {
		if own.flags.has(row) {
			own.all[row] = data.Null()
		}
	}
	return own
}

// ledger is nil if the home lacks the quantity. A fill that rests on other homes does not count:
// the home's own signature takes its place.
func (r *ledgerReader) ledger(q quantity) *ledger {
	defer r.release()
	own := r.vouched(q.Variable, r.job.MeasuredOnly)
	if own.all == nil {
		return nil
	}
	firstRise := slices.IndexFunc(own.all, isPositive)
	isNew := slices.ContainsFunc(r.installed, func(device installation) bool { return device.isIn(q.Variable) })
	if q.startsIdle && !isNew {
		r.doubtIdleStart(q.Variable, own.all)
	}

	days := r.job.days
	l := &ledger{
		counted:  make([]float64, days.count()),
		known:    make([]float64, days.count()),
		measured: make([]float64, days.count()),
		blurred:  make([]bool, days.count()),
		doubted:  r.dropDoubted(q.Variable, own.all, r.doubts),
	}
	r.takeOutAbsent(q.Variable, own.all)
	for day := range days.count() {
		rowsPerDay := float64(days.steps(day, r.Grid.Step))
		from, to := r.rowsOfDay(day)
		if from <= firstRise && firstRise < to {
			l.firstUse = day
		}
		sum, known := data.Sum(own.all[from:to])
		measured := known
		for row := range own.flags.between(from, to) {
			if !data.IsNull(own.all[row]) {
				measured--
			}
		}
		l.counted[day] = sum
		l.known[day] = float64(known) / rowsPerDay
		l.measured[day] = float64(measured) / rowsPerDay
	}
	r.markBlurred(l, r.fillsOf(q.Variable).blurred)
	l.cuts = r.cutGaps(q.Variable, own)
	return l
}

// rowsOfDay returns the home's own rows that start on one of the job's days, within the period.
func (r *reader) rowsOfDay(day int) (from, to int) {
	span := r.job.days.span(day)
	return r.rowAt(span.From), r.rowAt(span.To)
}

// rowAt returns the home's own row that starts at a stamp, or the nearest end of the period.
func (r *reader) rowAt(start data.Stamp) int {
	first, end := r.inPeriod()
	return min(max(r.Grid.Row(start)+1, first), end)
}

// doubtIdleStart distrusts the zeros with which a meter starts that was connected later than the home's others.
func (r *ledgerReader) doubtIdleStart(v data.Variable, own []float64) {
	read := data.SkipNulls(own[1:])
	idle := slices.IndexFunc(read, func(v float64) bool { return v > 0 })
	if time.Duration(idle)*r.Grid.Step > idleStart {
		period := data.Period{First: r.Grid.Start, Last: r.Grid.At(len(own) - len(read) + idle - 1)}
		late := doubt{meters: metersBehind(v.Name), period: period, why: "the zeros before a meter's first use"}
		r.doubts = append(slices.Clip(r.doubts), late)
	}
}

// addLongGaps adds those rows of a meter's gaps to a set that lie between readings over a day apart.
func (r *reader) addLongGaps(set, inGaps rowSet, m data.Meter) {
	const longestDay = 25 * time.Hour
	readings := r.stored(m.Columns().Original)
	if r.err != nil {
		return
	}
	// An amount for a day or more is shared evenly among readings, so it ends where their rise changes.
	// PV is shared by the sun, which hides that.
	endsGap := func(row int) bool {
		if row+1 == len(readings) || !inGaps.has(row+1) {
			return true
		}
		bend := readings[row+1] - 2*readings[row] + readings[row-1]
		return !data.IsNull(readings[row]) && (data.IsNull(bend) || m != data.Solar && math.Abs(bend) > data.Epsilon)
	}
	length := 0
	for last := range inGaps.between(1, r.Grid.Len) {
		length++
		if !endsGap(last) {
			continue
		}
		if time.Duration(length)*r.Grid.Step > longestDay {
			for row := last + 1 - length; row <= last; row++ {
				set.add(row)
			}
		}
		length = 0
	}
}

// markBlurred marks the days that have any of some rows.
func (r *reader) markBlurred(l *ledger, blurred rowSet) {
	for day := range l.blurred {
		for range blurred.between(r.rowsOfDay(day)) {
			l.blurred[day] = true
			break
		}
	}
}

// cutGaps finds the gaps that a New Year or an end of the period cuts in two. Readings vouch for such a gap's sum,
// but not for the part on either side, so the plausible fills tell how sure that is.
func (r *reader) cutGaps(v data.Variable, own amounts) map[int]float64 {
	days := r.job.days
	cuts := map[int]float64{}
	for day := range days.count() + 1 {
		if day > 0 && day < days.count() && days.dates.At(day).Time().YearDay() > 1 {
			continue
		}
		row := r.rowAt(days.starts[day])
		isCut := row < r.Grid.Len && own.flags.has(row-1) && own.flags.has(row)
		if !isCut || data.IsNull(own.all[row-1]+own.all[row]) {
			continue
		}
		series := plausible.Series{Grid: r.Grid, Values: own.all, Kinds: r.kinds(v, own), Seed: r.ID}
		before := series.Draw(row-1, row+1).Total(own.all, 0, row)
		cuts[day] = before.Width() / (2 * signature.DeviationsIn90)
	}
	return cuts
}

// over returns some days from one of the job's on, which may reach outside those, and the share that is measured.
func (l *ledger) over(first, count int) (days signature.Days, measured float64) {
	days = signature.Days{
		Counted: make([]float64, count),
		Lacking: slices.Repeat([]float64{1}, count),
		Blurred: make([]bool, count),
	}
	from := max(first, 0)
	to := min(first+count, len(l.counted))
	for day := from; day < to; day++ {
		days.Counted[day-first] = l.counted[day]
		days.Lacking[day-first] = 1 - l.known[day]
		days.Blurred[day-first] = l.blurred[day]
		measured += l.measured[day]
	}
	days.Error = math.Hypot(l.cuts[from], l.cuts[to])
	return days, measured / float64(count)
}
