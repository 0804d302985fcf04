package plausible

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// meanBorrowed is the amount of a piece's stretches, on average over the fills.
func (p *piece) meanBorrowed() (mean amount) {
	for _, s := range &p.borrowed {
		mean.add(s.amount)
	}
	return amount{total: mean.total / Count, size: mean.size / Count}
}

// shareOut gives each fill of a gap's pieces a total.
func (d *drawer) shareOut(g gap) {
	if g.kind == Closed && len(d.pieces) == 1 {
		data.Fill(d.pieces[0].totals[:], d.pieces[0].stated.total)
		return
	}
	var stated, borrowed amount
	for i := range d.pieces {
		stated.add(d.pieces[i].stated)
		borrowed.add(d.pieces[i].meanBorrowed())
	}
	// The zeros that the published method gives a replaced meter are no estimate.
	isEstimated := stated.size >= data.Epsilon
	drift := d.driftOver(g)
	totals, sizes := d.varyPieces(isEstimated, drift)

	levelError := doubtPerDrift * drift
	if isEstimated {
		levelError = math.Hypot(levelError, doubtPerUnlike*unlike(stated, borrowed, 0))
	}
	for fill := range totals {
		lacking := stated.total - totals[fill]
		if g.kind == Open {
			lacking = sizes[fill] * (factor(d.random.NormFloat64(), levelError) - 1)
		}
		for i := range d.pieces {
			p := &d.pieces[i]
			if sizes[fill] >= data.Epsilon {
				p.totals[fill] += lacking * math.Abs(p.totals[fill]) / sizes[fill]
			} else if g.kind == Closed {
				p.totals[fill] = p.stated.total
			}
		}
	}
}

// varyPieces gives each fill of each piece the total of its stretch, and returns the sums of those and of their sizes.
// The stretches keep their differences, but move as one to the level of the stored fill if that is an estimate.
func (d *drawer) varyPieces(isEstimated bool, drift float64) (totals, sizes Figures) {
	var spells Figures // how far each fill has wandered from the stored one, in standard deviations
	for i := range d.pieces {
		p := &d.pieces[i]
		mean := p.meanBorrowed()
		rise := 0.0
		if isEstimated {
			rise = (p.stated.total - mean.total) / max(mean.size, data.Epsilon)
		}
		for fill, s := range &p.borrowed {
			total := s.total + rise*s.size
			if mean.size < data.Epsilon {
				total = p.stated.total // as for heating in a home that has only been measured in summer
			}
			if len(d.pieces) > 1 {
				spells[fill] = d.wander(spells[fill], i == 0)
				total += math.Abs(total) * (factor(spells[fill], spellPerDrift*drift) - 1)
			}
			p.totals[fill] = total
			totals[fill] += total
			sizes[fill] += math.Abs(total)
		}
	}
	return totals, sizes
}

// wander returns a standard normal number that is like the one of the day before.
// Holidays and cold spells last for days, which days that are borrowed one by one do not show.
func (d *drawer) wander(before float64, isFirst bool) float64 {
	if isFirst {
		return d.random.NormFloat64()
	}
	kept := 1 - 1/max(spellDays, float64(len(d.pieces))/spellsPerGap)
	return kept*before + math.Sqrt(1-kept*kept)*d.random.NormFloat64()
}

// factor turns a standard normal number into a positive one with a mean of 1, whose logarithm has some deviation.
func factor(normal, deviation float64) float64 { return math.Exp(deviation * (normal - deviation/2)) }

// driftOver is how far the home's level may move in the time of a gap, as a share.
func (h *history) driftOver(g gap) float64 {
	weeks := float64(g.to-g.from) / float64(daysPerWeek*h.rowsPerDay)
	return min(h.drift*math.Pow(weeks, driftPower), mostDrift)
}

// weeklyDrift is the usual difference between the totals of two weeks in a row, as a share of them.
func (h *history) weeklyDrift() float64 {
	week := daysPerWeek * h.rowsPerDay
	var differences, sizes float64 // as sums of squares
	for from := 0; from+2*week <= len(h.Values); from += h.rowsPerDay {
		if h.before[from+2*week].unknown-h.before[from].unknown > int32(h.rowsPerDay) {
			continue
		}
		first := h.amountOf(from, from+week)
		second := h.amountOf(from+week, from+2*week)
		differences += (first.total - second.total) * (first.total - second.total)
		sizes += (first.size + second.size) * (first.size + second.size) / 4
	}
	if sizes < data.Epsilon {
		return usualDrift
	}
	return math.Sqrt(differences / sizes)
}
