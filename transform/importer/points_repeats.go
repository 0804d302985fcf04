package importer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
)

// tidy leaves one point for each stamp, and no nulls.
func (j *job) tidy(all []*points) ([]*points, error) {
	for i, p := range all {
		j.dropCovered(p)
		if err := j.dropRepeats(p); err != nil {
			return nil, err
		}
		if p.held {
			j.hold(p)
		}
		p.shareRows(all[:i])
	}
	return withValues(all), nil
}

// differ allows for the noise of floating point, which grows with a reading. A null differs from nothing.
func differ(a, b float64) bool {
	const noise = 1e-12
	return math.Abs(a-b) > data.Epsilon+noise*math.Abs(a)
}

// dropRepeats keeps one point for each stamp. Two that disagree are a conflict, unless only one is an estimate.
func (j *job) dropRepeats(p *points) error {
	var clash conflicts
	fault := p.name + " has repeated stamps"
	if lacksSeconds(p.Stamps) {
		fault += ", as when a spreadsheet has dropped their seconds"
	}
	precisions := sync.OnceValue(p.precisions)
	err := p.Settle(func(from, to int) error {
		for repeat := from + 1; repeat < to; repeat++ {
			j.dropRepeat(p, from, repeat, precisions, &clash)
		}
		return nil // the conflicts are told together
	})
	if err != nil {
		return err
	}
	return j.policyOf(p.home.id).refuse(fault, clash)
}

// dropRepeat leaves the one of two points that counts in the first, and reports the other.
func (j *job) dropRepeat(p *points, first, repeat int, precisions func() map[*input]float64, clash *conflicts) {
	values := p.values()
	why := outvoted
	replaces := j.policyOf(p.home.id) == Replace
	precisionAt := func(i int) float64 { return precisions()[p.partOf(i).input] }
	switch {
	case p.isEstimate(first) != p.isEstimate(repeat):
		why = outdated
		replaces = p.isEstimate(first)
	case !differ(values[repeat], values[first]):
		why = repeated
		replaces = data.IsNull(values[first])
	case withinRounding(values[first], values[repeat], max(precisionAt(first), precisionAt(repeat))):
		why = repeated
	default:
		clash.add(func() string {
			return fmt.Sprintf("%v is %s in %s, and %s in %s",
				p.Stamps[first], data.Exact(values[first]), p.where(first), data.Exact(values[repeat]), p.where(repeat))
		})
	}
	if replaces {
		p.Own()
		values[first], values[repeat] = values[repeat], values[first]
		p.Origins[first], p.Origins[repeat] = p.Origins[repeat], p.Origins[first]
	}
	j.adjustPoint(why, p, repeat)
}

// dropCovered drops an amount whose time the rows of a finer file cover, with the same total.
func (j *job) dropCovered(p *points) {
	spacingAt := func(i int) time.Duration { return p.partOf(i).spacing }
	hasOtherSpacing := func(other part) bool { return other.spacing != p.parts[0].spacing }
	if !p.isAmounts() || p.held || !slices.ContainsFunc(p.parts, hasOtherSpacing) {
		return
	}
	finest := slices.MinFunc(p.parts, func(a, b part) int { return cmp.Compare(a.spacing, b.spacing) }).spacing
	covered := make([]bool, len(p.Stamps))
	for i, end := range p.Stamps {
		if spacingAt(i) == finest {
			continue
		}
		reached := end.Add(-spacingAt(i))
		sum := 0.0
		other, _ := slices.BinarySearch(p.Stamps, reached+1)
		for ; other < len(p.Stamps) && p.Stamps[other] <= end; other++ {
			if spacingAt(other) < spacingAt(i) && p.startOf(other) == reached {
				reached = p.Stamps[other]
				sum += p.amountOf(other)
			}
		}
		covered[i] = reached == end && sameTotal(p.amountOf(i), sum)
	}
	p.Keep(func(i int) bool {
		if covered[i] {
			j.adjustPoint(repeated, p, i)
		}
		return !covered[i]
	})
}
