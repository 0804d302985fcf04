package backtest

import (
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/counter"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// hiddenShare of the time is hidden in a round, in equal parts per length. It is about what real datasets lack.
const hiddenShare = 0.1

// home is what a household has measured.
type home struct {
	id     int64
	grid   data.Grid
	meters []data.Meter
	flaws  [data.NumMeters][]flaw
	gaps   int // in the meter that has fewest
}

// flaw is rows that are not measured. They are sound if the readings around them vouch for their sum.
type flaw struct {
	impute.Rows
	sound bool
}

func (t *trial) surveyHome(id int64) *home {
	h := &home{id: id, grid: t.filling.Grid}
	fewest := []time.Duration(nil)
	for _, m := range data.Meters() {
		s := &t.filling.Series[m]
		if impute.Absent(s.Readings, s.Original) {
			continue
		}
		h.meters = append(h.meters, m)
		h.flaws[m] = []flaw{{Rows: impute.Rows{To: 1}}}
		if options := t.audit.Options; len(options.Meters) > 0 && !slices.Contains(options.Meters, m) {
			h.flaws[m][0].To = h.grid.Len
			continue
		}
		// What the default method would mend is no truth to score against.
		var count counter.Count
		count.Read(counter.Meter{Meter: m, Grid: h.grid, Limit: t.audit.Options.Limits.PerStep(m, h.grid.Step)}, s.Readings, s.Original)
		for _, repair := range count.Repairs {
			data.Fill(s.Methods[repair.From:repair.To], data.Untrue)
		}
		var lengths []time.Duration
		for gap := range s.Gaps() {
			sound := gap.Closed() && !gap.Stuck && gap.Method&data.Mended == 0
			if last := &h.flaws[m][len(h.flaws[m])-1]; gap.From <= last.To {
				last.To = gap.To
				last.sound = last.sound && sound
				continue
			}
			h.flaws[m] = append(h.flaws[m], flaw{impute.Rows{From: gap.From, To: gap.To}, sound})
			if sound && gap.Rows() > 1 {
				lengths = append(lengths, time.Duration(gap.Rows())*h.grid.Step)
			}
		}
		// Those gaps are the ones that the whole home has.
		if len(lengths) > 0 && (fewest == nil || len(lengths) < len(fewest)) {
			fewest = lengths
		}
	}
	h.gaps = len(fewest)
	t.ownLengths = append(t.ownLengths, fewest...)
	return h
}

// flawsIn returns those that touch some rows.
func (h *home) flawsIn(m data.Meter, rows impute.Rows) []flaw {
	flaws := h.flaws[m]
	flaws = flaws[sort.Search(len(flaws), func(i int) bool { return flaws[i].To > rows.From }):]
	return flaws[:sort.Search(len(flaws), func(i int) bool { return flaws[i].From >= rows.To })]
}

// canScore reports whether a meter is measured at both ends of some rows, and in
// nine tenths of them. Few weeks have no gap at all.
func (h *home) canScore(m data.Meter, rows impute.Rows) bool {
	lacking := 0
	for _, f := range h.flawsIn(m, impute.Rows{From: rows.From - 1, To: rows.To + 1}) {
		lacking += f.Len()
		if !f.sound || f.From <= rows.From || f.To >= rows.To {
			return false
		}
	}
	return slices.Contains(h.meters, m) && 10*lacking <= rows.Len()
}

// stretch is rows that are hidden in some meters of a home.
type stretch struct {
	impute.Rows
	length int // its class
	meters []data.Meter
}

// hidden has the stretches of a round, per household and in order.
type hidden map[int64][]stretch

func (all hidden) rows(household int64, m data.Meter) (rows []impute.Rows) {
	for _, s := range all[household] {
		if slices.Contains(s.meters, m) {
			rows = append(rows, s.Rows)
		}
	}
	return rows
}

// draw seeds each home apart, so that its stretches do not depend on which others take part.
func (t *trial) draw(p *project, round int) hidden {
	all := hidden{}
	outage := t.Request.Outage
	randomFor := func(id int64) *rand.Rand {
		return rand.New(rand.NewPCG(t.Request.Seed, uint64(id)*mostRounds+uint64(round)))
	}
	var shared []stretch
	if outage == ProjectOutage && len(p.homes) > 0 {
		shared = t.scatter(randomFor(p.id), p.Grid(), p.homes[0].gaps, func(impute.Rows) []data.Meter { return data.Meters() })
	}
	for _, h := range p.homes {
		if !t.chosen[h.id] && outage != ProjectOutage {
			continue
		}
		for _, s := range shared {
			offset := p.Grid().Row(h.grid.Start)
			s.Rows = (impute.Rows{From: s.From - offset, To: s.To - offset})
			if s.From > 0 && s.To < h.grid.Len {
				all[h.id] = append(all[h.id], s)
			}
		}
		if outage == ProjectOutage || len(h.meters) == 0 {
			continue
		}
		random := randomFor(h.id)
		all[h.id] = t.scatter(random, h.grid, h.gaps, func(rows impute.Rows) []data.Meter {
			meters := h.meters
			if outage == MeterOutage {
				meters = meters[random.IntN(len(meters)):][:1]
			}
			if !slices.ContainsFunc(meters, func(m data.Meter) bool { return h.canScore(m, rows) }) {
				return nil
			}
			return meters
		})
	}
	return all
}

// scatter places stretches at random, an hour or more apart, where choose returns meters to hide.
func (t *trial) scatter(random *rand.Rand, grid data.Grid, gaps int, choose func(impute.Rows) []data.Meter) (placed []stretch) {
	const tries = 30
	apart := int(time.Hour / grid.Step)
	for _, wish := range t.wishes(random, grid, gaps) {
		for try := 0; try < tries && wish.Len() >= 2 && grid.Len > wish.Len()+4; try++ {
			from := 2 + random.IntN(grid.Len-wish.Len()-3)
			rows := impute.Rows{From: from, To: from + wish.Len()}
			at := sort.Search(len(placed), func(i int) bool { return placed[i].To+apart > rows.From })
			if at < len(placed) && placed[at].From < rows.To+apart {
				continue
			}
			if meters := choose(rows); meters != nil {
				placed = slices.Insert(placed, at, stretch{rows, wish.length, meters})
				break
			}
		}
	}
	return placed
}

// wishes lists the stretches to place, longest first. Of its own lengths, a home gets as many as it has gaps.
func (t *trial) wishes(random *rand.Rand, grid data.Grid, gaps int) (wishes []stretch) {
	wish := func(length time.Duration, class int) {
		wishes = append(wishes, stretch{Rows: impute.Rows{To: int(length / grid.Step)}, length: class})
	}
	share := hiddenShare * float64(grid.Len) * float64(grid.Step)
	for i := 0; t.Request.OwnLengths && i < max(gaps, 1) && share > 0; i++ {
		length := t.ownLengths[random.IntN(len(t.ownLengths))]
		class, _ := slices.BinarySearch(coverage.GapLengths[:], length)
		wish(length, class)
		share -= float64(length)
	}
	for class := 0; !t.Request.OwnLengths && class < len(t.Request.Lengths); class++ {
		length := t.Request.Lengths[class]
		for range int(share/float64(len(t.Request.Lengths))/float64(length) + random.Float64()) {
			wish(length, class)
		}
	}
	slices.SortStableFunc(wishes, func(a, b stretch) int { return b.To - a.To })
	return wishes
}
