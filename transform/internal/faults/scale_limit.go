package faults

import (
	"fmt"
	"math"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// hourLimit is the most that the table's limit lets a channel count in an hour.
func (s *Sketcher) hourLimit(c channel) float64 {
	return s.meters[s.metersOf(c)[0]].Limit() * float64(s.perHour)
}

// typicalTop is the highest hour of a usual home: 4 kWh of import.
func (s *Sketcher) typicalTop(c channel) float64 {
	return math.Log(data.Limits{}.PerStep(data.Meter(c), time.Hour) / 4.5)
}

// beyondAnyHome finds a meter that has always counted more, or less, than a home's can.
func (s *Sketcher) beyondAnyHome(c channel) (always scaled, isOff bool) {
	const fewestDays = 2
	// No meter that is in use stays under a hundredth of the typical top.
	tooSmall := -math.Log(100)
	if len(s.sized[c]) < fewestDays {
		return always, false
	}
	own := s.levels[c]
	off := own.top - s.typicalTop(c)
	always = scaled{Rows: impute.Rows{From: 1, To: s.Grid.Len}, channel: c, factor: likeliestUnit(off)}
	_, highest := data.Extremes(s.channel(c).measured)
	isInUse := c == imports || c == pv || c == heat || c == heatPump && s.channel(heat).total > 0
	overLimit := s.daysOverLimit(c)
	switch {
	case own.usual.peak > math.Log(impute.LargestConnection*s.hourLimit(c)):
		// The home may be a large one.
		always.factor = likeliestUnit(max(off-math.Ln2, math.Ln10))
		always.evidence = fmt.Sprintf("on most days it counts over %s in one hour, which no home does",
			c.amount(math.Exp(own.usual.peak)))
	case overLimit.len() > 0:
		always.factor = likeliestUnit(max(off-math.Ln2, math.Ln10))
		always.evidence = fmt.Sprintf("on many days it counts more than a home's meter can, up to %s in one hour",
			c.amount(math.Exp(own.top)))
		isBrief := 3*overLimit.hours().len() < s.hours && own.usual.peak < s.typicalTop(c)
		always.isUnsure = isBrief || !s.isLargeThroughout(c, always.factor)
		if always.isUnsure {
			always.Rows = s.rowsOf(overLimit.hours())
		}
	case isInUse && math.Log(highest)-s.typicalTop(c) < tooSmall:
		always.evidence = fmt.Sprintf("it never counts more than %s %s in an hour",
			data.Amount(highest), data.Meter(c).Unit())
	default:
		return always, false
	}
	return always, true
}

// isLargeThroughout reports a factor that both ends of a channel's time show, and the home's import too.
// One large meter may be true, and a factor that starts on an unknown day has no safe correction.
func (s *Sketcher) isLargeThroughout(c channel, factor float64) bool {
	return s.importHasFactor(s.allHours(), factor) &&
		s.levels[c].isSteadyBeside(factor) && s.levels[imports].isSteadyBeside(factor)
}

// daysOverLimit spans those with steps over the home's own limit, if they are too many to be spikes. Else it is empty.
func (s *Sketcher) daysOverLimit(c channel) span {
	const (
		fewestDays = 5
		leastShare = 0.05 // of the days between the first and the last
	)
	days := map[int]bool{}
	all := span{from: s.hours}
	for _, m := range s.metersOf(c) {
		own := &s.meters[m]
		for _, e := range own.events {
			// A load lasts, and a spike does not.
			if e.kind == data.Spike && e.Len() == 1 && own.Diffs[e.From-1] > own.Diffs[e.From]/2 {
				day := s.hoursOf(e.Rows).from / hoursPerDay
				days[day] = true
				all = span{from: min(all.from, day), to: max(all.to, day+1)}
			}
		}
	}
	if float64(len(days)) < max(fewestDays, leastShare*float64(all.len())) {
		return span{}
	}
	return all
}
