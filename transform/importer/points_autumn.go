package importer

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// clearlyMore lies between one hour's use and two.
const clearlyMore = 1.6

// placeSinglePass asks the values which pass through autumn's repeated hour some rows are, where a file has
// only one. They start out as the first. It returns what it did to them.
func (p *points) placeSinglePass(rows []int) reason {
	values := p.values()
	first := rows[0]
	last := rows[len(rows)-1]
	n := len(rows)
	if last-first+1 != n || first < n || last+n >= len(p.Stamps) {
		return guessedHour
	}
	before := values[first-n : first]
	after := values[last+1 : last+1+n]
	into := values[first] - before[n-1]
	outOf := after[0] - values[last]
	if p.Stamps[first-1] > p.Stamps[last+1] { // the rows are newest first
		into = values[last] - after[0]
		outOf = before[n-1] - values[first]
	}
	switch p.kind {
	case kindReadings:
		// A logger that wrote over the first pass shows that hour's use in the rise into the second.
		if outOf >= 0 && into > clearlyMore*outOf {
			for _, row := range rows {
				p.Stamps[row] = p.Stamps[row].Add(time.Hour)
			}
			return secondPass
		}
	case kindEnergy:
		own, _ := data.Sum(values[first : last+1])
		earlier, _ := data.Sum(before)
		later, _ := data.Sum(after)
		// A supplier that groups by the wall clock adds up both passes.
		around := (earlier + later) / 2
		isComplete := !slices.ContainsFunc(values[first-n:last+n+1], data.IsNull)
		if isComplete && own > clearlyMore*max(earlier, later) && own < 2*clearlyMore*around {
			p.shareWithSecondPass(first, last)
			return bothPasses
		}
	}
	return guessedHour
}

// shareWithSecondPass halves the amounts of some rows, and adds the other halves an hour later.
func (p *points) shareWithSecondPass(first, last int) {
	for row := first; row <= last; row++ {
		p.values()[row] /= 2
		p.Stamps = append(p.Stamps, p.Stamps[row].Add(time.Hour))
		p.Columns[0].Values = append(p.values(), p.values()[row])
		p.Origins = append(p.Origins, p.Origins[row])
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
