package analog

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// worker fills one gap at a time.
type worker struct {
	*Filler
	flow      *flow
	tolerated uint32 // the doubt that a stretch may have
	pieces    []piece
	fill      []float64 // for the rows of all pieces
	// highestTold is the most that the clues expect in a step, which may be a record in a season without history.
	highestTold float64

	// These are for the week in hand.
	clues   clues
	matches []stretch
	sets    [][]stretch
	order   []int
	keys    []uint64
	summed  []float64
	// values is the week's part of fill. The others are as long.
	values, levels, rank, expected, base, surprises []float64
}

// borrow fills a gap from the home's history, and reports whether that served.
func (w *worker) borrow(id data.Meter, gap impute.Gap) bool {
	m := &w.meters[id]
	w.tolerated = w.tolerance(gap)
	rows := w.cut(id, gap)
	for i := range w.pieces {
		if !w.findDays(&w.pieces[i]) {
			return false
		}
	}
	// Nothing may go above what the home has been seen to do, unless the neighbours or the jump ask
	// for it. If the jump does so only within its tariff's hours, those are misjudged.
	_, ceiling := data.Extremes(m.Filled[gap.From:gap.To])
	ceiling = max(w.flow.highest, orZero(ceiling))
	if gap.Closed() && rows == gap.Rows() {
		ceiling = max(ceiling, 2*gap.Jump/float64(rows))
	}
	ceiling = min(ceiling, m.Limit)
	if w.flow.highest == 0 || gap.Closed() && gap.Jump > ceiling*float64(rows) {
		return false
	}
	w.fill = data.Resize(w.fill, rows)
	w.highestTold = 0
	weeks := w.weeks()
	amounts := []float64{gap.Jump}
	if !gap.Closed() || len(weeks) > 1 {
		amounts = amounts[:0]
		for _, week := range weeks {
			amounts = append(amounts, w.estimate(week))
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

// capFill keeps w.fill under a ceiling, and under the home's record
// unless the gap is days long and holds more than any day that the home has had.
func (w *worker) capFill(gap impute.Gap, ceiling float64) {
	const newSeason = 1.1 // times the busiest day
	fill := w.fill
	total, _ := data.Sum(fill)
	_, peak := data.Extremes(fill)
	if !(peak > min(ceiling, w.flow.record)) {
		return
	}
	isKnownSeason := len(fill) < fewestDays*w.day || w.highestMean(fill) <= newSeason*w.flow.busiest(w.day)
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
	weeks := max(len(fill)/(7*w.day), 1)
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
	const goodClues, comparedDays = 0.5, 12
	var told, usual, now, then, rows float64
	w.start(week)
	for _, p := range week.pieces {
		if p.implied || p.explained >= goodClues {
			for i := p.at; i < p.at+p.Len(); i++ {
				told += max(w.base[i]+w.surprises[i], 0)
			}
			continue
		}
		rows += float64(p.Len())
		days := p.days[:min(len(p.days), comparedDays)]
		weights := 0.0
		sum := 0.0
		for _, day := range days {
			weights += day.weight
			sum += day.weight * day.total
		}
		usual += sum / weights
		for row := 0; row < p.Len(); row += 1 + p.Len()/24 {
			a := w.flow.neighbours(p.From + row)
			for _, day := range days {
				if b := w.flow.neighbours(day.from + row); !data.IsNull(a + b) {
					now += day.weight / weights * a
					then += day.weight / weights * b
				}
			}
		}
	}
	// The margin keeps a neighbour's one use of a rare device from multiplying this home's.
	if margin := w.flow.mean * rows / 20; then > 0 {
		usual *= (now + margin) / (then + margin)
	}
	return told + usual
}

func (w *worker) fillWeek(week week, amount float64) {
	clear(week.values)
	if amount < data.Epsilon {
		return
	}
	pieces := week.pieces
	unseen := 0.0
	w.start(week)
	if len(pieces) == 1 {
		matches := w.findMatches(&pieces[0], amount)
		if len(matches) == 0 {
			return
		}
		tilt([][]stretch{matches}, amount)
		w.findLevels(pieces, [][]stretch{matches}, amount)
		scaleTo(w.levels, amount)
		w.findUsual(&pieces[0], amount)
		w.followMatches(&pieces[0], matches)
	} else {
		w.sets = w.sets[:0]
		w.favourLikeDays(pieces, amount)
		for i := range pieces {
			w.findUsual(&pieces[i], 0)
			w.followEdges(&pieces[i])
			w.sets = append(w.sets, pieces[i].days)
		}
		tilt(w.sets, amount)
		w.findLevels(pieces, w.sets, math.MaxFloat64)
		// If no weighing of the borrowed days comes near the amount, they are of another season.
		reached, _ := data.Sum(w.levels)
		unseen = min(max(2*unlike(reached, amount, 0)-0.6, 0), 1)
		scaleTo(w.levels, amount)
	}
	for i := range pieces {
		w.varyInOutage(&pieces[i])
	}
	w.followClues(pieces, amount, unseen)
	w.arrange(pieces)
	scaleTo(w.values, amount)
}

// followClues turns w.rank from roots into values, and moves it and w.expected with the clues.
// Clues that tell nearly all, as the neighbours' PV does, also give the levels. So they do for the
// share of the gap that is unlike anything seen.
func (w *worker) followClues(pieces []piece, amount, unseen float64) {
	share := 0.0
	for _, p := range pieces {
		for i := p.at; i < p.at+p.Len(); i++ {
			usual := w.rank[i] * math.Abs(w.rank[i])
			if w.expected[i] == 0 && w.isDark(p.From+i-p.at) {
				w.rank[i] = math.Inf(-1)
				continue
			}
			w.rank[i] = usual + p.explained*(w.base[i]-usual) + w.surprises[i]
			w.expected[i] = max(w.expected[i]+p.explained*(w.base[i]-w.expected[i])+w.surprises[i], 0)
		}
		share += math.Pow(p.explained, 4) * float64(p.Len()) / float64(len(w.values))
	}
	share = max(share, unseen)
	if scaleTo(w.expected, amount) && share > 0.05 {
		told := w.base
		copy(told, w.expected)
		slices.Sort(told)
		w.highestTold = max(w.highestTold, share*told[len(told)-1])
		for i := range w.levels {
			w.levels[i] += share * (told[i] - w.levels[i])
		}
	}
}

func (w *worker) write(m *meter, gap impute.Gap) {
	for row := gap.From; row < gap.To; row++ {
		m.mayRise[row] = false
		if data.IsNull(m.Filled[row]) && data.IsNull(gap.Jump) {
			continue
		} else if gap.Rejected() {
			m.Methods[row] = data.LimitAdjusted // the ETD's method gives none to a row that it leaves null
		}
		// The limit no longer shapes the fill. It stays as the cause of a stuck meter's gap or a rejected jump's.
		m.Filled[row] = 0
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
