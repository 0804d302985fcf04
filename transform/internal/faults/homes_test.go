package faults

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/counter"
)

// testHome has true amounts per step, which a test can damage before they become readings.
type testHome struct {
	// isEstimated makes all Diffs null, and keeps the readings.
	isEstimated bool

	id      int64
	grid    data.Grid
	amounts map[data.Meter][]float64
	// lost has the rows without a reading.
	lost []bool
	// decimals is how many the readings have. Without any, they are not rounded.
	decimals    int
	corrections []data.Correction
	// factor is the one that was planted, or 0.
	factor float64
}

func (h testHome) clone() testHome {
	amounts := map[data.Meter][]float64{}
	for m, own := range h.amounts {
		amounts[m] = slices.Clone(own)
	}
	h.amounts = amounts
	h.lost = slices.Clone(h.lost)
	return h
}

func (h testHome) rowsPerDay() int { return int(data.Day / h.grid.Step) }

func (h testHome) has(m data.Meter) bool { return h.amounts[m] != nil }

// meters lists those of a channel.
func (h testHome) meters(c channel) []data.Meter {
	return slices.DeleteFunc(data.Meters(), func(m data.Meter) bool { return channelOf(m) != c || !h.has(m) })
}

func (h testHome) sum(c channel, from, to int) (total float64) {
	for _, m := range h.meters(c) {
		sum, _ := data.Sum(h.amounts[m][from:to])
		total += sum
	}
	return total
}

// cut keeps some rows.
func (h testHome) cut(from, to int) testHome {
	h = h.clone()
	h.grid = data.Grid{Start: h.grid.At(from), Step: h.grid.Step, Len: to - from}
	h.lost = h.lost[from:to]
	for m, own := range h.amounts {
		h.amounts[m] = own[from:to]
	}
	return h
}

// at returns the home at a longer step.
func (h testHome) at(step time.Duration) testHome {
	every := int(step / h.grid.Step)
	if every <= 1 {
		return h
	}
	h = h.cut(h.grid.Row(h.grid.Start.Add(step-1).Floor(step)), h.grid.Len)
	coarse := h.clone()
	coarse.grid = data.Grid{Start: h.grid.Start, Step: step, Len: (h.grid.Len-1)/every + 1}
	coarse.lost = coarse.lost[:coarse.grid.Len]
	for m, own := range h.amounts {
		coarse.amounts[m] = coarse.amounts[m][:coarse.grid.Len]
		for row := 1; row < coarse.grid.Len; row++ {
			coarse.amounts[m][row], _ = data.Sum(own[(row-1)*every+1 : row*every+1])
			coarse.lost[row] = h.lost[row*every]
		}
	}
	return coarse
}

// isLowTariff goes by the standard library, and not by the code under test.
func isLowTariff(start data.Stamp) bool {
	t := start.Time().In(data.Dutch())
	return t.Hour() < 7 || t.Hour() >= 23 || t.Weekday() == time.Saturday || t.Weekday() == time.Sunday
}

// withGrid gives the home a Dutch grid meter for what it uses, less its PV.
func (h testHome) withGrid(use []float64) testHome {
	h = h.clone()
	meters := []data.Meter{data.ImportHigh, data.ImportLow}
	if h.has(data.Solar) {
		meters = data.TariffPairs()
	}
	for _, m := range meters {
		h.amounts[m] = make([]float64, h.grid.Len)
	}
	for row, net := range use {
		if h.has(data.Solar) {
			net -= h.amounts[data.Solar][row]
		}
		m := data.ImportHigh
		if net < 0 {
			m = data.ExportHigh
		}
		if isLowTariff(h.grid.At(row - 1)) {
			m++
		}
		h.amounts[m][row] = math.Abs(net)
	}
	return h
}

// sketch reads the home as a run does.
func (h testHome) sketch() *Sketch {
	var s Sketcher
	s.Start(Home{ID: h.id, Grid: h.grid, Corrections: h.corrections})
	for m, amounts := range h.amounts {
		readings := make([]float64, len(amounts))
		total := 1000 + 37.123*float64(h.id)
		for row, amount := range amounts {
			if !data.IsNull(amount) {
				total += amount
			}
			readings[row] = total
			if h.decimals > 0 {
				readings[row] = math.Round(total*math.Pow10(h.decimals)) / math.Pow10(h.decimals)
			}
			if h.lost[row] || data.IsNull(amount) {
				readings[row] = data.Null()
			}
		}
		meter := counter.Meter{Meter: m, Grid: h.grid, Limit: data.Limits{}.PerStep(m, h.grid.Step)}
		diffs := make([]float64, len(readings))
		blanked := counter.Blank(meter, readings, diffs)
		if h.isEstimated {
			data.Fill(diffs[1:], data.Null())
		}
		count := &counter.Count{}
		count.Read(meter, readings, diffs)
		count.Untrue = append(count.Untrue, blanked...)
		s.Add(m, count)
	}
	return s.Sketch()
}

// findingsIn judges the sketches of one project.
func findingsIn(sketches []*Sketch) []Finding {
	var prints []Print
	for _, s := range sketches {
		prints = append(prints, s.Print)
	}
	return append(Judge(1, sketches), Duplicates(prints)...)
}

// linesOf gives the findings' corrections, and the kind of those that have none.
func linesOf(findings []Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, cmp.Or(f.Line(), string(f.Kind)))
	}
	return strings.Join(lines, "; ")
}

// needsALook reports a finding that is not one of those that the rules mend anyway.
func needsALook(f Finding) bool { return f.Kind.CanBeOpen() }
