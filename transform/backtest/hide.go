package backtest

import (
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// hiddenShare of the time is hidden in a round, in equal parts per length. It is about what real datasets lack.
const hiddenShare = 0.1

// stretch is rows that are hidden in some meters of a home.
type stretch struct {
	impute.Rows
	class  int // of its length
	meters []data.Meter
}

// hidden has the stretches of a round, per home and in order.
type hidden map[int64][]stretch

func (all hidden) rows(home int64, m data.Meter) []impute.Rows { return stretchRows(all[home], m) }

// stretchRows returns those that are hidden in a meter.
func stretchRows(stretches []stretch, m data.Meter) []impute.Rows {
	var rows []impute.Rows
	for _, s := range stretches {
		if slices.Contains(s.meters, m) {
			rows = append(rows, s.Rows)
		}
	}
	return rows
}

// randomFor seeds each home or project apart, so that its stretches do not depend on which others take part.
func (t *trial) randomFor(id int64, round int) *rand.Rand {
	return rand.New(rand.NewPCG(t.Request.Seed, uint64(id)*mostRounds+uint64(round)))
}

// draw chooses the stretches of a round.
func (t *trial) draw(p *project, round int) hidden {
	if t.Request.Outage == ProjectOutage {
		return t.drawTogether(p, t.randomFor(p.id, round))
	}
	all := hidden{}
	for _, h := range p.homes {
		if t.chosen[h.id] && len(h.meters) > 0 {
			all[h.id] = t.drawAlone(h, t.randomFor(h.id, round))
		}
	}
	return all
}

// drawTogether hides the same times in every home that has rows on both sides of them.
func (t *trial) drawTogether(p *project, random *rand.Rand) hidden {
	all := hidden{}
	if len(p.homes) == 0 {
		return all
	}
	grid := p.preview.Grid()
	shared := t.scatter(random, grid, p.homes[0].gaps, func(impute.Rows) []data.Meter { return data.Meters() })
	for _, h := range p.homes {
		offset := grid.Row(h.grid.Start)
		for _, s := range shared {
			s.From -= offset
			s.To -= offset
			if s.From > 0 && s.To < h.grid.Len {
				all[h.id] = append(all[h.id], s)
			}
		}
	}
	return all
}

// drawAlone hides all of a home's meters, or one at a time, where at least one can be scored.
func (t *trial) drawAlone(h *home, random *rand.Rand) []stretch {
	return t.scatter(random, h.grid, h.gaps, func(rows impute.Rows) []data.Meter {
		meters := h.meters
		if t.Request.Outage == MeterOutage {
			meters = []data.Meter{meters[random.IntN(len(meters))]}
		}
		if !slices.ContainsFunc(meters, func(m data.Meter) bool { return h.canScore(m, rows) }) {
			return nil
		}
		return meters
	})
}

// scatter places stretches at random, an hour or more apart, where choose returns meters to hide.
func (t *trial) scatter(random *rand.Rand, grid data.Grid, gaps int, choose func(impute.Rows) []data.Meter) []stretch {
	const (
		tries  = 30 // after that, the home is taken to have no room for the stretch
		margin = 2  // rows at either end of the grid, which give the gap its readings
	)
	apart := int(time.Hour / grid.Step)
	var placed []stretch
	for _, wish := range t.wishes(random, grid, gaps) {
		slack := grid.Len - wish.Len() - 2*margin
		if wish.Len() < fewestRows || slack <= 0 {
			continue
		}
		for range tries {
			from := margin + random.IntN(slack+1)
			rows := impute.Rows{From: from, To: from + wish.Len()}
			at := sort.Search(len(placed), func(i int) bool { return placed[i].To+apart > rows.From })
			if at < len(placed) && placed[at].From < rows.To+apart {
				continue
			}
			if meters := choose(rows); meters != nil {
				placed = slices.Insert(placed, at, stretch{Rows: rows, class: wish.class, meters: meters})
				break
			}
		}
	}
	return placed
}

// wishes lists the stretches to place, longest first. Of its own lengths, a home gets as many as it has gaps.
func (t *trial) wishes(random *rand.Rand, grid data.Grid, gaps int) []stretch {
	var wishes []stretch
	wish := func(length time.Duration, class int) {
		wishes = append(wishes, stretch{Rows: impute.Rows{To: int(length / grid.Step)}, class: class})
	}
	timeToHide := hiddenShare * float64(grid.Len) * float64(grid.Step)
	if t.Request.OwnLengths {
		for len(wishes) < max(gaps, 1) && timeToHide > 0 {
			length := t.ownLengths[random.IntN(len(t.ownLengths))]
			class, _ := slices.BinarySearch(coverage.GapLengths[:], length)
			wish(length, class)
			timeToHide -= float64(length)
		}
	} else {
		timePerLength := timeToHide / float64(len(t.Request.Lengths))
		for class, length := range t.Request.Lengths {
			// Rounding at random gives a length that fits half a time its turn in every other home.
			for range int(timePerLength/float64(length) + random.Float64()) {
				wish(length, class)
			}
		}
	}
	slices.SortStableFunc(wishes, func(a, b stretch) int { return b.Len() - a.Len() })
	return wishes
}
