package importer

import (
	"cmp"
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
)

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

// on returns the cells for the rows of another grid with the same step.
func (g *placed) on(grid data.Grid) []float64 {
	return frame.Series{Values: g.cells, Grid: g.grid}.On(grid)
}

// placeAll settles the home's step, puts the variables on it, and widens the table's grid to hold them.
func (j *job) placeAll(t *homeTable, all []*points) (variables []*placed, err error) {
	if step, isFiner := t.finerStep(all); isFiner {
		was := data.FormatDuration(t.grid.Step)
		j.report.note(t.home, fmt.Sprintf("the step goes from %s to %s", was, data.FormatDuration(step)))
		rows, err := j.Folders.MappedRows(t.id)
		if err != nil {
			return nil, err
		}
		if err := t.refine(rows, step, all); err != nil {
			return nil, err
		}
	}
	if t.grid.Len <= 1 {
		t.grid.Step = leaderOf(all).step()
	}
	for _, p := range all {
		g, err := j.place(p, t.grid.Step)
		if err != nil {
			return nil, err
		}
		if t.grid, err = t.grid.Union(g.grid); err != nil {
			return nil, err
		}
		j.report.addPeriod(g.grid)
		variables = append(variables, g)
	}
	return variables, nil
}

// ceil returns the earliest multiple of a step that is not before a stamp.
func ceil(s data.Stamp, step time.Duration) data.Stamp { return (s - 1).Floor(step).Add(step) }

// snap moves stamps that are a little late or early to where they were meant to be.
func (j *job) snap(p *points, step time.Duration) {
	for i, stamp := range p.Stamps {
		unit := min(cmp.Or(p.partOf(i).spacing, step), step)
		if stamp%data.Stamp(unit) == 0 || step%unit != 0 || unit < time.Minute {
			continue
		}
		near := stamp.Add(unit / 2).Floor(unit)
		free := (i == 0 || p.Stamps[i-1] < near) && (i+1 == len(p.Stamps) || p.Stamps[i+1] > near)
		if free && time.Duration(stamp-near).Abs() <= unit/jitterShare {
			p.Own()
			p.Stamps[i] = near
			j.adjustPoint(moved, p, i)
		}
	}
}

// place puts a variable on the shortest grid that holds it.
func (j *job) place(p *points, step time.Duration) (*placed, error) {
	if !p.held {
		j.snap(p, step)
	}
	first := p.Stamps[0]
	switch p.kind {
	case kindEnergy, kindPower:
		// The row before the first amount has the reading that it rises from.
		first = p.startOf(0)
	case kindSensor:
		first = ceil(first, step)
	}
	last := data.Grid{Start: ceil(p.Stamps[len(p.Stamps)-1], step), Step: step, Len: 1}
	grid, err := last.Union(data.Grid{Start: first.Floor(step), Step: step, Len: 1})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	g := &placed{points: p, grid: grid, cells: data.Nulls(grid.Len)}
	switch p.kind {
	case kindReadings:
		j.placeReadings(g)
	case kindSensor:
		j.placeMeans(g)
	default:
		err = j.placeAmounts(g)
		g.followSun()
		j.restNights(g)
	}
	g.markEstimates()
	return g, err
}

// placeReadings interpolates between readings that are about a step apart or less.
// Any other goes to the nearest stamp, so that a longer time stays a gap.
func (j *job) placeReadings(g *placed) {
	step := data.Stamp(g.grid.Step)
	stamps := g.Stamps
	readings := g.values()
	joinsNext := func(i int) bool {
		return i >= 0 && i+1 < len(stamps) && stamps[i+1]-stamps[i] <= step*3/2 && readings[i+1] >= readings[i]
	}
	for i, stamp := range stamps {
		row := int((stamp - g.grid.Start) / step)
		beyond := (stamp - g.grid.Start) % step
		if beyond == 0 {
			g.cells[row] = readings[i]
		} else {
			g.rough = true
			j.adjustPoint(regridded, g.points, i)
			// A run's ends go outward, which keeps its total.
			starts := !joinsNext(i - 1)
			ends := !joinsNext(i)
			if starts && ends {
				starts = 2*beyond < step
				ends = !starts
			}
			if starts && data.IsNull(g.cells[row]) {
				g.cells[row] = readings[i]
			} else if ends {
				g.cells[row+1] = readings[i]
			}
		}
		for row++; joinsNext(i) && g.grid.At(row) < stamps[i+1]; row++ {
			share := float64(g.grid.At(row)-stamp) / float64(stamps[i+1]-stamp)
			g.cells[row] = data.Round10(readings[i] + share*(readings[i+1]-readings[i]))
		}
	}
}

// placeMeans gives a step the mean of the values up to and including its stamp.
func (j *job) placeMeans(g *placed) {
	for i, stamp := range g.Stamps {
		if stamp%data.Stamp(g.grid.Step) != 0 || i > 0 && time.Duration(stamp-g.Stamps[i-1]) < g.grid.Step {
			g.rough = true
			j.adjustPoint(regridded, g.points, i)
		}
	}
	// A bin holds its start and not its end, so the edges lie a nanosecond after the grid's stamps.
	edges := data.Grid{Start: g.grid.At(-1) + 1, Step: g.grid.Step, Len: g.grid.Len + 1}
	g.cells = frame.Binning{Edges: edges.Stamps()}.Bin(frame.Numbers("", g.Stamps, g.values(), 1), frame.Mean)[0]
}

// placeAmounts shares each amount among the steps that its time overlaps. A step of energy needs all
// its time covered, and one of power half. Held values have no holes, so at their ends any part counts.
func (j *job) placeAmounts(g *placed) error {
	periods, isOnGrid, err := j.periodsOf(g)
	if err != nil {
		return err
	}
	// The steps lie between the grid's stamps, so the first cell stays null.
	edges := g.grid.Stamps()
	cells := g.cells[1:]
	if g.held {
		g.rough = true
		for i, v := range g.sumsOf(periods, edges) {
			cells[i] = data.Round10(v)
		}
		return nil
	}

	stat := frame.Sum
	steps := frame.Binning{Edges: edges, Coverage: 1}
	if g.kind == kindPower {
		stat = frame.Mean
		steps.Coverage = 0.5
	}
	for i, v := range steps.Bin(periods, stat)[0] {
		cells[i] = data.Round10(g.amountIn(v, g.grid.Step))
	}
	if isOnGrid {
		return nil
	}
	for i, v := range g.sumsOf(periods, edges) {
		if !data.IsNull(v) && data.IsNull(cells[i]) {
			j.report.adjustCells(incomplete, &g.target, 1, v, fmt.Sprintf("%s, %v", g.name, edges[i+1]))
			g.home.leaveOut(g.meter, leftOut{At: edges[i+1], Amount: v})
		}
	}
	return nil
}

// periodsOf returns amounts or power with the time that each is for, and reports whether those are the grid's steps.
func (j *job) periodsOf(g *placed) (periods *frame.Column, isOnGrid bool, err error) {
	step := data.Stamp(g.grid.Step)
	starts := make([]data.Stamp, len(g.Stamps))
	isOnGrid = true
	for i, end := range g.Stamps {
		spacing := g.partOf(i).spacing
		if spacing > time.Hour && !g.partOf(i).isShared {
			return nil, false, fmt.Errorf("%s: the rows are %s apart from there on, and an amount of %s may be for "+
				"an hour at most, or be the energy of a day or more", g.where(i), data.FormatDuration(spacing), g.name)
		}
		starts[i] = g.periodStart(i)
		if end-starts[i] != step || end%step != 0 {
			isOnGrid = false
			j.adjustPoint(g.partOf(i).regridding(), g.points, i)
		}
	}
	return &frame.Column{Stamps: starts, Ends: g.Stamps, Values: g.values()}, isOnGrid, nil
}

// periodStart is startOf on the grid, where rows that are about a spacing apart leave no hole between them.
func (g *placed) periodStart(i int) data.Stamp {
	if i > 0 && !g.held && time.Duration(g.Stamps[i]-g.Stamps[i-1]) < g.partOf(i).spacing*3/2 {
		return g.Stamps[i-1]
	}
	return max(g.startOf(i), g.grid.Start)
}

func (p *part) regridding() reason {
	if p.isShared {
		return shared
	}
	return regridded
}

// sumsOf returns the amount in each step, however little of it the periods cover.
func (g *placed) sumsOf(periods *frame.Column, edges []data.Stamp) []float64 {
	amounts := *periods
	amounts.Values = make([]float64, len(periods.Values))
	for i, v := range periods.Values {
		amounts.Values[i] = g.amountIn(v, time.Duration(periods.Ends[i]-periods.Stamps[i]))
	}
	return frame.Binning{Edges: edges}.Bin(&amounts, frame.Sum)[0]
}
