package plot

import (
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/carpet"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// DrawLegend draws the ramp with its values and unit, and then the marks.
func (c *Carpet) DrawLegend(line canvas.Area) {
	const narrowest = 4 // cells between two labels, in which each shade still has one
	const marksAndLabels = 56
	ticks := c.Scale.Ticks()
	cells := min(max((line.W-marksAndLabels)/2, narrowest), 4*narrowest)
	for i, tick := range ticks {
		line = line.Print(themes.Text, tick.Label+" ")
		if i+1 == len(ticks) {
			break
		}
		for x := range cells {
			position := tick.Position + (ticks[i+1].Position-tick.Position)*float64(x)/float64(cells-1)
			tone := canvas.ToneAt(position, c.Scale.IsDiverging)
			role, shade := c.shadeAt(position)
			line.SetPixels(x, 0, canvas.Pixels{Upper: tone, Lower: tone}, role, shade)
		}
		line = line.From(cells + 1)
	}
	line = line.Print(themes.Text, c.Unit).From(3)
	line.SetPixels(0, 0, c.marked(c.Scale.Low/2+c.Scale.High/2, imputedMark), themes.Imputed, imputedMark)
	line = line.From(1).Print(themes.Muted, " imputed  ")
	line.Print(themes.Missing, string(missingMark)).Print(themes.Muted, " missing")
}

// DrawMeans draws the mean of each column as a bar that rises from the lowest of them, or from 0 for an amount.
func (c *Carpet) DrawMeans(area canvas.Area) {
	eighths := []rune(" ▁▂▃▄▅▆▇█")
	full := len(eighths) - 1
	means := make([]float64, c.Days.Len)
	for column := range means {
		means[column] = carpet.Sum(c.Column(column)).Mean()
	}
	low, high := data.Extremes(means)
	if c.Variable.PerStep() {
		low = min(low, 0)
	}
	if !data.IsFinite(high-low) || high == low {
		return
	}
	gutter, field := area.SplitAtColumn(Gutter)
	gutter = gutter.Sub(0, 0, Gutter-1, gutter.H)
	if area.H > 1 {
		gutter.PrintRight(themes.Muted, data.Amount(high))
	}
	gutter.Row(area.H-1).PrintRight(themes.Muted, "mean")
	for x := range c.Width {
		share := (means[c.ColumnAt(x)] - low) / (high - low)
		for y := 0; y < area.H && !data.IsNull(share); y++ {
			filled := int(math.Ceil(share*float64(full*area.H))) - full*y
			field.Set(x, area.H-1-y, themes.Band, eighths[min(max(filled, 0), full)])
		}
	}
}
