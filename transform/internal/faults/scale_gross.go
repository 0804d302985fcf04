package faults

import (
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// A meter that counts Wh for kWh is beyond any connection in most of its steps,
// so its period needs no comparison with other days, and neither weather nor habits can blur it.

// leastGross is the logarithm of 200. By a smaller factor, too many steps stay within the limit.
const leastGross = 5.3

// grossStretches finds the times in which a channel counts hundreds of times too much.
func (s *Sketcher) grossStretches(c channel) (found []scaled) {
	const fewestDays = 2
	limit := s.hourLimit(c)
	votes := s.perDay(func(day int) float64 { return s.grossVote(c, day, limit) })
	stretches := stretchesFor(votes, fewestDays)
	if len(stretches) == 0 {
		return nil
	}
	var healthy []sizedDay
	for _, day := range s.sized[c] {
		if !slices.ContainsFunc(stretches, func(days span) bool { return days.holds(day.day) }) {
			healthy = append(healthy, day)
		}
	}
	for _, days := range stretches {
		own := scaled{Rows: s.rowsOf(days.hours()), channel: c, isGross: true}
		inside, _ := partDays(s.sized[c], days)
		if len(inside) == 0 {
			continue
		}
		own.factor, own.isExact = s.grossFactor(c, inside, healthy)
		own.isUnsure = !own.isExact && len(healthy) >= sideDays && c == imports
		own.evidence = fmt.Sprintf("on most days it counts over %s in one hour, which no home does",
			c.amount(math.Exp(medianOfDays(inside).peak)))
		if own.factor > leastGross {
			found = append(found, own)
		}
	}
	return found
}

// grossVote is 1 for a day that no connection can have had, and negative for one that is a usual home's.
// The limit is the channel's in an hour.
func (s *Sketcher) grossVote(c channel, day int, limit float64) float64 {
	const (
		fewestHours = 3 // a spike or a late update has one
		// A device's standby is flat within this factor, and a thousand times it can be under the limit.
		flat = 1.5
	)
	hours := span{from: day, to: day + 1}.hours().of(s.channel(c).measured)
	lowest, peak := data.Extremes(hours)
	switch {
	case !(peak > 0):
		return 0
	case shareAbove(hours, impute.LargestConnection*limit)*float64(countKnown(hours)) > fewestHours-0.5:
		return 1
	case peak > impute.LargestConnection*limit:
		return 0
	case c == imports && peak <= limit:
		return -2
	case peak > limit || peak < flat*lowest:
		return 0
	}
	return -1
}

// grossFactor is exact if the meter's own other days, or its resolution, bear it out.
func (s *Sketcher) grossFactor(c channel, inside, healthy []sizedDay) (factor float64, isExact bool) {
	// A factor that is further than this from a unit's may be another, such as 3,600.
	const within = 1.0
	// The home may be a large one.
	byTypical := topOf(inside) - s.typicalTop(c)
	if len(healthy) == 0 {
		return likeliestUnit(byTypical - math.Ln2/2), false
	}
	// A register alone moves only the peaks, and a few days may not have a high one.
	shift := s.shiftBetween(c, inside, healthy)
	if !c.followsSun() {
		byPeak := medianOfDays(inside).peak - medianOfDays(healthy).peak
		shift = nearest([]float64{shift, byPeak, topOf(inside) - topOf(healthy)}, nearestUnit(max(shift, byPeak)))
	}
	if byQuantum := medianOfDays(inside).quantum - medianOfDays(healthy).quantum; byQuantum > leastFactor {
		if math.Abs(byQuantum-shift) < math.Log(2.5) {
			return byQuantum, true
		}
	}
	if c == imports || math.Abs(shift-nearestUnit(shift)) < within && shift-byTypical < math.Log(5) {
		return nearestUnit(shift), math.Abs(shift-nearestUnit(shift)) < within
	}
	// The other days were of another season, in which the meter had little to count.
	return nearestUnit(byTypical), math.Abs(byTypical-nearestUnit(byTypical)) < within
}

func isWholeAmount(v float64) bool {
	const noise = 1e-6 // of subtracting two large readings
	return v > noise && math.Abs(v-math.Round(v)) < noise
}

// isSeldomWhole is false without any amount above 0.
func isSeldomWhole(parts ...[]float64) bool {
	const seldom = 20 // one in so many
	var amounts, whole int
	for _, part := range parts {
		for _, v := range part {
			if v > 0 {
				amounts++
			}
			if isWholeAmount(v) {
				whole++
			}
		}
	}
	return seldom*whole < amounts
}

// grossRows narrows or widens whole days to the row, by all the meters that have the factor.
func (s *Sketcher) grossRows(own scaled) impute.Rows {
	// A row under the limit has the factor too if it is far above the highest hour of the meter's other days.
	var highest [data.NumMeters]float64
	// So has a whole number from a meter that otherwise has decimals, such as the 2 Wh of PV at dusk.
	var hasDecimals [data.NumMeters]bool
	for _, m := range own.meters {
		highest[m] = s.highestRow(m, own.Rows)
		diffs := s.meters[m].Diffs
		hasDecimals[m] = isSeldomWhole(diffs[:own.From], diffs[own.To:])
	}
	vote := func(row int) (vote float64) {
		for _, m := range own.meters {
			switch diff := s.meters[m].Diffs[row]; {
			case diff > impute.LargestConnection*s.meters[m].Limit():
				return 3
			case diff > highest[m], hasDecimals[m] && isWholeAmount(diff):
				vote = 1
			case diff > 0 && vote == 0:
				vote = -1
			}
		}
		return vote
	}
	// edge goes outwards from the outermost row that is beyond doubt, for as long as that gains.
	edge := func(row, direction int) int {
		const enoughAgainst = 6
		for vote(row) < 3 && row-direction >= own.From && row-direction < own.To {
			row -= direction
		}
		best := row
		score := 0.0
		for row += direction; row >= 1 && row < s.Grid.Len && score > -enoughAgainst; row += direction {
			score += vote(row)
			if score > 0 {
				best = row
				score = 0
			}
		}
		if score == 0 {
			return row - direction // nothing up to the end of the data speaks against it
		}
		return best
	}
	return impute.Rows{From: edge(own.From, -1), To: edge(own.To-1, 1) + 1}
}
