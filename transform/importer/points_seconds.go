package importer

import (
	"time"

	"github.com/etd-explorer/etd/data"
)

// lacksSeconds reports stamps that are whole minutes, each in several rows on end.
// A spreadsheet saves a log like that. They may be in either order.
func lacksSeconds(stamps []data.Stamp) bool {
	const (
		sample        = 600 // ten minutes of the fastest meter
		enoughMinutes = 8
	)
	minutes := 0
	rows := min(len(stamps), sample)
	for i := 1; i < rows; i++ {
		if stamps[i]%data.Stamp(time.Minute) != 0 {
			return false
		}
		if time.Duration(stamps[i]-stamps[i-1]).Abs() == time.Minute {
			minutes++
		}
	}
	return minutes >= enoughMinutes && 2*minutes <= rows
}

// restoreSeconds spreads the readings of each minute over it, in the file's order. It does so only if they rise in
// that order, which those of two meters would not. Power and amounts have no such proof.
func (j *job) restoreSeconds(p *points) {
	if p.kind != kindReadings || !lacksSeconds(p.Stamps) {
		return
	}
	isNewestFirst := p.Stamps[0] > p.Stamps[len(p.Stamps)-1]
	if !p.risesWithinMinutes(isNewestFirst) {
		return
	}
	p.Own()
	to := 0
	for from := 0; from < len(p.Stamps); from = to {
		for to < len(p.Stamps) && p.Stamps[to] == p.Stamps[from] {
			to++
		}
		for i := from; i < to && p.Stamps[i] != data.NoStamp; i++ {
			place := i - from
			if isNewestFirst {
				place = to - 1 - i
			}
			seconds := time.Duration(place) * time.Minute / time.Duration(to-from)
			p.Stamps[i] = p.Stamps[i].Add(seconds.Truncate(time.Millisecond))
			j.adjustPoint(secondsBack, p, i)
		}
	}
}

// risesWithinMinutes is false for rows that are only repeated. It allows for a fall as rare as an error value.
func (p *points) risesWithinMinutes(isNewestFirst bool) bool {
	const (
		enoughRises  = 8
		risesPerFall = 100
	)
	values := p.values()
	var rises, falls int
	for i := 1; i < len(values); i++ {
		change := values[i] - values[i-1]
		if isNewestFirst {
			change = -change
		}
		if change < 0 {
			falls++
		} else if change > 0 && p.Stamps[i] == p.Stamps[i-1] {
			rises++
		}
	}
	return rises >= enoughRises && falls*risesPerFall <= rises
}
