package faults

import (
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// rowOfChange finds the first row with the new factor. Each row near it votes by its size beside
// the same time on the days before, and more firmly by its resolution. Midnight wins a tie.
func (s *Sketcher) rowOfChange(meters []data.Meter, found change, before, after []sizedDay) int {
	const (
		reachDays = 2
		firmly    = 5
		tie       = 2
	)
	// The larger the factor, the less can habits make a row look like the other side.
	weight := max(math.Abs(found.factor)/2, 1)
	amountAt := func(row int) (sum float64) {
		for _, m := range meters {
			sum += s.meters[m].Diffs[row]
		}
		return sum
	}
	perDay := hoursPerDay * s.perHour
	window := s.rowsOf(span{from: before[max(len(before)-reachDays, 0)].day, to: after[0].day + reachDays}.hours())
	sides := s.rowsOf(span{from: before[0].day, to: after[len(after)-1].day + 1}.hours())
	// usualAt is what a row would have by the old factor, as the same time of day has on both sides.
	usualAt := func(row int) float64 {
		var logs []float64
		for other := sides.From + (row-sides.From)%perDay; other < sides.To; other += perDay {
			if other < window.From {
				logs = append(logs, logOrNull(amountAt(other)))
			} else if other >= window.To {
				logs = append(logs, logOrNull(amountAt(other))-found.factor)
			}
		}
		return data.Median(logs)
	}

	best := s.rowsOf(hoursOfDays(after)).From
	var score, lowest float64
	lowest = math.Inf(1)
	for row := window.From; row < window.To; row++ {
		// The score is how much the rows before this one look like the new factor.
		own := score
		if stamp := s.Grid.At(row - 1); stamp.Floor(data.Day) == stamp {
			own -= tie
		}
		if own < lowest {
			lowest = own
			best = row
		}
		amount := amountAt(row)
		if vote := (logOrNull(amount)-usualAt(row))/found.factor*2 - 1; !data.IsNull(vote) {
			score += weight * min(max(vote, -1), 1)
		}
		if unit := inFinestUnits(found.quantum); found.isRounded && unit > 0 && amount > 0 {
			// A row can be a multiple by chance, but not the reverse.
			if inFinestUnits(amount)%unit != 0 {
				score -= math.Copysign(firmly, found.factor)
			} else {
				score += math.Copysign(1, found.factor)
			}
		}
	}
	return best
}

// narrowed cuts the days off a stretch that lack its factor, since the change at one of its ends may have been missed.
// It leaves a factor that the seasons could mimic.
func (s *Sketcher) narrowed(of course, own scaled) impute.Rows {
	// The days that are cut off have on average less than this share of the factor.
	const mostShare = 0.3
	least := leastGross
	if of.channel == imports {
		least = math.Log(5)
	}
	inside, outside := partDays(of.days, s.hoursOf(own.Rows).days())
	if math.Abs(own.factor) < least || of.channel == exports || len(outside) == 0 {
		return own.Rows
	}
	usual := medianOfDays(outside)
	shares := make([]float64, len(inside))
	var kept, current span
	var best, score float64
	for i, day := range inside {
		shares[i] = min(max(data.Mean(day.minus(usual).amounts())/own.factor, 0), 1)
		if score <= 0 {
			current.from = i
			score = 0
		}
		score += shares[i] - 0.5
		if score > best {
			best = score
			kept = span{from: current.from, to: i + 1}
		}
	}
	rowAt := func(at int, factor float64) int {
		before := inside[max(at-sideDays, 0):at]
		return s.rowOfChange(of.meters, change{factor: factor}, before, inside[at:min(at+sideDays, len(inside))])
	}
	rows := own.Rows
	if kept.len() > 0 && data.Mean(shares[:kept.from]) < mostShare {
		rows.From = max(rows.From, rowAt(kept.from, own.factor))
	}
	if kept.len() > 0 && data.Mean(shares[kept.to:]) < mostShare {
		rows.To = min(rows.To, rowAt(kept.to, -own.factor))
	}
	if rows.Len() <= 0 {
		return own.Rows
	}
	return rows
}
