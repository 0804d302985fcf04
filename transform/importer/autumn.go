package importer

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// clearlyMore lies between one hour's use and two.
const clearlyMore = 1.6

// placeSinglePass asks the values which pass through autumn's repeated hour some rows are, where a file has only one.
// They start out as the first. It returns what it did to them.
func (p *points) placeSinglePass(rows []int) reason {
	first := rows[0]
	last := rows[len(rows)-1]
	n := len(rows)
	if last-first+1 != n || first < n || last+n >= len(p.stamps) {
		return guessedHour
	}
	// The rows may be newest first.
	before := p.values[first-n : first]
	after := p.values[last+1 : last+1+n]
	into := p.values[first] - before[n-1]
	outOf := after[0] - p.values[last]
	if p.stamps[first-1] > p.stamps[last+1] {
		into, outOf = -outOf, -into
	}
	switch p.kind {
	case Readings:
		// A logger that wrote over the first pass shows that hour's use in the rise into the second.
		if outOf >= 0 && into > clearlyMore*outOf {
			for _, row := range rows {
				p.stamps[row] = p.stamps[row].Add(time.Hour)
			}
			return secondPass
		}
	case Energy:
		own, _ := data.Sum(p.values[first : last+1])
		earlier, _ := data.Sum(before)
		later, _ := data.Sum(after)
		// A supplier that groups by the wall clock adds up both passes.
		around := (earlier + later) / 2
		isComplete := !slices.ContainsFunc(p.values[first-n:last+n+1], data.IsNull)
		if isComplete && own > clearlyMore*max(earlier, later) && own < 2*clearlyMore*around {
			p.shareWithSecondPass(first, last)
			return bothPasses
		}
	}
	return guessedHour
}

func (p *points) shareWithSecondPass(first, last int) {
	for row := first; row <= last; row++ {
		p.values[row] /= 2
		p.stamps = append(p.stamps, p.stamps[row].Add(time.Hour))
		p.values = append(p.values, p.values[row])
		p.origins = append(p.origins, p.origins[row])
	}
}

// placeSinglePasses does so for each autumn. The rows are in order.
func (j *job) placeSinglePasses(p *points, guessed []int) {
	for len(guessed) > 0 {
		n := 1
		for n < len(guessed) && guessed[n] == guessed[n-1]+1 {
			n++
		}
		why := p.placeSinglePass(guessed[:n])
		for _, row := range guessed[:n] {
			j.adjustPoint(why, p, row)
		}
		guessed = guessed[n:]
	}
}
