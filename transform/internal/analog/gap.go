package analog

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// worker fills one gap at a time.
type worker struct {
	*Filler

	flowSample sample // memory for learning one flow's relations

	// These are for the meter in hand.
	flow *flow
	// regressions has the flow's clues for each set of sources that has come up.
	regressions map[sources]clues
	cached      cached
	// projectDay is the last that was looked at, which the next gap is often in too.
	projectDay projectDay

	// These are for the gap in hand.
	tolerated uint32 // the doubt that a stretch may have
	pieces    []piece
	known     []int     // memory for the days of one piece
	fill      []float64 // for the rows of all pieces
	// highestTold is the most that the clues expect in a step, which may be a record in a season without history.
	highestTold float64

	// These are for the week in hand.
	clues     clues
	best      shortlist   // the matches of a week of one piece
	sets      [][]stretch // or else the days of each piece
	loans     [512]loan   // of those days; empty between weeks
	order     []int       // the rows, by rank
	histogram histogram
	sorter    sorter
	averaging []float64 // memory for a mean over days

	// These have a value for each of the week's rows.
	values    []float64 // its part of fill
	levels    []float64 // the values to give out, in ascending order
	rank      []float64 // the higher a row's rank, the higher its level
	expected  []float64 // the mean to expect
	base      []float64 // the mean on the nearest days
	surprises []float64 // what the clues add to that
}

// borrow fills a gap from the home's history, and reports whether that served.
func (w *worker) borrow(id data.Meter, gap *impute.Gap) bool {
	m := &w.meters[id]
	w.tolerated = w.tolerance(gap)
	rows := w.cut(id, gap)
	for i := range w.pieces {
		if !w.findDays(&w.pieces[i]) {
			return false
		}
	}
	ceiling := w.ceiling(m, gap, rows)
	if w.flow.highest == 0 || gap.Closed() && gap.Jump > ceiling*float64(rows) {
		return false
	}

	w.fill = data.Resize(w.fill, rows)
	w.highestTold = 0
	weeks := w.weeks()
	amounts := []float64{gap.Jump}
	if !gap.Closed() || len(weeks) > 1 {
		amounts = amounts[:0]
		share := w.shareOfFlow(id, gap)
		for _, week := range weeks {
			amount := w.estimate(week)
			if !gap.Closed() {
				amount = w.checkWithBalance(week, amount) * share
			}
			amounts = append(amounts, amount)
		}
	}
	if gap.Closed() && !scaleTo(amounts, gap.Jump) {
		return false
	}

	for i, week := range weeks {
		w.fillWeek(week, amounts[i])
	}
	if gap.Closed() && !scaleTo(w.fill, gap.Jump) {
		return false
	}
	w.capFill(gap, min(max(ceiling, w.highestTold), m.Limit))
	w.write(m, gap)
	return true
}

// shareOfFlow is the part of an estimate for its flow that a meter gets in an open gap.
// That is all of it, unless both tariffs run at once.
func (w *worker) shareOfFlow(id data.Meter, gap *impute.Gap) float64 {
	if gap.Closed() || tariffOf[id] == eitherTariff || w.tariffs.apart {
		return 1
	}
	var own, all float64
	m := &w.meters[id]
	for row, diff := range m.Original {
		if both := w.flow.past(row); both > 0 && m.Plausible(diff) {
			own += diff
			all += both
		}
	}
	return min(own/max(all, data.Epsilon), 1)
}

// ceiling is the most that a gap's rows may get, given how many of them take part. Nothing goes above what
// the home has been seen to do, unless the neighbours or the jump ask for it.
func (w *worker) ceiling(m *meter, gap *impute.Gap, rows int) float64 {
	const timesMean = 2 // which leaves a large jump room for a shape
	_, fromNeighbours := data.Extremes(m.Filled[gap.From:gap.To])
	ceiling := max(w.flow.highest, orZero(fromNeighbours))
	// If the jump asks for more only within its tariff's hours, those are misjudged.
	if gap.Closed() && rows == gap.Rows() {
		ceiling = max(ceiling, timesMean*gap.Jump/float64(rows))
	}
	return min(ceiling, m.Limit)
}

// capFill keeps w.fill under a ceiling, and under the home's record
// unless the gap is days long and holds more than any day that the home has had.
func (w *worker) capFill(gap *impute.Gap, ceiling float64) {
	fill := w.fill
	total, _ := data.Sum(fill)
	_, peak := data.Extremes(fill)
	if !(peak > min(ceiling, w.flow.record)) {
		return
	}

	isBrief := len(fill) < fewestDays*w.rowsPerDay
	isKnownSeason := isBrief || w.highestMean(fill) <= newSeason*w.flow.busiest(w.rowsPerDay)
	if isKnownSeason && w.flow.hasRecord {
		needed := 0.0
		if gap.Closed() {
			needed = total / float64(len(fill))
		}
		ceiling = min(ceiling, max(w.flow.record, needed))
	}
	if peak > ceiling {
		impute.CapAndRescale(fill, min(total, ceiling*float64(len(fill))), ceiling)
	}
}

// highestMean is that of a fill's busiest week.
func (w *worker) highestMean(fill []float64) (mean float64) {
	weeks := max(len(fill)/(daysPerWeek*w.rowsPerDay), 1)
	for week := range weeks {
		total, rows := data.Sum(fill[week*len(fill)/weeks : (week+1)*len(fill)/weeks])
		mean = max(mean, total/float64(rows))
	}
	return mean
}

// start takes a week in hand, and finds what its clues tell.
func (w *worker) start(week week) {
	w.values = week.values
	for _, series := range []*[]float64{&w.levels, &w.rank, &w.expected, &w.base, &w.surprises} {
		*series = data.Resize(*series, len(w.values))
	}
	for i := range week.pieces {
		w.findClues(&week.pieces[i])
		w.predict(&week.pieces[i])
	}
}

// estimate tells the amount of a week. Good clues give it. Otherwise it is that
// of the nearest days, scaled by how the neighbours have changed since those.
func (w *worker) estimate(week week) float64 {
	const (
		samplesPerPiece = 24 // of the neighbours, at most
		// A margin of one in this many parts of the flow's mean keeps a neighbour's one use of a rare device
		// from multiplying this home's.
		marginParts = 20
	)
	var told float64      // by the clues
	var usual float64     // of the other pieces
	var now, then float64 // the neighbours in those, and on the days that they borrow from
	var rows float64      // that those two are of
	w.start(week)
	for _, p := range week.pieces {
		if p.implied || p.explained >= goodClues {
			for i := p.at; i < p.at+p.Len(); i++ {
				told += max(w.base[i]+w.surprises[i], 0)
			}
			continue
		}

		days := p.days[:min(len(p.days), comparedDays)]
		var weights, sum float64
		for _, day := range days {
			weights += day.weight
			sum += day.weight * day.total
		}
		usual += sum / weights

		for row := 0; row < p.Len(); row += 1 + p.Len()/samplesPerPiece {
			inGap := w.flow.neighbours(p.From + row)
			for _, day := range days {
				if onDay := w.flow.neighbours(day.from + row); !data.IsNull(inGap + onDay) {
					now += day.weight / weights * inGap
					then += day.weight / weights * onDay
					rows += day.weight / weights
				}
			}
		}
	}
	if then > 0 {
		margin := w.flow.mean * rows / marginParts
		usual *= (now + margin) / (then + margin)
	}
	return told + usual
}

// fillWeek sets a week's values, so that they add up to an amount.
func (w *worker) fillWeek(week week, amount float64) {
	clear(week.values)
	if amount < data.Epsilon {
		return
	}
	w.start(week)

	pieces := week.pieces
	unseen := 0.0
	if len(pieces) > 1 {
		unseen = w.takeFromDays(pieces, amount)
	} else if !w.takeFromMatches(&pieces[0], amount) {
		return
	}

	for i := range pieces {
		w.varyInOutage(&pieces[i])
	}
	w.followClues(pieces, amount, unseen)
	w.arrange(pieces)
	scaleTo(w.values, amount)
}

// takeFromMatches sets the levels and the usual course of a week that is only one piece, from the stretches that
// are most like it. It reports whether there are any.
func (w *worker) takeFromMatches(p *piece, amount float64) bool {
	matches := w.findMatches(p, amount)
	if len(matches) == 0 {
		return false
	}
	tilt([][]stretch{matches}, amount)
	w.levelsFromMatches(p, matches, amount)
	scaleTo(w.levels, amount)

	w.findUsual(p, amount)
	w.followMatches(p, matches)
	return true
}

// takeFromDays sets the levels and the usual course of a week of several pieces, from all their days.
// It returns how far the week is of a season that those days do not show, from 0 to 1.
func (w *worker) takeFromDays(pieces []piece, amount float64) (unseen float64) {
	w.favourLikeDays(pieces, amount)
	w.sets = w.sets[:0]
	for i := range pieces {
		w.findUsual(&pieces[i], 0)
		w.followEdges(&pieces[i])
		w.sets = append(w.sets, pieces[i].days)
	}

	tilt(w.sets, amount)
	w.levelsFromDays(pieces)
	reached, _ := data.Sum(w.levels)
	scaleTo(w.levels, amount)

	unseen = (unlike(reached, amount, 0) - otherSeasonFrom) / (otherSeasonFull - otherSeasonFrom)
	return min(max(unseen, 0), 1)
}

// write puts w.fill in the rows of the pieces, and 0 in the gap's other rows.
func (w *worker) write(m *meter, gap *impute.Gap) {
	for row := gap.From; row < gap.To; row++ {
		m.mayRise[row] = false
		if data.IsNull(m.Filled[row]) && data.IsNull(gap.Jump) {
			continue
		}
		m.Filled[row] = 0
		if gap.Rejected() {
			m.Methods[row] = data.LimitAdjusted // the ETD's method gives none to a row that it leaves null
		}
		// The limit no longer shapes the fill. It stays as the cause of a stuck meter's gap or a rejected jump's.
		if !gap.Stuck && m.Methods[row] != data.LimitAdjusted {
			m.Methods[row] &^= data.LimitAdjusted
		}
		m.Methods[row] |= data.Analog
	}

	fill := w.fill
	for _, p := range w.pieces {
		for i, v := range fill[:p.Len()] {
			m.Filled[p.From+i] = data.Round10(v)
			m.mayRise[p.From+i] = v > 0 || !w.isDark(p.From+i)
		}
		fill = fill[p.Len():]
	}
}
