package analog

import "github.com/etd-explorer/etd/data"

// A source of clues is a flow, by its index, or the neighbours of the flow that is being filled.
const (
	neighbours = numFlows
	numSources = numFlows + 1
)

// clue is another flow, or the neighbours, with how much of its change a flow follows.
type clue struct {
	source int
	factor float64
}

// sources has a bit for each.
type sources uint16

// clues are those picked from some sources.
type clues struct {
	picked    []clue
	explained float64 // as a share of the target's variance
}

// regress picks, one by one, those of some sources that tell most about a target.
func (r *relations) regress(target int, usable sources) clues {
	var picked []clue
	// A source adds only noise if those already picked leave less than this share of its variance.
	const leastOwn = 0.01
	left := *r // what the picked sources leave unexplained
	variance := r[target][target]
	for {
		best := -1
		gain := leastGain * variance
		for source := range numSources {
			own := left[source][source]
			shared := left[source][target]
			if usable&(1<<source) != 0 && own > leastOwn*r[source][source] && shared*shared > gain*own {
				best = source
				gain = shared * shared / own
			}
		}
		if best < 0 {
			break
		}
		left.eliminate(best)
		usable &^= 1 << best
		picked = append(picked, clue{source: best})
	}
	if len(picked) == 0 {
		return clues{}
	}

	for i, c := range picked {
		picked[i].factor = left[c.source][target] / left[c.source][c.source]
	}
	return clues{picked: picked, explained: min(1-left[target][target]/variance, 1)}
}

// eliminate takes what one source explains out of all the others. It is a step of Gauss-Jordan
// elimination, which leaves the factors of the regression in the target's column.
func (r *relations) eliminate(source int) {
	pivot := &r[source]
	for a := range r {
		times := r[a][source] / pivot[source]
		if a == source || times == 0 {
			continue
		}
		for b := range pivot {
			r[a][b] -= times * pivot[b]
		}
	}
}

// now is a source's value in a row of the gap, or null. An earlier flow is
// filled by now. Export is no clue to import then, since it shares its errors.
func (w *worker) now(source, row int) float64 {
	switch {
	case source == neighbours:
		return w.flow.neighbours(row)
	case source < w.flow.index && source != exportFlow:
		return w.flows[source].filled(row)
	case w.flows[source].doubt(row, 1) == 0:
		return w.flows[source].past(row)
	}
	return data.Null()
}

// then sets a source's values in the rows of a borrowed day from one on. They may be null.
func (w *worker) then(source, from int, values []float64) {
	if source == neighbours {
		for i := range values {
			values[i] = w.flow.neighbours(from + i)
		}
		return
	}
	for i, root := range w.flows[source].roots[from:][:len(values)] {
		values[i] = float64(root) * float64(root)
	}
}

// findClues picks from the sources that are known in most rows of a piece.
// Most sources tell nothing, so it looks only at those that it would pick.
func (w *worker) findClues(p *piece) {
	usable := ^sources(1 << w.flow.index)
	var seen sources
	for {
		picks, found := w.regressions[usable]
		if !found {
			picks = w.flow.relations.regress(w.flow.index, usable)
			w.regressions[usable] = picks
		}
		before := usable
		for _, c := range picks.picked {
			if seen&(1<<c.source) == 0 && !w.isMostlyKnown(c.source, p) {
				usable &^= 1 << c.source
			}
			seen |= 1 << c.source
		}
		if usable == before {
			w.clues = picks
			p.explained = picks.explained
			return
		}
	}
}

// isMostlyKnown reports whether a source is known in two thirds of a piece, going by a few of its rows.
func (w *worker) isMostlyKnown(source int, p *piece) bool {
	const samples = 6
	var rows, lacking int
	for row := p.From + p.Len()/samples/2; row < p.To; row += 1 + p.Len()/samples {
		rows++
		if data.IsNull(w.now(source, row)) {
			lacking++
		}
	}
	return 3*lacking <= rows
}

// predict sets a piece's rows of w.base to the flow's mean on the nearest days,
// and of w.surprises to what the clues add to that. All clues use the same days.
func (w *worker) predict(p *piece) {
	base := w.base[p.at:][:p.Len()]
	surprises := w.surprises[p.at:][:p.Len()]
	days := p.days[:min(len(p.days), clueDays)]
	clear(base)
	clear(surprises)
	p.implied = w.imply(p, days, base, surprises)
	if p.implied || len(w.clues.picked) == 0 {
		return
	}

	w.addMeanOf(days, base)
	for _, c := range w.clues.picked {
		usual := w.meanOver(days, p.Len(), func(from int, values []float64) { w.then(c.source, from, values) })
		for i := range surprises {
			surprises[i] += orZero(c.factor * (w.now(c.source, p.From+i) - usual[i]))
		}
	}
}

// addMeanOf adds the flow's mean over some days.
func (w *worker) addMeanOf(days []stretch, base []float64) {
	for _, day := range days {
		for i, root := range w.flow.roots[day.from:][:len(base)] {
			base[i] += float64(root) * float64(root) / float64(len(days))
		}
	}
}

// meanOver returns, for each of some rows, the mean of the days that have a value there. It holds until the next call.
// Read sets the values of the day that starts at a row.
func (w *worker) meanOver(days []stretch, rows int, read func(from int, values []float64)) []float64 {
	w.averaging = data.Resize(w.averaging, 3*rows)
	clear(w.averaging)
	sums := w.averaging[:rows]
	counts := w.averaging[rows:][:rows]
	values := w.averaging[2*rows:][:rows]
	for _, day := range days {
		read(day.from, values)
		for i, v := range values {
			if !data.IsNull(v) {
				sums[i] += v
				counts[i]++
			}
		}
	}
	for i := range sums {
		sums[i] /= counts[i]
	}
	return sums
}

// household sets the household use in the rows from one on, as the history has it.
// It leaves one flow out, or none with -1.
func (w *worker) household(from, without int, use []float64) {
	clear(use)
	for source, sign := range &w.bounds[0].flowSigns {
		if flow := &w.flows[source]; source != without && sign != 0 && len(flow.meters) > 0 {
			for i, root := range flow.roots[from:][:len(use)] {
				use[i] += sign * (float64(root) * float64(root))
			}
		}
	}
}

// usualHousehold is the household use on some days, as [worker.meanOver] gives it.
func (w *worker) usualHousehold(days []stretch, rows int) []float64 {
	return w.meanOver(days, rows, func(from int, use []float64) { w.household(from, -1, use) })
}

// imply predicts the grid from the home's balance, if that holds: its usual household
// use, plus its devices, less its PV. It reports whether those are known in every row.
func (w *worker) imply(p *piece, days []stretch, base, surprises []float64) bool {
	if w.flow.index < exportFlow || len(w.bounds) == 0 || w.bounds[0].column != data.DomesticTotal {
		return false
	}
	signs := &w.bounds[0].flowSigns
	w.addMeanOf(days, base)
	for i, use := range w.usualHousehold(days, len(base)) {
		others := 0.0 // what all other flows add to the household use in the gap
		for source, sign := range signs {
			if source < exportFlow && sign != 0 {
				others += sign * w.flows[source].filled(p.From+i)
			} else if source >= exportFlow && source != w.flow.index {
				others += sign * orZero(w.now(source, p.From+i))
			}
		}

		surprises[i] = signs[w.flow.index]*(use-others) - base[i]
		if data.IsNull(surprises[i]) {
			clear(base)
			clear(surprises)
			return false
		}
	}
	return true
}

// checkWithBalance moves the estimate for a large device halfway to what the home's other meters leave for it.
// The clues drift with the season and the household with its habits, and the two errors seldom agree.
func (w *worker) checkWithBalance(week week, estimate float64) float64 {
	if w.flow.index >= exportFlow || len(w.bounds) == 0 || w.bounds[0].column != data.DomesticTotal {
		return estimate
	}
	signs := &w.bounds[0].flowSigns
	var usual, withDevice, known float64
	for _, p := range week.pieces {
		inGap := week.values[p.at:][:p.Len()] // for their memory, since they are set later
		w.household(p.From, w.flow.index, inGap)
		for i, then := range w.usualHousehold(p.days[:min(len(p.days), clueDays)], p.Len()) {
			if !data.IsNull(then) && !data.IsNull(inGap[i]) {
				usual += then
				withDevice += inGap[i]
				known++
			}
		}
	}
	// Beside a household that uses more than the device, the balance tells too little.
	rows := float64(len(week.values))
	if signs[w.flow.index] >= 0 || known < 0.9*rows || estimate < usual {
		return estimate
	}
	return (estimate + max(withDevice-usual, 0)*rows/known) / 2
}
