package analog

import (
	"context"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
)

// relations are the covariances of a home's flows, from their changes since the
// day before, in the rows where one flow is known. That flow's neighbours come last.
type relations [numFlows + 1][numFlows + 1]float64

const neighbours = numFlows

// sampleStride spreads about a number of rows over all dates and times of day.
func (f *Filler) sampleStride(samples int) int {
	stride := max(f.grid.Len/samples, 1)
	for stride > 1 && (stride%2 == 0 || stride%3 == 0 || stride%7 == 0) {
		stride++ // it must share no factor with a week
	}
	return stride
}

func (f *Filler) learnRelations(ctx context.Context) error {
	var rows []int
	var changes [][numFlows + 1]float64
	for row, stride := f.day, f.sampleStride(2000); row < f.grid.Len; row += stride {
		var change [numFlows + 1]float64
		for i := range f.flows {
			if flow := &f.flows[i]; len(flow.meters) > 0 {
				change[i] = orZero(flow.past(row) - flow.past(row-f.day))
			}
		}
		rows = append(rows, row)
		changes = append(changes, change)
	}
	return parallel.ForEach(ctx, len(f.workers), numFlows, func(_, i int) error {
		const fewestSamples = 200
		flow := &f.flows[i]
		samples := 0
		flow.relations = relations{}
		for at := 0; at < len(rows) && len(flow.meters) > 0; at++ {
			row := rows[at]
			change := changes[at]
			if data.IsNull(flow.root(row) + flow.root(row-f.day)) {
				continue
			}
			change[neighbours] = orZero(flow.neighbours(row) - flow.neighbours(row-f.day))
			samples++
			for a, x := range change {
				for b := 0; b < len(change) && x != 0; b++ {
					flow.relations[a][b] += x * change[b]
				}
			}
		}
		if samples < fewestSamples {
			flow.relations = relations{}
		}
		return nil
	})
}

func orZero(v float64) float64 {
	if data.IsNull(v) {
		return 0
	}
	return v
}

// clue is another flow, or the neighbours, with how much of its change a flow follows.
type clue struct {
	source int
	factor float64
}

// clues are those picked from some known sources. The next piece mostly has the same.
type clues struct {
	known     [numFlows + 1]bool
	picked    []clue
	explained float64
}

// regress picks, one by one, the known sources that tell most about a target.
// It returns the share of the target's variance that they explain.
func (r *relations) regress(target int, known [numFlows + 1]bool, picked []clue) ([]clue, float64) {
	const leastGain = 0.02
	left := *r
	variance := r[target][target]
	for {
		best := -1
		gain := leastGain * variance
		for s, usable := range known {
			// A source that those already picked explain adds only noise.
			if usable && left[s][s] > 0.01*r[s][s] && left[s][target]*left[s][target] > gain*left[s][s] {
				best = s
				gain = left[s][target] * left[s][target] / left[s][s]
			}
		}
		if best < 0 {
			break
		}
		// Gauss-Jordan elimination leaves the factors in the target's column.
		pivot := left[best]
		for a := range left {
			for b, times := 0, left[a][best]/pivot[best]; b < len(pivot) && a != best && times != 0; b++ {
				left[a][b] -= times * pivot[b]
			}
		}
		known[best] = false
		picked = append(picked, clue{source: best})
	}
	if len(picked) == 0 {
		return picked, 0
	}
	for i, c := range picked {
		picked[i].factor = left[c.source][target] / left[c.source][c.source]
	}
	return picked, min(1-left[target][target]/variance, 1)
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

func (w *worker) then(source, row int) float64 {
	if source == neighbours {
		return w.flow.neighbours(row)
	}
	return w.flows[source].past(row)
}

// findClues takes the sources that are known in most rows of a piece.
func (w *worker) findClues(p *piece) {
	var known [numFlows + 1]bool
	r := &w.flow.relations
	for source := range known {
		if source == w.flow.index || r[source][source] == 0 {
			continue
		}
		rows := 0
		lacking := 0
		for row := p.From + p.Len()/12; row < p.To; row += 1 + p.Len()/6 {
			rows++
			if data.IsNull(w.now(source, row)) {
				lacking++
			}
		}
		known[source] = 3*lacking <= rows
	}
	if last := &w.clues; known != last.known {
		last.known = known
		last.picked, last.explained = r.regress(w.flow.index, known, last.picked[:0])
	}
	p.explained = w.clues.explained
}

// predict sets a piece's rows of w.base to the flow's mean on the nearest days,
// and of w.surprises to what the clues add to that. All clues use the same days.
func (w *worker) predict(p *piece) {
	const clueDays = 8
	base := w.base[p.at:][:p.Len()]
	surprises := w.surprises[p.at:][:p.Len()]
	days := p.days[:min(len(p.days), clueDays)]
	clear(base)
	clear(surprises)
	p.implied = w.imply(p, days, base, surprises)
	if p.implied {
		return
	}
	for i := 0; i < len(base) && len(w.clues.picked) > 0; i++ {
		for _, day := range days {
			base[i] += w.flow.past(day.from+i) / float64(len(days))
		}
		for _, c := range w.clues.picked {
			var usual, count float64
			for _, day := range days {
				if v := w.then(c.source, day.from+i); !data.IsNull(v) {
					usual += v
					count++
				}
			}
			surprises[i] += orZero(c.factor * (w.now(c.source, p.From+i) - usual/count))
		}
	}
}

// imply predicts the grid from the home's balance, if that holds: its usual household
// use, plus its devices, less its PV. It reports whether those are known in every row.
func (w *worker) imply(p *piece, days []stretch, base, surprises []float64) bool {
	if w.flow.index < exportFlow || len(w.bounds) == 0 || w.bounds[0].column != data.DomesticTotal {
		return false
	}
	signs := &w.bounds[0].signs
	own := signs[flowMeters[w.flow.index][0]]
	for i := range base {
		var use, counted, others float64
		for _, day := range days {
			then := 0.0
			for source := range w.flows {
				if sign := signs[flowMeters[source][0]]; sign != 0 && len(w.flows[source].meters) > 0 {
					then += sign * w.flows[source].past(day.from+i)
				}
			}
			base[i] += w.flow.past(day.from+i) / float64(len(days))
			if !data.IsNull(then) {
				use += then
				counted++
			}
		}
		for source := range w.flows {
			if sign := signs[flowMeters[source][0]]; source < exportFlow && sign != 0 {
				others += sign * w.flows[source].filled(p.From+i)
			} else if source >= exportFlow && source != w.flow.index {
				others += sign * orZero(w.now(source, p.From+i))
			}
		}
		surprises[i] = own*(use/counted-others) - base[i]
		if data.IsNull(surprises[i]) {
			clear(base)
			clear(surprises)
			return false
		}
	}
	return true
}
