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

func clustersOf(all []*points) (merged []cluster) {
	var found []cluster
	for _, p := range all {
		for from, to := 0, 1; from < len(p.stamps); from, to = to, to+1 {
			for to < len(p.stamps) && p.stamps[to] < p.stamps[to-1].Add(season) {
				to++
			}
			c := cluster{first: p.stamps[from], last: p.stamps[to-1], points: to - from}
			if p.TimeColumn == nil && !c.isUnset() {
				c.weight = c.points
			}
			found = append(found, c)
		}
	}
	slices.SortFunc(found, func(a, b cluster) int { return cmp.Compare(a.first, b.first) })
	for _, c := range found {
		if n := len(merged); n > 0 && c.first < merged[n-1].last.Add(season) {
			last := &merged[n-1]
			last.last = max(last.last, c.last)
			last.points = last.points + c.points
			last.weight = last.weight + c.weight
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

// isUnset reports a clock that was never set, and so started in 1970.
func (c cluster) isUnset() bool { return c.last.Time().Year() < 1980 }

func (c cluster) holds(s data.Stamp) bool { return s >= c.first && s <= c.last }

// eachIn visits the file and the line of each point in a cluster.
func (c cluster) eachIn(all []*points, visit func(part, int32)) {
	for _, p := range all {
		from, _ := slices.BinarySearch(p.stamps, c.first)
		for i := from; i < len(p.stamps) && p.stamps[i] <= c.last; i++ {
			visit(p.parts[p.origins[i].part], p.origins[i].line)
		}
	}
}

// dropStrays drops points that lie a season or more from the rest of the home's, and whose
// stamps must be wrong: from 1970, or written among the rows of the rest, or only a few.
func (j *job) dropStrays(all []*points) {
	clusters := clustersOf(all)
	if len(clusters) < 2 {
		return
	}
	main := slices.MaxFunc(clusters, func(a, b cluster) int {
		return cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(a.points, b.points))
	})
	lines := map[*delivery][2]int32{}
	main.eachIn(all, func(p part, line int32) {
		span := cmp.Or(lines[p.delivery], [2]int32{line, line})
		lines[p.delivery] = [2]int32{min(span[0], line), max(span[1], line)}
	})
	for _, c := range clusters {
		// A meter with its own rows may have the file's first or last.
		const margin = 1
		among := true
		sameFile := true
		c.eachIn(all, func(p part, line int32) {
			span, shared := lines[p.delivery]
			among = among && p.ordered && line >= span[0]-margin && line <= span[1]+margin
			sameFile = sameFile && shared
		})
		few := 100*c.points < main.points && time.Duration(c.last-c.first) < data.Day
		among = among && (c.points > 1 || main.points >= 10) || c.weight == 0 && main.weight > 0
		if c == main || !c.isUnset() && (!sameFile || !few && !among) {
			continue
		}
		for _, p := range all {
			p.keep(func(i int) bool {
				if c.holds(p.stamps[i]) {
					j.adjustPoint(stray, p, i)
					p.home.leaveOut(p.meter, leftOut{At: p.stamps[i], Amount: p.amountOf(i)})
				}
				return !c.holds(p.stamps[i])
			})
		}
	}
}
