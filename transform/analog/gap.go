package analog

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/impute"
)

// pieceLength divides a long gap by the clock. Each part of a day then borrows on its own.
const pieceLength = data.Day / 4

// worker fills one gap at a time.
type worker struct {
	*Filler
	flow      *flow
	tolerated uint32 // the doubt that a stretch may have
	pieces    []piece
	fill      []float64 // for the rows of all pieces

	// These are for the week in hand.
	clues     []clue
	explained float64 // the share of the variance that the clues tell
	matches   []stretch
	sets      [][]stretch
	order     []int
	keys      []uint64
	summed    []float64
	// values is the week's part of fill. The others are as long.
	values, levels, rank, expected, base, surprises []float64
}

// fillGap leaves the gap as it is if the home's history does not serve.
func (w *worker) fillGap(id data.Meter, gap impute.Gap) {
	m := &w.meters[id]
	w.tolerated = w.tolerance(gap)
	rows := w.cut(id, gap)
	for i := range w.pieces {
		if !w.findDays(&w.pieces[i]) {
			return
		}
	}
	// Nothing may go above what the home has been seen to do, unless the jump asks for it.
	ceiling := w.flow.highest
	if gap.Closed() {
		ceiling = max(ceiling, 2*gap.Jump/float64(rows))
	}
	if ceiling = min(ceiling, m.Limit); w.flow.highest == 0 || gap.Closed() && gap.Jump > ceiling*float64(rows) {
		return
	}
	w.fill = data.Resize(w.fill, rows)
	weeks := w.weeks()
	amounts := []float64{gap.Jump}
	if !gap.Closed() || len(weeks) > 1 {
		amounts = amounts[:0]
		for _, week := range weeks {
			amounts = append(amounts, w.estimate(week))
		}
	}
	if gap.Closed() && !scaleTo(amounts, gap.Jump) {
		return
	}
	for i, week := range weeks {
		w.fillWeek(week, amounts[i])
	}
	if gap.Closed() && !scaleTo(w.fill, gap.Jump) {
		return
	}
	if _, highest := data.Extremes(w.fill); highest > ceiling {
		total, _ := data.Sum(w.fill)
		impute.CapAndRescale(w.fill, min(total, ceiling*float64(rows)), ceiling)
	}
	w.write(m, gap)
}

// cut sets the pieces, and counts their rows: those that the ETD's method gives
// a value, and in which the meter's tariff holds. Up to half a day in a row is one piece.
func (w *worker) cut(id data.Meter, gap impute.Gap) (rows int) {
	w.pieces = w.pieces[:0]
	takes := func(row int) bool { return !data.IsNull(w.meters[id].Filled[row]) && w.tariffs.allows(id, row) }
	var runs []impute.Rows
	for row := gap.From; row < gap.To; row++ {
		if !takes(row) {
			continue
		}
		if n := len(runs); n == 0 || runs[n-1].To < row {
			runs = append(runs, impute.Rows{From: row})
		}
		runs[len(runs)-1].To = row + 1
	}
	for _, run := range runs {
		for from, to := run.From, run.To; from < run.To; from = to {
			if len(runs) > 1 || run.Len() > w.day/2 {
				to = min(w.next(from, pieceLength), run.To)
			}
			// Growing the slice keeps the memory of the earlier pieces' days.
			w.pieces = slices.Grow(w.pieces, 1)[:len(w.pieces)+1]
			w.pieces[len(w.pieces)-1].Rows, rows = impute.Rows{From: from, To: to}, rows+to-from
		}
	}
	return rows
}

// week is the pieces that get their levels together, since those change with the season.
type week struct {
	pieces []piece
	values []float64 // its part of the fill
}

func (w *worker) weeks() (weeks []week) {
	for rest, fill := w.pieces, w.fill; len(rest) > 0; {
		n, rows := 0, 0
		for ; n < len(rest) && rest[n].To-rest[0].From <= 8*w.day; n++ {
			rest[n].at, rows = rows, rows+rest[n].Len()
		}
		weeks, rest, fill = append(weeks, week{rest[:n], fill[:rows]}), rest[n:], fill[rows:]
	}
	return weeks
}

// start takes a week in hand, and finds what its clues tell.
func (w *worker) start(week week) {
	w.values = week.values
	for _, series := range []*[]float64{&w.levels, &w.rank, &w.expected, &w.base, &w.surprises} {
		*series = data.Resize(*series, len(w.values))
	}
	w.findClues(week.pieces)
	for i := 0; i < len(week.pieces) && len(w.clues) > 0; i++ {
		w.predict(&week.pieces[i])
	}
}

// estimate tells the amount of a week. Good clues give it. Otherwise it is that
// of the nearest days, scaled by how the neighbours have changed since those.
func (w *worker) estimate(week week) float64 {
	const goodClues, comparedDays = 0.5, 12
	var usual, now, then float64
	if w.start(week); w.explained >= goodClues {
		for i := range w.values {
			usual += max(w.base[i]+w.surprises[i], 0)
		}
		return usual
	}
	for _, p := range week.pieces {
		days, weights, sum := p.days[:min(len(p.days), comparedDays)], 0.0, 0.0
		for _, day := range days {
			weights, sum = weights+day.weight, sum+day.weight*day.total
		}
		usual += sum / weights
		for row := 0; row < p.Len(); row += 1 + p.Len()/24 {
			a := w.flow.neighbours(p.From + row)
			for _, day := range days {
				if b := w.flow.neighbours(day.from + row); !data.IsNull(a + b) {
					now, then = now+day.weight/weights*a, then+day.weight/weights*b
				}
			}
		}
	}
	// The margin keeps a neighbour's one use of a rare device from multiplying this home's.
	if margin := w.flow.mean * float64(len(w.values)) / 20; then > 0 {
		return usual * (now + margin) / (then + margin)
	}
	return usual
}

func (w *worker) fillWeek(week week, amount float64) {
	if clear(week.values); amount < data.Epsilon {
		return
	}
	pieces := week.pieces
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
		scaleTo(w.levels, amount)
	}
	for i := range pieces {
		w.varyInOutage(&pieces[i])
	}
	w.followClues(amount)
	w.arrange(pieces)
	scaleTo(w.values, amount)
}

// followClues turns w.rank from roots into values, and moves it and w.expected with the clues.
// Clues that tell nearly all, as the neighbours' PV does, also give the levels.
func (w *worker) followClues(amount float64) {
	for i, root := range w.rank {
		w.rank[i] = root * math.Abs(root)
	}
	if len(w.clues) > 0 {
		for i, base := range w.base {
			w.rank[i] += w.explained*(base-w.rank[i]) + w.surprises[i]
			w.expected[i] = max(w.expected[i]+w.explained*(base-w.expected[i])+w.surprises[i], 0)
		}
	}
	if share := math.Pow(w.explained, 4); scaleTo(w.expected, amount) && share > 0.05 {
		told := w.base
		copy(told, w.expected)
		slices.Sort(told)
		for i := range w.levels {
			w.levels[i] += share * (told[i] - w.levels[i])
		}
	}
}

// arrange sets w.values to the levels, in the order of the rows' rank.
func (w *worker) arrange(pieces []piece) {
	w.order = w.order[:0]
	for _, p := range pieces {
		for row := p.From; row < p.To; row++ {
			i := p.at + row - p.From
			// Import and export take turns, and the sun is down when it has always been.
			if opposite := w.opposite(row); opposite > 0 {
				w.rank[i] = -w.flow.highest - opposite
			} else if w.isDark(i) {
				w.rank[i] = math.Inf(-1)
			}
			w.order = append(w.order, i)
		}
	}
	if w.place(w.rank); w.capAtProjectPeak(pieces) {
		w.place(w.values)
	}
	for i := range w.values {
		if w.isDark(i) {
			w.values[i] = 0
		}
	}
}

func (w *worker) isDark(i int) bool { return w.expected[i] == 0 && w.flow.needsSun() }

// opposite is the flow that goes the other way through the grid's meter, as far as it is settled.
func (w *worker) opposite(row int) float64 {
	switch {
	case w.flow.index == importFlow:
		return w.flows[exportFlow].filled(row)
	case w.flow.index == exportFlow && len(w.flows[importFlow].meters) > 0:
		return w.now(importFlow, row)
	}
	return 0
}

func (w *worker) write(m *meter, gap impute.Gap) {
	for row := gap.From; row < gap.To; row++ {
		if m.mayRise[row] = false; data.IsNull(m.Filled[row]) {
			continue
		}
		// The limit no longer shapes the fill. It stays as the cause of a stuck meter's gap or a rejected jump's.
		if m.Filled[row] = 0; !gap.Stuck && m.Methods[row] != data.LimitAdjusted {
			m.Methods[row] &^= data.LimitAdjusted
		}
		m.Methods[row] |= data.Analog
	}
	fill := w.fill
	for _, p := range w.pieces {
		for i, v := range fill[:p.Len()] {
			m.Filled[p.From+i], m.mayRise[p.From+i] = data.Round10(v), v > 0 || !w.flow.needsSun()
		}
		fill = fill[p.Len():]
	}
}
