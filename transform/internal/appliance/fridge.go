package appliance

import (
	"cmp"
	"math"
	"slices"
)

// compressors are those of fridges and freezers, which the mains cannot tell apart. Their two edges differ much,
// since a compressor draws most at its start.
var compressors = loads{leastKW: 0.012, mostKW: 0.3, slopeKW: 0.005, longest: 120, misfit: 0.75}

// pairing is a rise and a later fall that may be one run of a compressor.
type pairing struct {
	block
	rise, fall int     // among the edges
	fit        float64 // 1 for the first fall of the very same size, and less for others
	support    float64 // grows with the pairings a day of about this power and length
}

// coolings returns the runs of compressors: small blocks that come back day and night with one power and length.
// A home has several, which overlap, so the repeats decide which rise belongs to which fall.
func (h *home) coolings() (runs []run) {
	const (
		leastSupport = 1.3
		evenSupport  = 2.2 // at which half of the runs are true
		surestRun    = 0.85
	)
	edges := h.clearEdges(compressors)
	used := make([]bool, len(edges))
	all := h.pairings(edges)
	for _, within := range h.parts(2 * day) {
		count := 0
		for count < len(all) && within.holds(all[count].from) {
			count++
		}
		own := all[:count]
		all = all[count:]
		countSupport(own, max(leastFridgeHours*60, h.known(within.from, within.to))/day)
		slices.SortStableFunc(own, func(a, b pairing) int { return cmp.Compare(b.support, a.support) })
		for _, p := range own {
			if p.support >= leastSupport && !used[p.rise] && !used[p.fall] {
				used[p.rise] = true
				used[p.fall] = true
				sure := min(surestRun, p.support/(p.support+evenSupport))
				runs = append(runs, run{span: p.span, kWh: p.kWh(), sure: sure})
			}
		}
	}
	return runs
}

// pairings lists for each small rise the first falls that fit it while the house still draws enough for it.
func (h *home) pairings(edges []edge) (all []pairing) {
	const (
		shortest   = 5.0 // minutes
		mostFalls  = 3
		passedOver = 0.25 // what is left of the fit for each fall that could have ended the run sooner
	)
	for i, rise := range edges {
		if rise.kW < 0 || rise.kW > compressors.mostKW {
			continue
		}
		falls := 0
		for j := i + 1; j < len(edges) && edges[j].at-rise.at < compressors.longest && falls < mostFalls; j++ {
			fall := edges[j]
			if fall.kW > 0 {
				continue
			}
			b := block{span{rise.at, fall.at}, (rise.kW - fall.kW) / 2, misfit(rise.kW, -fall.kW)}
			if b.misfit < compressors.misfit {
				falls++
				if b.minutes() >= shortest && h.known(b.from, b.to) > b.minutes()/2 {
					fit := math.Pow(passedOver, float64(falls-1)) * (1 - b.misfit/compressors.misfit/2)
					all = append(all, pairing{block: b, rise: i, fall: j, fit: fit})
				}
			}
			if fall.after < rise.kW {
				break
			}
		}
	}
	return all
}

// countSupport counts the pairings in cells of power and length, and gives each those in and around its cell.
func countSupport(all []pairing, days float64) {
	const (
		cellOfKW     = 0.17 // as a log
		cellOfLength = 0.11 // as a log
		usualLength  = 15.0 // minutes. Longer runs are fewer, so each repeat counts for more
	)
	type cell struct{ kW, length int }
	cellOf := func(p pairing) cell {
		return cell{int(math.Floor(math.Log(p.kW) / cellOfKW)), int(math.Log(p.minutes()) / cellOfLength)}
	}
	counts := map[cell]float64{}
	for _, p := range all {
		counts[cellOf(p)] += p.fit
	}
	for i, p := range all {
		at := cellOf(p)
		others := -p.fit
		for kW := at.kW - 1; kW <= at.kW+1; kW++ {
			for length := at.length - 1; length <= at.length+1; length++ {
				others += counts[cell{kW, length}]
			}
		}
		all[i].support = others / days * math.Sqrt(p.fit*p.minutes()/usualLength)
	}
}
