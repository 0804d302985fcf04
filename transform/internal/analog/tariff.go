package analog

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// tariff is which of the grid's two pairs of meters runs.
type tariff int

const (
	eitherTariff tariff = iota // not known, or the meter has none
	highTariff
	lowTariff

	numTariffs = 3
)

var tariffOf = [data.NumMeters]tariff{
	data.ImportHigh: highTariff,
	data.ExportHigh: highTariff,
	data.ImportLow:  lowTariff,
	data.ExportLow:  lowTariff,
}

var gridMeters = [...]data.Meter{data.ImportHigh, data.ImportLow, data.ExportHigh, data.ExportLow}

// tariffs tells the tariff of a row from the data, and not from a calendar:
// the hours differ by region, move with daylight saving, and yield to holidays.
type tariffs struct {
	*Filler
	// apart is false for a home whose pairs run at the same time.
	apart bool
	// likeNeighbours says that the home changes tariff when its neighbours do.
	likeNeighbours bool
}

// learn finds out from a sample of rows what the tariff of a gap can be told from.
func (t *tariffs) learn(f *Filler) {
	const (
		samples = 1000
		// Both pairs move in the step in which the tariff changes, so not every row with import tells it.
		leastPercentTold = 75
		// The neighbours overrule the home's own meters, so they must hardly ever be wrong.
		leastPercentAgreed = 99
	)
	t.Filler = f
	var moved, told int      // rows with import, and those in which one pair ran
	var compared, agreed int // rows in which the home and its neighbours both tell, and tell the same
	stride := strideFor(samples, f.grid.Len)
	for row := 0; row < f.grid.Len; row += stride {
		own := t.seen(row)
		theirs := t.ofNeighbours(row)
		if f.flows[importFlow].root(row) > 0 {
			moved++
			if own != eitherTariff {
				told++
			}
		}
		if own != eitherTariff && theirs != eitherTariff {
			compared++
			if own == theirs {
				agreed++
			}
		}
	}
	t.apart = 100*told >= leastPercentTold*moved
	t.likeNeighbours = compared > 0 && 100*agreed >= leastPercentAgreed*compared
}

// onlyOne returns the tariff that can hold, if the other cannot.
func onlyOne(can [numTariffs]bool) tariff {
	switch {
	case can[highTariff] == can[lowTariff]:
		return eitherTariff
	case can[highTariff]:
		return highTariff
	}
	return lowTariff
}

// seen goes by the home's own meters in a row: which moved, or else which can have.
func (t *tariffs) seen(row int) tariff {
	var moved, can [numTariffs]bool
	for _, id := range gridMeters {
		switch m := &t.meters[id]; {
		case m.Series == nil:
		case m.unsure[row]:
			can[tariffOf[id]] = true
		case m.Original[row] > 0:
			moved[tariffOf[id]] = true
		}
	}
	if moved[highTariff] || moved[lowTariff] {
		return onlyOne(moved)
	}
	return onlyOne(can)
}

func (t *tariffs) ofNeighbours(row int) tariff {
	var moved [numTariffs]bool
	for _, id := range gridMeters {
		if m := &t.meters[id]; m.Series != nil && m.Average[row] > 0 {
			moved[tariffOf[id]] = true
		}
	}
	return onlyOne(moved)
}

// allows reports whether a meter can run in a row.
func (t *tariffs) allows(m data.Meter, row int) bool {
	if tariffOf[m] == eitherTariff || !t.apart {
		return true
	}
	at := t.at(row)
	return at == eitherTariff || at == tariffOf[m]
}

// at asks the neighbours, then the home's own meters, and then the same time on other days.
func (t *tariffs) at(row int) tariff {
	if t.likeNeighbours {
		if theirs := t.ofNeighbours(row); theirs != eitherTariff {
			return theirs
		}
	}
	if own := t.seen(row); own != eitherTariff {
		// One row in which the running pair happens to stand still is no change of tariff.
		if t.seen(max(row-1, 0)) == own || t.seen(min(row+1, t.grid.Len-1)) == own {
			return own
		}
	}
	return t.onOtherDays(row)
}

// onOtherDays lets the same time of the nearest weeks vote. Failing that, other days of the same type vote too.
func (t *tariffs) onOtherDays(row int) tariff {
	const (
		votesToWin = 2                         // so that one holiday does not
		mostTries  = farthestDay / daysPerWeek // on either side
	)
	var votes [numTariffs]int
	for _, days := range [...]int{daysPerWeek, 1} {
		stride := days * t.rowsPerDay
		for away := stride; away <= min(mostTries*stride, t.grid.Len); away += stride {
			for _, other := range [...]int{row - away, row + away} {
				if other < 0 || other >= t.grid.Len {
					continue
				}
				if days != daysPerWeek && t.isWeekend(other) != t.isWeekend(row) {
					continue
				}
				then := t.seen(other)
				votes[then]++
				if then != eitherTariff && votes[then] == votesToWin {
					return then
				}
			}
		}
	}
	return onlyOne([numTariffs]bool{highTariff: votes[highTariff] > 0, lowTariff: votes[lowTariff] > 0})
}

// followTariffs gives the gaps of a register for both tariffs the course of the two that count each.
func followTariffs(single *impute.Series, high, low []float64) {
	var fill []float64
	for _, gap := range single.Gaps(nil) {
		fill = fill[:0]
		for row := gap.From; row < gap.To; row++ {
			fill = append(fill, high[row]+low[row])
		}
		if !isAdjustable(&gap) || slices.ContainsFunc(fill, data.IsNull) {
			continue
		}
		if gap.Closed() && !scaleTo(fill, gap.Jump) {
			continue
		}
		if slices.Max(fill) > single.Limit {
			continue
		}
		for i, v := range fill {
			single.Filled[gap.From+i] = data.Round10(v)
			single.Methods[gap.From+i] |= gap.Method | data.Analog
		}
	}
}
