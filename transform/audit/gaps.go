package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// MaxListedGaps bounds a list's memory: one meter that reports every quarter of an hour has 35,000 gaps a year.
const MaxListedGaps = 5000

// Gap is a gap of one meter, placed in time.
type Gap struct {
	impute.Gap
	Household int64
	Start     data.Stamp
	Length    time.Duration
	// Label says how the gap was filled, and IsFault whether the meter fell, stuck or leapt in it.
	Label   string
	IsFault bool
}

// Gaps lists the gaps in one meter of some homes: the faults and then the others, each longest first.
// It passes over homes that cannot be read, and gives their error only if there is nothing else to show.
func (a *Audit) Gaps(ctx context.Context, homes []int64, m data.Meter) ([]Gap, error) {
	var gaps []Gap
	var firstErr error
	for _, id := range homes {
		filled, err := a.loadMeter(ctx, a.keyOf(id, m, current))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		for _, gap := range filled.gaps {
			// Coarse rises that follow each other would pass for the longest gaps.
			if !gap.IsSpread() {
				gaps = append(gaps, placeGap(gap, id, filled.grid))
			}
		}
		if len(gaps) > 2*MaxListedGaps {
			gaps = mostNotable(gaps)
		}
	}
	if len(gaps) == 0 {
		return nil, firstErr
	}
	gaps = mostNotable(gaps)
	for i := range gaps {
		gaps[i].Label = labelOf(gaps[i].Gap)
	}
	return gaps, nil
}

func placeGap(gap impute.Gap, home int64, grid data.Grid) Gap {
	return Gap{
		Gap:       gap,
		Household: home,
		Start:     grid.At(gap.From),
		Length:    time.Duration(gap.Rows()) * grid.Step,
		IsFault:   gap.Jump < 0 || gap.Stuck || gap.Rejected(),
	}
}

func labelOf(gap impute.Gap) string {
	lostSome := gap.Excess > 0
	if gap.Stuck && !lostSome {
		return "stuck meter, " + (gap.Method &^ data.LimitAdjusted).String()
	}
	return methodLabel(gap.Method)
}

func mostNotable(gaps []Gap) []Gap {
	slices.SortFunc(gaps, func(a, b Gap) int {
		switch {
		case a.IsFault && !b.IsFault:
			return -1
		case b.IsFault && !a.IsFault:
			return 1
		}
		longestFirst := cmp.Compare(b.Length, a.Length)
		return cmp.Or(longestFirst, cmp.Compare(a.Start, b.Start), cmp.Compare(a.Household, b.Household))
	})
	return gaps[:min(len(gaps), MaxListedGaps)]
}

// GapCount counts the gaps of one kind, and their rows.
type GapCount struct {
	Label      string
	Gaps, Rows int
}

// Tallies counts a meter's gaps by how they were filled, most rows first, and by their length, shortest first.
// Methods that read the same are counted together, and lengths without gaps are left out.
func (t *Triage) Tallies(m data.Meter) (byMethod, byLength []GapCount) {
	for _, tally := range t.Meters[m].ByMethod {
		label := methodLabel(tally.Method)
		at := slices.IndexFunc(byMethod, func(count GapCount) bool { return count.Label == label })
		if at < 0 {
			at = len(byMethod)
			byMethod = append(byMethod, GapCount{Label: label})
		}
		byMethod[at].Gaps += tally.Gaps
		byMethod[at].Rows += tally.Rows
	}
	slices.SortStableFunc(byMethod, func(a, b GapCount) int { return cmp.Compare(b.Rows, a.Rows) })

	for class, tally := range t.Meters[m].ByLength {
		if tally.Gaps > 0 {
			byLength = append(byLength, GapCount{Label: coverage.LengthLabel(class), Gaps: tally.Gaps, Rows: tally.Rows})
		}
	}
	return byMethod, byLength
}

// methodLabel names a tally of coverage.Meter.ByMethod.
func methodLabel(method data.Method) string {
	if method == 0 {
		return "left missing"
	}
	return method.String()
}
