package importer

import (
	"cmp"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// spacingOf returns the usual time between some stamps.
func spacingOf(stamps []data.Stamp) (spacing time.Duration, ordered bool) {
	const sample = 2000
	up := 0
	down := 0
	for i := 1; i < len(stamps); i++ {
		if stamps[i] > stamps[i-1] {
			up++
		} else if stamps[i] < stamps[i-1] {
			down++
		}
	}
	ordered = 10*min(up, down) <= up+down
	if !ordered {
		stamps = slices.Sorted(slices.Values(stamps))
	}
	var gaps []time.Duration
	for i := 1; i < len(stamps); i += 1 + len(stamps)/sample/2*2 {
		if gap := time.Duration(stamps[i] - stamps[i-1]).Abs(); gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return 0, ordered
	}
	// Below the median, since missing rows only make gaps longer.
	slices.Sort(gaps)
	return roundSpacing(gaps[len(gaps)/3]), ordered
}

// roundSpacing gives a round figure if there is one near.
func roundSpacing(spacing time.Duration) time.Duration {
	for _, unit := range []time.Duration{time.Hour, data.BaseStep, time.Minute, time.Second} {
		if round := spacing.Round(unit); (spacing - round).Abs() <= spacing/10 {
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
	for from, to := 0, 1; to < len(stamps); from = to - 1 {
		spacing := roundSpacing(time.Duration(stamps[to] - stamps[from]))
		steps := 0
		for first := to; to < len(stamps); to++ {
			if gap := time.Duration(stamps[to] - stamps[to-1]); gap > 0 && (gap-spacing).Abs() <= spacing/10 {
				steps++
			} else if gap > 0 && to > first {
				break
			}
		}
		if n := len(paces); steps < enoughSteps {
			continue
		} else if n > 0 && paces[n-1].spacing == spacing {
			paces[n-1].last = stamps[to-1]
		} else {
			paces = append(paces, pace{stamps[from], stamps[to-1], spacing})
		}
	}
	return paces
}

func (p *points) sortedStamps() []data.Stamp {
	if slices.IsSorted(p.stamps) {
		return p.stamps
	}
	return slices.Sorted(slices.Values(p.stamps))
}

// splitByPace gives the rows of each pace a part of their own. Opens says that a stamp starts its step.
func (p *points) splitByPace(opens bool) {
	sorted := p.sortedStamps()
	paces := pacesOf(sorted)
	own := len(p.parts) - 1
	if len(paces) == 0 || len(paces) == 1 && paces[0].spacing == p.parts[own].spacing {
		return
	}
	partOf := map[time.Duration]int32{p.parts[own].spacing: int32(own)}
	for i, stamp := range p.stamps {
		// Where two meet, the stamp is the last end of one or the first start of the other.
		if opens {
			stamp++
		}
		at, _ := slices.BinarySearchFunc(paces, stamp, func(p pace, s data.Stamp) int { return cmp.Compare(p.last, s) })
		spacing := p.parts[own].spacing
		switch {
		case at < len(paces) && p.stamps[i] >= paces[at].first:
			spacing = paces[at].spacing
		case at > 0 && p.stamps[i] == paces[at-1].last:
			spacing = paces[at-1].spacing
		case at > 0 && at < len(paces):
			// Between two paces, a row has the longer one unless another row is closer than that.
			row, _ := slices.BinarySearch(sorted, p.stamps[i])
			spacing = max(paces[at-1].spacing, paces[at].spacing)
			if time.Duration(min(sorted[row]-sorted[row-1], sorted[row+1]-sorted[row])) <= spacing/2 {
				spacing = min(paces[at-1].spacing, paces[at].spacing)
			}
		}
		if _, known := partOf[spacing]; !known {
			other := p.parts[own]
			other.spacing = spacing
			partOf[spacing] = int32(len(p.parts))
			p.parts = append(p.parts, other)
		}
		p.origins[i].part = partOf[spacing]
	}
}

// closeSteps moves stamps from the start of their step to its end, which is no later than the next one's start.
func (p *points) closeSteps() {
	starts := slices.Clone(p.sortedStamps())
	for i, next := 0, 0; i < len(p.stamps); i++ {
		if next >= len(starts) || next == 0 || starts[next-1] != p.stamps[i] || starts[next] == p.stamps[i] {
			next, _ = slices.BinarySearch(starts, p.stamps[i]+1)
		}
		spacing := p.parts[p.origins[i].part].spacing
		if next < len(starts) && time.Duration(starts[next]-p.stamps[i]) <= spacing/2 {
			spacing = time.Duration(starts[next] - p.stamps[i])
		}
		p.stamps[i] = p.stamps[i].Add(spacing)
		next = next + 1
	}
}
