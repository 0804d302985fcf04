package analog

import (
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// projectSize counts the homes that are usually behind the average at a piece's hours, this one included.
func (w *worker) projectSize(p *piece) (homes int) {
	for _, day := range p.days[:fewestDays] {
		homes = max(homes, w.flow.homes(day.from))
	}
	if !w.flow.meters[0].Counted {
		homes++
	}
	return homes
}

// varyInOutage moves toward the course of one real day as far as the neighbours
// are missing too. If all took their usual course, the project would peak too high.
// Every meter and every home takes the same day if it can, so they agree as they did then.
func (w *worker) varyInOutage(p *piece) {
	homes := w.projectSize(p)
	if homes < 2 {
		return
	}
	roots := w.rank[p.at:][:p.Len()]
	day := -1 // its first row, once it is needed
	for i := range roots {
		missing := 1 - float64(w.flow.homes(p.From+i))/float64(homes-1)
		if missing <= usuallyMissing {
			continue
		}
		if day < 0 {
			day = w.sharedDay(p)
		}
		share := min((missing-usuallyMissing)/(1-usuallyMissing), realDayShare)
		roots[i] += share * (w.flow.root(day+i) - roots[i])
	}
}

// sharedDay returns the first row of the real day that a piece follows in an outage.
// It prefers the same weekday, on which all the home's flows are known.
func (w *worker) sharedDay(p *piece) (from int) {
	const farthest = 5 * daysPerWeek // beyond which the season matters more than the weekday
	for _, day := range p.days {
		away := max(day.from-p.From, p.From-day.from) / w.rowsPerDay
		if away > farthest {
			break
		}
		if away%daysPerWeek == 0 && w.allKnown(day.from, p.Len()) {
			return day.from
		}
	}
	return p.days[0].from
}

func (f *Filler) allKnown(from, rows int) bool {
	for i := range f.flows {
		if flow := &f.flows[i]; len(flow.meters) > 0 && flow.doubt(from, rows) >= unknownRow {
			return false
		}
	}
	return true
}

// capAtProjectPeak lowers rows of w.values where they would raise the project's
// peak of the day, and reports whether it did. A home's peak is likeliest then,
// but still unlikely, and every home with a gap would put it there.
func (w *worker) capAtProjectPeak(pieces []piece) (capped bool) {
	day := &w.projectDay
	for _, p := range pieces {
		homes := w.projectSize(&p)
		for row := p.From; row < p.To; row++ {
			present := w.flow.homes(row)
			i := p.at + row - p.From
			isPeakKnown := present > 0 && 2*present >= homes
			if !isPeakKnown || w.values[i] <= w.expected[i] {
				continue
			}
			if row < day.From || row >= day.To {
				w.readProjectDay(row)
			}

			// The missing homes share the room under the peak. They peak at random, so they add up as a square root.
			room := (day.peak - day.averages[row-day.From]) * float64(homes)
			missing := max(homes-present, 1)
			most := w.expected[i] + room/math.Sqrt(float64(missing))
			if w.values[i] > most {
				w.values[i] = most
				capped = true
			}
		}
	}
	return capped
}

// projectDay is the project's average of a flow on one day.
type projectDay struct {
	impute.Rows
	averages []float64
	peak     float64
}

// readProjectDay sets w.projectDay to that of a row.
func (w *worker) readProjectDay(row int) {
	day := &w.projectDay
	end := w.next(row, data.Day)
	day.Rows = impute.Rows{From: max(end-w.rowsPerDay, 0), To: min(end, w.grid.Len)}
	meters := w.flow.meters
	day.averages = append(day.averages[:0], meters[0].Average[day.From:day.To]...)
	if len(meters) > 1 {
		for i, other := range meters[1].Average[day.From:day.To] {
			day.averages[i] = orZero(day.averages[i]) + orZero(other)
		}
	}
	_, day.peak = data.Extremes(day.averages)
}
