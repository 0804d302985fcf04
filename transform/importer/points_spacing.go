package importer

import (
	"cmp"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// jitterShare says how far a logger's stamps may be from where they were meant: a spacing divided by this.
const jitterShare = 10

// isOrdered reports stamps that nearly all go one way, oldest first or newest first.
func isOrdered(stamps []data.Stamp) bool {
	up := 0
	down := 0
	for i := 1; i < len(stamps); i++ {
		if stamps[i] > stamps[i-1] {
			up++
		} else if stamps[i] < stamps[i-1] {
			down++
		}
	}
	return 10*min(up, down) <= up+down
}

// spacingOf returns the usual time between some stamps, or 0. It cannot be data.CommonestSpacing, which
// is for stamps on a grid: those of a logger jitter, so that hardly two of its gaps are the same.
func spacingOf(stamps []data.Stamp, ordered bool) time.Duration {
	const sample = 2000
	if !ordered {
		stamps = slices.Sorted(slices.Values(stamps))
	}
	// An odd stride also sees the gaps of a file that has each stamp twice.
	stride := 1 + len(stamps)/sample/2*2
	var gaps []time.Duration
	for i := 1; i < len(stamps); i += stride {
		if gap := time.Duration(stamps[i] - stamps[i-1]).Abs(); gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	// Below the median, since missing rows only make gaps longer.
	slices.Sort(gaps)
	return roundSpacing(gaps[len(gaps)/3])
}

// roundSpacing gives a round figure if there is one near.
func roundSpacing(spacing time.Duration) time.Duration {
	for _, unit := range []time.Duration{time.Hour, data.BaseStep, time.Minute, time.Second} {
		if round := spacing.Round(unit); (spacing - round).Abs() <= spacing/jitterShare {
			return round
		}
	}
	return spacing
}

// pace is a stretch of rows, from one stamp to another, that are equally far apart.
type pace struct {
	first, last data.Stamp
	spacing     time.Duration
}

// pacesOf finds where a file changes its step, as when a meter goes from hours to quarters. A few rows
// that are further apart are rather the ones that are left of a finer step.
func pacesOf(stamps []data.Stamp) (paces []pace) {
	const enoughSteps = 8
	for from := 0; from+1 < len(stamps); {
		spacing := roundSpacing(time.Duration(stamps[from+1] - stamps[from]))
		last, steps := followPace(stamps, from, spacing)
		switch n := len(paces); {
		case steps < enoughSteps:
		case n > 0 && paces[n-1].spacing == spacing:
			paces[n-1].last = stamps[last]
		default:
			paces = append(paces, pace{first: stamps[from], last: stamps[last], spacing: spacing})
		}
		from = last
	}
	return paces
}

// followPace returns up to which row the stamps keep a spacing, and in how many steps.
// It gets at least one row further.
func followPace(stamps []data.Stamp, from int, spacing time.Duration) (last, steps int) {
	for last = from; last+1 < len(stamps); last++ {
		gap := time.Duration(stamps[last+1] - stamps[last])
		if gap > 0 && (gap-spacing).Abs() <= spacing/jitterShare {
			steps++
		} else if gap > 0 && last > from {
			break
		}
	}
	return last, steps
}

// splitByPace gives the rows of each pace in a file a part of their own. They are in order of time.
func (p *points) splitByPace() {
	paces := pacesOf(p.Stamps)
	usual := p.parts[0]
	if len(paces) == 0 || len(paces) == 1 && paces[0].spacing == usual.spacing {
		return
	}
	p.Own()
	partOf := map[time.Duration]int32{usual.spacing: 0}
	for i, stamp := range p.Stamps {
		spacing := p.spacingAt(stamp, paces)
		if _, known := partOf[spacing]; !known {
			other := usual
			other.spacing = spacing
			partOf[spacing] = int32(len(p.parts))
			p.parts = append(p.parts, other)
		}
		p.Origins[i].Part = partOf[spacing]
	}
}

// spacingAt returns that of the row with a stamp. Before the first pace and after the last, it is the file's usual one.
func (p *points) spacingAt(stamp data.Stamp, paces []pace) time.Duration {
	// Where two paces meet, the stamp is the last end of one or the first start of the other.
	inStep := stamp
	if p.opensSteps() {
		inStep++
	}
	at, _ := slices.BinarySearchFunc(paces, inStep, func(p pace, s data.Stamp) int { return cmp.Compare(p.last, s) })
	switch {
	case at < len(paces) && stamp >= paces[at].first:
		return paces[at].spacing
	case at > 0 && stamp == paces[at-1].last:
		return paces[at-1].spacing
	case at == 0 || at == len(paces):
		return p.parts[0].spacing
	}

	// Between two paces, a row has the longer one unless another row is closer than that.
	longer := max(paces[at-1].spacing, paces[at].spacing)
	row, _ := slices.BinarySearch(p.Stamps, stamp)
	if nearest := min(stamp-p.Stamps[row-1], p.Stamps[row+1]-stamp); time.Duration(nearest) <= longer/2 {
		return min(paces[at-1].spacing, paces[at].spacing)
	}
	return longer
}

// closeSteps moves stamps from the start of their step to its end, which is no later than the next one's start.
// They are in order of time.
func (p *points) closeSteps() {
	p.Own()
	next := 0 // the first row with a later start
	for i, start := range p.Stamps {
		next = max(next, i+1)
		for next < len(p.Stamps) && p.Stamps[next] == start {
			next++
		}
		spacing := p.partOf(i).spacing
		reach := spacing / 2
		if isDaily(spacing) { // days and months differ in length
			reach += spacing
		}
		if next < len(p.Stamps) && time.Duration(p.Stamps[next]-start) <= reach {
			spacing = time.Duration(p.Stamps[next] - start)
		}
		p.Stamps[i] = start.Add(spacing)
	}
}
