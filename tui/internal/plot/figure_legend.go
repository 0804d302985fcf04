package plot

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// legendEntry is a sample of how something is drawn, and its name.
type legendEntry struct {
	role         themes.Role
	sample, name string
}

// drawLegend takes as many lines as it needs, up to a quarter of the area. It returns the area below it.
func (d *drawing) drawLegend(area canvas.Area) canvas.Area {
	mostLines := max(area.H/4, 1)
	lines := 1
	rest := d.drawTitle(area.Row(0))
	entries := d.legend()
	for i, entry := range entries {
		width := canvas.Width(entry.sample + " " + entry.name)
		if width > rest.W && lines < mostLines {
			rest = area.Row(lines).From(1)
			lines++
		}
		more := fmt.Sprintf("+%d more", len(entries)-i)
		if lines == mostLines && i > 0 && i < len(entries)-1 && width+len("  "+more) > rest.W {
			rest.Print(themes.Muted, more)
			break
		}
		rest = rest.Print(entry.role, entry.sample).Print(themes.Muted, " "+entry.name).From(2)
	}
	_, below := area.SplitAtRow(lines)
	return below
}

// drawTitle names the axes, and returns the rest of the line.
func (d *drawing) drawTitle(line canvas.Area) canvas.Area {
	line = line.From(1).Print(themes.Heading, d.YLabel).From(2)
	if d.XLabel == "" {
		return line
	}
	return line.Print(themes.Muted, "by "+d.XLabel).From(2)
}

func (d *drawing) legend() []legendEntry {
	var entries, ranges []legendEntry
	for i, line := range d.Lines {
		entries = append(entries, legendEntry{role: roleOfLine(i), sample: d.sampleOf(i), name: line.Name})
		around := legendEntry{role: themes.Text, sample: "┬", name: line.RangeName}
		if d.hasBand(i) {
			around = legendEntry{role: themes.Band, sample: "⢕⢕", name: line.RangeName}
		}
		if d.layout.Lanes[i].ShowsRange && !slices.Contains(ranges, around) {
			ranges = append(ranges, around)
		}
	}
	entries = append(entries, ranges...)
	if len(d.Marks) > 0 {
		entries = append(entries, legendEntry{role: themes.Warning, sample: "━", name: d.MarkName})
	}
	return entries
}

func (d *drawing) sampleOf(i int) string {
	mark := string(markOfLine(i))
	stroke := "─"
	switch style := d.Lines[i].Style; {
	case style == analysis.Bars:
		return "█"
	case style == analysis.Points && d.isScatter(i):
		return "⠌"
	case style == analysis.Points:
		return mark
	case style == analysis.Solid && d.hasScatter():
		return "⠒⠒"
	case style == analysis.Light:
		stroke = "⠂"
	}
	if d.needsMarks(i) {
		return stroke + mark
	}
	return stroke + stroke
}
