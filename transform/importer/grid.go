package importer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// stepFor returns the longest of the ETD's steps that divides each spacing of a home's busiest variable.
func stepFor(all []*points) time.Duration {
	busiest := slices.MaxFunc(all, func(a, b *points) int { return len(a.stamps) - len(b.stamps) })
	spacings := make([]time.Duration, len(busiest.parts))
	for _, o := range busiest.origins {
		spacings[o.part] = busiest.parts[o.part].spacing
	}
	if slices.Max(spacings) == 0 {
		spacings[0], _ = spacingOf(busiest.stamps)
	}
	step := data.BaseStep
	for _, longer := range data.Steps() {
		if slices.Max(spacings) > 0 && !slices.ContainsFunc(spacings, func(spacing time.Duration) bool { return spacing%longer != 0 }) {
			step = longer
		}
	}
	return cmp.Or(time.Duration(busiest.from.Step), step)
}

// placed is a variable on a grid.
type placed struct {
	*points
	grid data.Grid
	// cells are readings, the amount of each step, or a sensor's mean.
	cells []float64
	// rough says that the values at the ends of a run are for a moment near their stamp.
	rough bool
}

func ceil(s data.Stamp, step time.Duration) data.Stamp { return (s - 1).Floor(step).Add(step) }

// snap moves stamps that are a little late or early to where they were meant to be.
func (j *job) snap(p *points, step time.Duration) {
	for i, stamp := range p.stamps {
		unit := min(cmp.Or(p.parts[p.origins[i].part].spacing, step), step)
		if stamp%data.Stamp(unit) == 0 || step%unit != 0 || unit < time.Minute {
			continue
		}
		near := stamp.Add(unit / 2).Floor(unit)
		free := (i == 0 || p.stamps[i-1] < near) && (i+1 == len(p.stamps) || p.stamps[i+1] > near)
		if free && time.Duration(stamp-near).Abs() <= unit/10 {
			p.stamps[i] = near
			j.adjustPoint(moved, p, i)
		}
	}
}

func (j *job) place(p *points, step time.Duration) (*placed, error) {
	j.snap(p, step)
	first := p.stamps[0]
	switch p.kind {
	case Energy, Power:
		// The row before the first amount has the reading that it rises from.
		first = first.Add(-p.parts[p.origins[0].part].spacing)
	case sensor:
		first = ceil(first, step)
	}
	last := data.Grid{Start: ceil(p.stamps[len(p.stamps)-1], step), Step: step, Len: 1}
	grid, err := last.Union(data.Grid{Start: first.Floor(step), Step: step, Len: 1})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	g := &placed{points: p, grid: grid, cells: data.Nulls(grid.Len)}
	switch p.kind {
	case Readings:
		j.placeReadings(g)
	case sensor:
		j.placeMeans(g)
	default:
		err = j.placeAmounts(g)
	}
	return g, err
}

// placeReadings interpolates between readings that are about a step apart or less.
// Any other goes to the nearest stamp, so that a longer time stays a gap.
func (j *job) placeReadings(g *placed) {
	step := data.Stamp(g.grid.Step)
	joined := func(i int) bool { // to the next
		return i >= 0 && i+1 < len(g.stamps) && g.stamps[i+1]-g.stamps[i] <= step*3/2 && g.values[i+1] >= g.values[i]
	}
	for i, stamp := range g.stamps {
		row, beyond := int((stamp-g.grid.Start)/step), (stamp-g.grid.Start)%step
		if beyond == 0 {
			g.cells[row] = g.values[i]
		} else {
			g.rough = true
			j.adjustPoint(regridded, g.points, i)
			// A run's ends go outward, which keeps its total.
			starts, ends := !joined(i-1), !joined(i)
			if starts && ends {
				starts, ends = 2*beyond < step, 2*beyond >= step
			}
			if starts && data.IsNull(g.cells[row]) {
				g.cells[row] = g.values[i]
			} else if ends {
				g.cells[row+1] = g.values[i]
			}
		}
		for row++; joined(i) && g.grid.At(row) < g.stamps[i+1]; row++ {
			share := float64(g.grid.At(row)-stamp) / float64(g.stamps[i+1]-stamp)
			g.cells[row] = data.Round10(g.values[i] + share*(g.values[i+1]-g.values[i]))
		}
	}
}

func (j *job) placeMeans(g *placed) {
	for from, to := 0, 0; from < len(g.stamps); from = to {
		end := ceil(g.stamps[from], g.grid.Step)
		for to = from; to < len(g.stamps) && g.stamps[to] <= end; to++ {
			if to > from || g.stamps[to] != end {
				g.rough = true
				j.adjustPoint(regridded, g.points, to)
			}
		}
		sum, n := data.Sum(g.values[from:to])
		if g.cells[g.grid.Row(end)] = sum; n > 1 {
			g.cells[g.grid.Row(end)] = data.Round10(sum / float64(n))
		}
	}
}

// placeAmounts shares each amount among the steps that its time overlaps. A step
// of energy needs all its time covered, and one of power half.
func (j *job) placeAmounts(g *placed) error {
	step, covered := data.Stamp(g.grid.Step), make([]data.Stamp, g.grid.Len)
	clear(g.cells)
	for i, end := range g.stamps {
		spacing := g.parts[g.origins[i].part].spacing
		if spacing > time.Hour {
			return fmt.Errorf("%s: the rows of %s are %s apart, and an amount may be for an hour at most", g.parts[g.origins[i].part].name, g.name, data.FormatDuration(spacing))
		}
		start, amount := max(end.Add(-spacing), g.grid.Start), g.values[i]
		if i > 0 && time.Duration(end-g.stamps[i-1]) < spacing*3/2 {
			start = g.stamps[i-1]
		}
		if g.kind == Power {
			amount *= time.Duration(end - start).Hours()
		}
		row := int((start-g.grid.Start)/step) + 1
		if end-start == step && end == g.grid.At(row) {
			g.cells[row], covered[row] = amount, step
			continue
		}
		j.adjustPoint(regridded, g.points, i)
		for from := start; from < end; row++ {
			to := min(g.grid.At(row), end)
			g.cells[row] += amount * float64(to-from) / float64(end-start)
			covered[row], from = covered[row]+to-from, to
		}
	}
	toMeter := 1.0
	if g.kind == Power && g.unit == "kW" {
		factor := []float64{1}
		_ = (&ingest.Units{Input: data.KWh}).Convert(factor, g.meter.Unit()) // both are energy
		toMeter = factor[0]
	}
	for row, time := range covered {
		switch {
		case time == step || g.kind == Power && 2*time >= step:
			g.cells[row] = data.Round10(g.cells[row] * toMeter * (float64(step) / float64(time)))
		case time > 0:
			j.report.adjustCells(incomplete, g.feed, 1, g.cells[row]*toMeter, func() string { return fmt.Sprintf("%s, %v", g.name, g.grid.At(row)) })
			fallthrough
		default:
			g.cells[row] = data.Null()
		}
	}
	return nil
}

var otherTariff = map[data.Meter]data.Meter{data.ImportHigh: data.ImportLow, data.ImportLow: data.ImportHigh, data.ExportHigh: data.ExportLow, data.ExportLow: data.ExportHigh}

// restTariffs gives 0 to the tariff that does not run. A file with a row per register has only the one that does.
func restTariffs(all []*placed) (added []*placed) {
	for _, g := range all {
		other, paired := otherTariff[g.meter]
		at := slices.IndexFunc(g.from.Variables, func(v Variable) bool { return g.from.target(&v).name == other.String() && v.When != nil })
		if !paired || g.When == nil || g.kind != Energy && g.kind != Power || at < 0 {
			continue
		}
		v := &g.from.Variables[at]
		rest := &placed{points: &points{feed: &feed{Variable: v, target: g.from.target(v), attributes: v.Attrs}, from: g.from}, grid: g.grid, cells: data.Nulls(g.grid.Len)}
		given := rest.cells
		if at := slices.IndexFunc(all, func(o *placed) bool { return o.Variable == v }); at >= 0 {
			given = data.Regrid(all[at].cells, all[at].grid, g.grid)
		}
		for row, amount := range g.cells {
			if !data.IsNull(amount) && data.IsNull(given[row]) {
				rest.cells[row] = 0
			}
		}
		added = append(added, rest)
	}
	return added
}
