package importer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
)

// leaderOf returns the variable that sets a home's step: the one with the most rows, from the import that has it
// finest. A meter of the grid takes its place if that is finer still, since the home's peaks are in it.
func leaderOf(all []*points) *points {
	most := slices.MaxFunc(all, func(a, b *points) int { return len(a.stamps) - len(b.stamps) })
	leader := most
	step := most.step()
	for _, p := range all {
		mayLead := p.name == most.name || p.isOfGrid() && p.isFinerThan(step)
		if p == most || !mayLead || len(p.stamps) < 2 {
			continue
		}
		if own := p.step(); own < step {
			leader = p
			step = own
		}
	}
	return leader
}

// isFinerThan goes by the rows' spacing. Rows that are far apart may have the shortest step only because
// no longer one divides that.
func (p *points) isFinerThan(step time.Duration) bool {
	return slices.ContainsFunc(p.parts, func(own part) bool { return own.spacing > 0 && own.spacing < step })
}

// step returns the longest of the ETD's steps that divides each spacing of a variable.
func (p *points) step() time.Duration {
	spacings := make([]time.Duration, len(p.parts))
	for _, o := range p.origins {
		spacings[o.part] = p.parts[o.part].spacing
	}
	if slices.Max(spacings) == 0 {
		spacings[0], _ = spacingOf(p.stamps)
	}
	step := data.BaseStep
	for _, longer := range data.Steps() {
		if slices.Max(spacings) > 0 && !slices.ContainsFunc(spacings, func(spacing time.Duration) bool { return spacing%longer != 0 }) {
			step = longer
		}
	}
	return cmp.Or(time.Duration(p.from.Step), step)
}

// placed is a variable on a grid.
type placed struct {
	*points
	grid data.Grid
	// cells are readings, the amount of each step, or a sensor's mean.
	cells []float64
	// rough says that the values at the ends of a run are for a moment near their stamp.
	rough bool
	// estimated has the cells that the supplier estimated, or is nil.
	estimated []bool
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
	if !p.held {
		j.snap(p, step)
	}
	first := p.stamps[0]
	switch p.kind {
	case Energy, Power:
		// The row before the first amount has the reading that it rises from.
		first = p.startOf(0)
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
	g.markEstimates()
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
		row := int((stamp - g.grid.Start) / step)
		beyond := (stamp - g.grid.Start) % step
		if beyond == 0 {
			g.cells[row] = g.values[i]
		} else {
			g.rough = true
			j.adjustPoint(regridded, g.points, i)
			// A run's ends go outward, which keeps its total.
			starts := !joined(i - 1)
			ends := !joined(i)
			if starts && ends {
				starts = 2*beyond < step
				ends = 2*beyond >= step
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

// placeMeans gives a step the mean of the values up to and including its stamp.
func (j *job) placeMeans(g *placed) {
	for i, stamp := range g.stamps {
		if stamp%data.Stamp(g.grid.Step) != 0 || i > 0 && time.Duration(stamp-g.stamps[i-1]) < g.grid.Step {
			g.rough = true
			j.adjustPoint(regridded, g.points, i)
		}
	}
	edges := data.Grid{Start: g.grid.At(-1) + 1, Step: g.grid.Step, Len: g.grid.Len + 1}
	g.cells = frame.Binning{Edges: edges.Stamps()}.Bin(frame.Numbers("", g.stamps, g.values, 1), frame.Mean)[0]
}

// placeAmounts shares each amount among the steps that its time overlaps. A step of energy needs all
// its time covered, and one of power half. Held values have no holes, so at their ends any part counts.
func (j *job) placeAmounts(g *placed) error {
	step := data.Stamp(g.grid.Step)
	c := &frame.Column{Stamps: make([]data.Stamp, len(g.stamps)), Ends: g.stamps, Values: g.values}
	onGrid := true
	for i, end := range g.stamps {
		spacing := g.parts[g.origins[i].part].spacing
		if spacing > time.Hour {
			return fmt.Errorf("%s: the rows are %s apart from there on, and an amount of %s may be for an hour at most", g.where(g.origins[i]), data.FormatDuration(spacing), g.name)
		}
		c.Stamps[i] = max(g.startOf(i), g.grid.Start)
		if i > 0 && !g.held && time.Duration(end-g.stamps[i-1]) < spacing*3/2 {
			c.Stamps[i] = g.stamps[i-1]
		}
		if end-c.Stamps[i] != step || end%step != 0 {
			onGrid = false
			j.adjustPoint(regridded, g.points, i)
		}
	}
	edges := g.grid.Stamps()
	if !g.held {
		stat := frame.Sum
		coverage := 1.0
		if g.kind == Power {
			stat = frame.Mean
			coverage = 0.5
		}
		for row, v := range (frame.Binning{Edges: edges, Coverage: coverage}).Bin(c, stat)[0] {
			g.cells[row+1] = data.Round10(g.amountIn(v, g.grid.Step))
		}
		if onGrid {
			return nil
		}
	}
	c.Values = make([]float64, len(g.values))
	for i, v := range g.values {
		c.Values[i] = g.amountIn(v, time.Duration(c.Ends[i]-c.Stamps[i]))
	}
	g.rough = g.held
	for row, v := range (frame.Binning{Edges: edges}).Bin(c, frame.Sum)[0] {
		if g.held {
			g.cells[row+1] = data.Round10(v)
		} else if !data.IsNull(v) && data.IsNull(g.cells[row+1]) {
			j.report.adjustCells(incomplete, g.feed, 1, v, func() string { return fmt.Sprintf("%s, %v", g.name, edges[row+1]) })
			g.home.leaveOut(g.meter, leftOut{At: edges[row+1], Amount: v})
		}
	}
	return nil
}
