package analysis

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

const (
	listedPeaks = 10
	// aroundPeak is the time on either side of the highest peak, as in etdtransform's HoogstePiekWeek.
	aroundPeak = 3 * data.Day
)

// peaks lists the highest steps of the mean, and the homes that made them.
func (j *job) peaks() error {
	v, mean, err := j.meanInUnit()
	if err != nil {
		return err
	}
	rows := highestRows(mean.values, listedPeaks)
	parts, err := j.partsIn(v, mean, rows)
	if err != nil {
		return err
	}

	ranges, err := j.rangesOfMean(v, mean)
	if err != nil {
		return err
	}
	ofRanks := ranges.highest(rows)

	top := j.table("peaks", "rank", "time", "mean", "homes", "largest_home", "its_percent", ImputedColumn, "low", "high")
	homes := j.table("homes", "rank", "time", data.HouseholdID, "value", "percent", ImputedColumn)
	for i, row := range rows {
		rank := i + 1
		when := j.localText(j.grid.At(row))
		for _, part := range parts[i] {
			homes.Add(rank, when, part.Household, part.Value, 100*part.Share, 100*part.Imputed)
		}
		homes.Links = append(homes.Links, parts[i]...)

		largest := parts[i][0]
		largest.Homes = parts[i]
		imputed := mean.imputedShare(row)
		top.Add(rank, when, mean.values[row], len(parts[i]), largest.Household, 100*largest.Share, 100*imputed,
			ofRanks[i].Low, ofRanks[i].High)
		top.Links = append(top.Links, largest)
	}

	highest := rows[0]
	peak := mean.values[highest]
	when := j.localText(j.grid.At(highest))
	if len(parts[0]) < len(j.homes) {
		when += " in " + someOf(len(parts[0]), len(j.homes))
	}
	j.peakFact("peak", peak, mean.imputedShare(highest), "peak %s %s at %s", data.Amount(peak), j.Units, when)
	j.withRange("peak", ofRanks[0])
	j.showAround(mean, ranges, j.grid.At(highest))
	j.showRanks(mean, rows, ofRanks)
	return nil
}

// showRanks adds the figure of the highest steps, which tells a lone peak from one that comes often.
func (j *job) showRanks(mean groupMean, rows []int, ranges []plausible.Range) {
	figure := Figure{Axis: Category, XLabel: "rank", YLabel: j.Units}
	bars := Line{Name: "the highest steps", Style: Bars}
	for i, row := range rows {
		figure.Categories = append(figure.Categories, strconv.Itoa(i+1))
		bars.add(float64(i), mean.values[row])
	}
	bars.setRanges(ranges)
	figure.Lines = []Line{bars}
	j.figure(figure)
}

// highestRows returns at most a number of them, highest first. Of equal values the earlier comes first.
func highestRows(values []float64, most int) []int {
	var rows []int
	for row, value := range values {
		if data.IsNull(value) || len(rows) == most && value <= values[rows[most-1]] {
			continue
		}
		at := sort.Search(len(rows), func(i int) bool { return values[rows[i]] < value })
		rows = slices.Insert(rows, at, row)
		rows = rows[:min(len(rows), most)]
	}
	return rows
}

// partsIn reads the homes again, and returns for each of some rows those that have a value in it, largest first.
func (j *job) partsIn(v data.Variable, mean groupMean, rows []int) ([][]Link, error) {
	parts := make([][]Link, len(rows))
	read := func(r *reader) placed { return r.series(v) }
	err := eachHome(j.aside(), j.homes, read, func(h *home, s placed) {
		for i, row := range rows {
			own := row - s.offset
			if own < 0 || own >= len(s.values) || data.IsNull(s.values[own]) {
				continue
			}
			parts[i] = append(parts[i], Link{
				Household: h.ID,
				Variable:  v.Name,
				At:        j.grid.At(row),
				Value:     s.values[own] * mean.factor,
				Imputed:   shareOf(s.imputedAt(own), s.values[own]),
			})
		}
	})
	for i, homes := range parts {
		slices.SortStableFunc(homes, func(a, b Link) int { return cmp.Compare(b.Value, a.Value) })
		sum := mean.values[rows[i]] * float64(len(homes))
		for at := range homes {
			homes[at].Share = homes[at].Value / sum
		}
	}
	return parts, err
}

// showAround adds the table and the figure of the days around a peak.
func (j *job) showAround(mean groupMean, ranges meanRanges, peak data.Stamp) {
	table := j.curve("HoogstePiekWeek", "time", "mean", ImputedColumn, "low", "high")
	var ofSteps []plausible.Range
	line := Line{Name: "the six days around the highest"}
	imputed := Line{Name: "of which imputed", Style: Light}
	// One offset for all six days keeps X ascending on the night that the clocks go back.
	peakX := j.wallSeconds(peak)
	from, to := data.Period{First: peak.Add(-aroundPeak), Last: peak.Add(aroundPeak)}.Rows(j.grid)
	for row := from; row < to; row++ {
		value := mean.values[row]
		share := data.Null()
		if !data.IsNull(value) {
			share = mean.imputedShare(row)
		}
		ofStep := ranges.step(row)
		ofSteps = append(ofSteps, ofStep)
		table.Add(j.localText(j.grid.At(row)), value, 100*share, ofStep.Low, ofStep.High)

		x := peakX + time.Duration(j.grid.At(row)-peak).Seconds()
		line.add(x, value)
		if share == 0 {
			imputed.add(x, data.Null())
		} else {
			imputed.add(x, share*value)
		}
	}
	line.setRanges(ofSteps)
	lines := []Line{line}
	if hasValues(imputed.Y) {
		lines = append(lines, imputed)
	}
	j.figure(Figure{Axis: WallTime, YLabel: j.Units, Lines: lines, standsAlone: true})
}
