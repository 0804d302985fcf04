package plot

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// barRow is a bar that lies on a line of its own, between its name and its value.
type barRow struct {
	category, name, amount string
	value                  float64
	role                   themes.Role
}

// fitsAsRows says that the figure is only bars of categories, and that there is a line for each below the title.
// In a terminal these read better than upright bars, since each has room for its name and its value.
func (d *drawing) fitsAsRows(area canvas.Area) bool {
	hasOthers := slices.ContainsFunc(d.Lines, func(line analysis.Line) bool { return line.Style != analysis.Bars })
	bars := len(d.Categories) * len(d.Lines)
	return d.Axis == analysis.Category && !hasOthers && len(d.Marks) == 0 && bars > 0 && bars < area.H
}

func (d *drawing) drawAsRows(area canvas.Area) {
	title := d.drawTitle(area.Row(0))
	if len(d.Lines) == 1 {
		title = title.Print(themes.Muted, d.Lines[0].Name).From(2)
	}
	if i := slices.IndexFunc(d.layout.Lanes, func(lane analysis.Lane) bool { return lane.ShowsRange }); i >= 0 {
		title.Print(themes.Muted, "("+d.Lines[i].RangeName+")")
	}

	rows := d.barRows()
	var categoryWidth, nameWidth, amountWidth int
	for _, row := range rows {
		categoryWidth = min(max(categoryWidth, canvas.Width(row.category)+1), area.W/3)
		if row.name != "" {
			nameWidth = min(max(nameWidth, canvas.Width(row.name)+1), area.W/4)
		}
		amountWidth = max(amountWidth, canvas.Width(row.amount)+1)
	}
	// A free line sets the groups apart, if there is room for that.
	gap := 0
	if len(d.Lines) > 1 && len(rows)+len(d.Categories) <= area.H {
		gap = 1
	}
	for i, row := range rows {
		line := area.Row(1 + i + gap*(i/len(d.Lines))).Pad()
		line.Sub(0, 0, categoryWidth-1, 1).Print(themes.Text, row.category)
		line.Sub(categoryWidth, 0, nameWidth-1, 1).Print(themes.Muted, row.name)
		line = line.From(categoryWidth + nameWidth)
		d.drawRowBar(line, line.W-amountWidth-1, row)
	}
}

func (d *drawing) barRows() []barRow {
	var rows []barRow
	for place, category := range d.Categories {
		for i, line := range d.Lines {
			row := barRow{value: math.NaN(), amount: "no value", role: roleOfLine(i)}
			if i == 0 {
				row.category = category
			}
			if len(d.Lines) > 1 {
				row.name = line.Name
			}
			if point := slices.Index(line.X, float64(place)); point >= 0 && data.IsFinite(line.Y[point]) {
				row.value = line.Y[point]
				row.amount = data.Amount(row.value)
				if d.layout.Lanes[i].ShowsRange && line.High[point] > line.Low[point] {
					row.amount += " (" + data.Amount(line.Low[point]) + " to " + data.Amount(line.High[point]) + ")"
				}
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// drawRowBar draws a bar on a scale that is some columns wide, to the left of the axis for a value below 0.
func (d *drawing) drawRowBar(line canvas.Area, width int, row barRow) {
	const eighths = 8
	perUnit := 0.0
	if span := d.layout.Top - d.layout.Bottom; span > 0 {
		perUnit = float64(max(width, 0)) / span
	}
	left, right := line.SplitAtColumn(int(math.Round(-d.layout.Bottom * perUnit)))
	right = right.Print(themes.Border, "│")
	switch length := int(math.Round(math.Abs(row.value) * perUnit * eighths)); {
	case row.value < 0:
		left.From(left.W-(length+eighths/2)/eighths).Fill(row.role, '█')
	case row.value > 0:
		right.Sub(0, 0, length/eighths, 1).Fill(row.role, '█')
		right = right.From(length / eighths)
		if part := length % eighths; part > 0 {
			right = right.Print(row.role, string([]rune("▏▎▍▌▋▊▉")[part-1]))
		}
	}
	right.From(1).Print(themes.Text, row.amount)
}
