package counter

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// rise is what a coarse meter shows at once, with the time that it is for.
type rise struct {
	// Rows is the time since the update before it, and ends with the row that shows it.
	impute.Rows
	amount float64
	// unit is the part of it that has been building up since the row `since`.
	unit  float64
	since int
	// cut says that its time began before a gap did, or the counting in units.
	cut bool
}

// spreadCoarseRises gives each rise of a meter that updates seldom, or counts in large units, to its time.
func (c *Count) spreadCoarseRises() {
	beats := c.findBeats()
	units := c.findUnits()
	if len(beats)+len(units) == 0 {
		return
	}
	c.edit()
	for _, b := range beats {
		c.alignGaps(b)
	}
	for _, u := range units {
		c.closeShortGaps(u)
	}

	rises := c.timeRises(beats, units)
	c.learnCoarseDaylight(rises)
	for _, r := range rises {
		c.spread(r)
	}
	c.daylight = nil
}

// alignGaps moves the ends of each gap to the meter's updates, since the readings around it are stale.
func (c *Count) alignGaps(b beat) {
	update := b.From // the last one that brought a rise
	for row := b.From; row < b.To; {
		if data.IsNull(c.Diffs[row]) {
			row = c.alignGap(row, update, b.period)
			continue
		}
		if c.Diffs[row] > 0 {
			update = row
		}
		row++
	}
}

// alignGap aligns the gap that starts at a row, given an earlier update. It returns the row after the gap.
func (c *Count) alignGap(from, update, period int) (to int) {
	to = impute.EndOfGap(c.Readings, c.Diffs, from)
	jump := c.jump(from, to)
	if data.IsNull(jump) {
		return to
	}

	// first and last are the rows of the updates that the gap hides.
	first := from + (period-(from-update)%period)%period
	if jump < 0 && first >= to && first < len(c.Diffs) && !data.IsNull(c.Readings[first]) {
		// Nothing tells how much of the next update is from before the fall.
		to = first + 1
	}
	first = min(first, to-1)
	last := first + (to-1-first)/period*period

	// From the last update on, the meter showed what it shows after the gap.
	data.Fill(c.Diffs[last+1:to], 0)
	data.Fill(c.Readings[last:to], c.Readings[to-1])
	c.mark(last+1, to, data.Spread)

	// A gap that hides at most one update hides nothing.
	if jump == 0 || first == last && jump > 0 {
		c.settle(from, last+1, jump)
		return to
	}
	// Any other really began after the update before it.
	for from > first+1-period && c.Diffs[from-1] == 0 {
		from--
	}
	c.reopen(from, last+1, data.Spread)
	return to
}

// settle turns a closed gap into rows that stand still, and one that rises.
func (c *Count) settle(from, to int, jump float64) {
	data.Fill(c.Diffs[from:to], 0)
	data.Fill(c.Readings[from:to-1], c.Readings[from-1])
	c.Diffs[to-1] = data.Round10(jump)
	c.mark(from, to, data.Spread)
}

// closeShortGaps does away with the gaps that hide less than the meter's unit does.
func (c *Count) closeShortGaps(u unit) {
	for row := u.From; row < u.To; row++ {
		if !data.IsNull(c.Diffs[row]) {
			continue
		}
		from := row
		to := impute.EndOfGap(c.Readings, c.Diffs, row)
		row = to - 1
		if jump := c.jump(from, to); jump >= 0 && jump < u.amount+sameAmount {
			c.settle(from, to, jump)
		}
	}
}

// timeRises lists the rises in the stretches, in order, each with the time that it is for.
func (c *Count) timeRises(beats []beat, units []unit) (rises []rise) {
	for row := c.nextRise(1); row < len(c.Diffs); row = c.nextRise(row + 1) {
		for len(beats) > 0 && beats[0].To <= row {
			beats = beats[1:]
		}
		for len(units) > 0 && units[0].To <= row {
			units = units[1:]
		}
		onBeat := len(beats) > 0 && beats[0].From <= row
		inUnits := len(units) > 0 && units[0].From <= row
		if !onBeat && !inUnits {
			continue
		}

		r := rise{Rows: impute.Rows{From: row, To: row + 1}, amount: c.Diffs[row], since: row}
		for r.since > 1 && c.Diffs[r.since-1] == 0 {
			r.since--
		}
		if inUnits {
			r.unit = min(units[0].amount, r.amount)
			r.cut = r.since <= units[0].From || data.IsNull(c.Diffs[r.since-1])
		}
		if onBeat && c.holdsLostUpdates(r, beats[0]) {
			continue
		}
		if onBeat {
			c.timeUpdate(&r, beats[0])
		}
		if !inUnits {
			r.since = r.From
		}

		// A rise that is too high even when spread is for findLateRises to judge.
		if (r.amount-r.unit)/float64(r.Len()) <= c.meter.Limit*c.meter.allowance(r.Len()) {
			rises = append(rises, r)
		}
	}
	return joinCutRises(rises)
}

// allowance is the multiple of the limit that a mean over some rows may have: a level must last to count.
func (m Meter) allowance(rows int) float64 {
	if rows > 1 {
		return impute.LargestConnection
	}
	return 1
}

// holdsLostUpdates reports a rise after a pause that is too large for one period. [Count.findLateRises] judges it.
func (c *Count) holdsLostUpdates(r rise, b beat) bool {
	return r.To-r.since > b.period+b.period/2 && r.amount-r.unit > c.meter.Limit*float64(b.period)
}

// timeUpdate sets the start of an update's rise, which is a period back unless updates were late or lost.
func (c *Count) timeUpdate(r *rise, b beat) {
	const longestLoss = data.Day / 4 // a meter that stands still for longer is at rest
	next := c.nextRise(r.To)
	hasNext := next < b.To

	// On a steady meter, a rise several times those on either side holds as many periods.
	periods := 1
	stillRows := r.To - r.since
	if b.steady && r.since > 1 && hasNext && stillRows < c.meter.rows(longestLoss) {
		if usual := max(c.Diffs[r.since-1], c.Diffs[next]); usual > 0 {
			periods = max(int(r.amount/usual+0.5), 1)
		}
	}
	r.From = max(r.To-periods*b.period, r.since)
	if r.From-r.since <= b.period/2 {
		r.From = r.since // the update was only late
	}

	// If the first reading was stale too, part of the rise is from before the series.
	// It was if the pace over a whole period is nearer to the next update's, as a ratio, than that over the rows.
	rows := r.To - 1
	if r.From == 1 && rows < b.period && r.unit == 0 && hasNext {
		overPeriod := r.amount / float64(b.period)
		overRows := r.amount / float64(rows)
		usual := c.Diffs[next] / float64(b.period)
		if overRows*overPeriod > usual*usual {
			r.amount = overPeriod * float64(rows)
		}
	}
}

// joinCutRises spreads a unit that began to build up out of sight together with the next, or it would make a peak.
func joinCutRises(rises []rise) []rise {
	joined := rises[:0]
	for i := 0; i < len(rises); i++ {
		r := rises[i]
		if r.cut && i+1 < len(rises) && rises[i+1].since == r.To && rises[i+1].To-r.To > r.To-r.since {
			i++
			r.To = rises[i].To
			r.amount += rises[i].amount
			r.unit = r.amount
		}
		joined = append(joined, r)
	}
	return joined
}

// learnCoarseDaylight takes the hours before each rise as light, as far as the rises are frequent enough to tell.
func (c *Count) learnCoarseDaylight(rises []rise) {
	const longestCloud = 4 * time.Hour // a longer pause between two rises may hold a night
	if c.meter.Meter != data.Solar && !c.meter.IsExport() {
		return
	}
	hour := c.meter.rows(time.Hour)
	produced := slices.Clone(c.Diffs)
	// With no production to go by, this follows the Dutch sun.
	sun := impute.NewDaylight(c.meter.Grid, func(int) float64 { return data.Null() })
	for _, r := range rises {
		switch {
		case r.Len() > hour:
			for row := r.From; row < r.To; row++ {
				produced[row] = 0
				if sun.Shines(row) {
					produced[row] = 1
				}
			}
		case r.To-r.since <= c.meter.rows(longestCloud) && !r.cut:
			data.Fill(produced[r.since:r.To], 1)
		default:
			data.Fill(produced[max(r.To-hour, r.since):r.To], 1)
		}
	}
	c.daylight = impute.NewDaylight(c.meter.Grid, func(row int) float64 { return produced[row] })
}

// spread gives a rise's unit to all the time since the last rise, and the rest to the time since the last update.
func (c *Count) spread(r rise) {
	from := min(r.since, r.From)
	clear(c.Diffs[from:r.To])
	c.add(impute.Rows{From: from, To: r.To}, r.unit)
	c.add(r.Rows, r.amount-r.unit)
	for _, diff := range c.Diffs[from:r.To] {
		c.OwnLimit = max(c.OwnLimit, diff)
	}
	c.Spread = append(c.Spread, impute.Rows{From: from, To: r.To})
	c.mark(from, r.To, data.Spread)
}
