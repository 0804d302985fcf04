package importer

import (
	"cmp"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// cluster is a period of a home's points with no break as long as a season.
type cluster struct {
	first, last data.Stamp
	points      int
	// weight leaves out the meters that have stamps of their own, since those are the ones that go astray.
	weight int
}

const season = 90 * data.Day

// clusters returns those of one variable.
func (p *points) clusters() (found []cluster) {
	for from := 0; from < len(p.Stamps); {
		to := from + 1
		for to < len(p.Stamps) && p.Stamps[to] < p.Stamps[to-1].Add(season) {
			to++
		}
		c := cluster{first: p.Stamps[from], last: p.Stamps[to-1], points: to - from}
		if p.TimeColumn == nil && !c.isUnset() {
			c.weight = c.points
		}
		found = append(found, c)
		from = to
	}
	return found
}

func clustersOf(all []*points) (merged []cluster) {
	var found []cluster
	for _, p := range all {
		found = append(found, p.clusters()...)
	}
	slices.SortFunc(found, func(a, b cluster) int { return cmp.Compare(a.first, b.first) })
	for _, c := range found {
		if len(merged) == 0 || c.first >= merged[len(merged)-1].last.Add(season) {
			merged = append(merged, c)
			continue
		}
		last := &merged[len(merged)-1]
		last.last = max(last.last, c.last)
		last.points += c.points
		last.weight += c.weight
	}
	return merged
}

// isUnset reports a clock that was never set, and so started in 1970.
func (c cluster) isUnset() bool {
	const firstTrueYear = 1980 // it may have run for some years since
	return c.last.Time().Year() < firstTrueYear
}

func (c cluster) holds(s data.Stamp) bool { return s >= c.first && s <= c.last }

// eachIn visits the file and the line of each point in a cluster.
func (c cluster) eachIn(all []*points, visit func(*part, int32)) {
	for _, p := range all {
		from, _ := slices.BinarySearch(p.Stamps, c.first)
		for i := from; i < len(p.Stamps) && p.Stamps[i] <= c.last; i++ {
			visit(p.partOf(i), p.Origins[i].Line)
		}
	}
}

// lineSpan runs from the first to the last of some lines of a file.
type lineSpan struct{ first, last int32 }

// spans returns the lines that a cluster has in each input.
func (c cluster) spans(all []*points) map[*input]lineSpan {
	spans := map[*input]lineSpan{}
	c.eachIn(all, func(p *part, line int32) {
		span := cmp.Or(spans[p.input], lineSpan{first: line, last: line})
		spans[p.input] = lineSpan{first: min(span.first, line), last: max(span.last, line)}
	})
	return spans
}

// isStray reports a cluster whose stamps must be wrong, beside a home's main one: they are from 1970,
// or in a file of the main one they are written among its rows or are only a few.
func (c cluster) isStray(all []*points, main cluster, mainSpans map[*input]lineSpan) bool {
	const (
		// A meter with its own rows may have the file's first or last.
		margin = 1
		// A few are under one in a hundred. A single point can only be out of place among ten or more.
		fewIn        = 100
		enoughAround = 10
	)
	if c.isUnset() {
		return true
	}
	isAmong := c.points > 1 || main.points >= enoughAround
	sharesFiles := true
	c.eachIn(all, func(p *part, line int32) {
		span, isShared := mainSpans[p.input]
		isAmong = isAmong && p.ordered && line >= span.first-margin && line <= span.last+margin
		sharesFiles = sharesFiles && isShared
	})
	isFew := fewIn*c.points < main.points && time.Duration(c.last-c.first) < data.Day
	hasOnlyOwnStamps := c.weight == 0 && main.weight > 0
	return sharesFiles && (isAmong || isFew || hasOnlyOwnStamps)
}

// dropStrays drops points that lie a season or more from the rest of the home's, and whose stamps must be wrong.
func (j *job) dropStrays(all []*points) {
	clusters := clustersOf(all)
	if len(clusters) < 2 {
		return
	}
	main := slices.MaxFunc(clusters, func(a, b cluster) int {
		return cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(a.points, b.points))
	})
	spans := main.spans(all)
	for _, c := range clusters {
		if c == main || !c.isStray(all, main, spans) {
			continue
		}
		for _, p := range all {
			p.Keep(func(i int) bool {
				isStray := c.holds(p.Stamps[i])
				if isStray {
					j.adjustPoint(stray, p, i)
					p.home.leaveOut(p.meter, leftOut{At: p.Stamps[i], Amount: p.amountOf(i)})
				}
				return !isStray
			})
		}
	}
}
