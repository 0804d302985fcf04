package inbox

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

// figureOf shows the evidence in some columns. With a change, the corrected meter is the main line.
func figureOf(
	f *transform.Finding, e *audit.Evidence, change *audit.Change, wall data.WallClock, width int,
) *analysis.Figure {
	lines := e.Lines
	if change != nil && len(change.Line.Values) > 0 {
		delivered := lines[0]
		delivered.Name = "delivered"
		lines = append([]audit.EvidenceLine{change.Line, delivered}, lines[1:]...)
		if dwarfsCorrection(f) {
			lines = slices.Delete(lines, 1, 2)
		}
	}
	figure := &analysis.Figure{YLabel: e.Unit + "/h"}
	if e.Unit == data.KWh {
		figure.YLabel = "kW"
	}
	if e.ByTimeOfDay {
		figure.Axis = analysis.DayHours
		figure.XLabel = "time of a working day"
		for _, line := range lines {
			figure.Lines = append(figure.Lines, meanDay(line, f.Period, wall))
		}
		return figure
	}

	seconds := func(s data.Stamp) float64 { return time.Duration(wall.Shows(s)).Seconds() }
	figure.Axis = analysis.WallTime
	figure.Marks = [][2]float64{{seconds(f.Period.First), seconds(f.Period.Last)}}
	figure.MarkName = "fault"
	scale := plot.Fit(plot.Span{Extent: extentAround(f.Period, lines[0].Grid), Width: width, Wall: wall})
	for _, line := range lines {
		drawn := analysis.Line{Name: line.Name}
		for i, bucket := range scale.Buckets(frame.Series{Values: line.Values, Grid: line.Grid}) {
			drawn.X = append(drawn.X, seconds(scale.Periods.At(i)))
			drawn.Y = append(drawn.Y, plot.Mean.Of(bucket))
		}
		figure.Lines = append(figure.Lines, drawn)
	}
	return figure
}

// dwarfsCorrection reports delivered values beside which the corrected ones would be a flat line.
func dwarfsCorrection(f *transform.Finding) bool {
	const leastFactor = 0.05
	return f.Fix != nil && f.Fix.Verb == data.Scale && f.Fix.Factor < leastFactor
}

// extentAround has a finding with some of the time on either side. Over weeks its steps are
// whole days, since the course of the day would hide the level.
func extentAround(p data.Period, own data.Grid) data.Grid {
	margin := min(max(time.Duration(p.Last-p.First)/2, 2*data.Day), 30*data.Day)
	first := max(p.First.Add(-margin), min(own.Start, p.First))
	last := min(p.Last.Add(margin), max(own.Last(), p.Last))
	extent := data.Grid{Start: first.Floor(own.Step), Step: own.Step}
	if time.Duration(last-first) > 14*data.Day {
		extent = data.Grid{Start: first.Floor(data.Day), Step: data.Day}
	}
	extent.Len = extent.Row(last) + 1
	return extent
}

// meanDay is the mean of the working days in a period, per half hour or longer step.
func meanDay(line audit.EvidenceLine, p data.Period, wall data.WallClock) analysis.Line {
	step := max(line.Grid.Step, 30*time.Minute)
	sums := make([]float64, data.Day/step)
	counts := make([]float64, len(sums))
	from, to := p.Rows(line.Grid)
	for row := from; row < to; row++ {
		start := wall.Shows(line.Grid.At(row))
		weekday := (start.Floor(data.Day)/data.Stamp(data.Day) + 3) % 7 // 1970 began on a Thursday
		if v := line.Values[row]; !data.IsNull(v) && weekday < 5 {
			slot := time.Duration(start-start.Floor(data.Day)) / step
			sums[slot] += v
			counts[slot]++
		}
	}
	day := analysis.Line{Name: line.Name}
	for slot, sum := range sums {
		day.X = append(day.X, (time.Duration(slot) * step).Hours())
		day.Y = append(day.Y, sum/counts[slot])
	}
	return day
}
