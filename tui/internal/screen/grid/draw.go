package grid

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/selection"
)

// Draw implements [screen.Screen].
func (s *Screen) Draw(area canvas.Area) {
	title := selection.ProjectName(s.at.ProjectID())
	if s.allProjects {
		title = s.at.ListTitle()
	}
	title += " › " + cmp.Or(data.Describe(s.variable).Label, s.variable)
	page := s.page()
	if len(page) == 0 {
		area.Box(title, true).Message(themes.Muted, "No homes are listed. In Browse, esc clears the filter.")
		return
	}

	var scale plot.Scale
	var against []float64
	extent := s.span().Extent
	if extent.Len > 0 {
		scale = s.axis.Scale()
		if pinned, _ := s.pins.Latest(s.variable); pinned.IsLoaded() {
			against = pinned.Overlay(scale, plot.Mean, time.Hour).Values
		}
	}
	shapes := make([]*plot.Silhouette, len(page))
	var first *tile
	for i, home := range page {
		if t := s.tiles.loaded[s.keyOf(home)]; t != nil && t.means.Grid.Len > 0 {
			shapes[i] = t.shape(scale)
			shapes[i].Against = against
			first = cmp.Or(first, t)
		}
	}
	if first != nil {
		from := max(scale.Periods.Start, extent.Start)
		to := min(scale.Periods.End(), extent.At(extent.Len))
		title += fmt.Sprintf(" · mean %s · %s", first.unit, plot.DescribePeriod(scale.Wall, from, to))
	}
	if pinned, found := s.pins.Latest(s.variable); found {
		title += " · " + plot.AgainstMark + " " + pinned.Describe()
	}
	inside := area.Box(title, true)
	if first != nil {
		s.loader.DrawOrigin(area, first.view, false)
	}
	area.LeftCaption(themes.Muted, s.describePage()+" · "+plot.WeaveLegend)

	l := s.layout
	shared := sharedRange(shapes)
	for i, home := range page {
		row := inside.Sub(0, i/l.columns*l.height, inside.W, l.height)
		if i%l.columns == 0 && first != nil {
			shared.DrawEnds(row.Sub(0, 1, gutter, l.height))
		}
		if shapes[i] != nil {
			shapes[i].Range = shared
		}
		s.drawTile(row.Sub(gutter+i%l.columns*l.width, 0, l.plotWidth(), l.height), home, shapes[i])
	}
	if first != nil {
		s.drawDates(inside.Row((len(page)+l.columns-1)/l.columns*l.height), min(len(page), l.columns), scale)
	}
}

func (t *tile) shape(scale plot.Scale) *plot.Silhouette {
	shape := &plot.Silhouette{
		Values: plot.Mean.OfEach(scale.Buckets(t.means), 1),
		Scale:  scale,
		InDots: true,
		Role:   themes.Measured,
	}
	if t.provenance != nil {
		shape.Cells = data.PerPeriod(scale.Periods, t.provenance.Cells)
	}
	return shape
}

// sharedRange holds every home, but for one that would flatten the others. That one gets arrows.
func sharedRange(shapes []*plot.Silhouette) plot.Range {
	// Homes differ by a factor of two or three. A meter in the wrong unit is far beyond that.
	const mostTimesTheMedian = 4
	var ends, sizes []float64
	for _, shape := range shapes {
		if shape == nil {
			continue
		}
		low, high := data.Extremes(slices.Concat(shape.Values, shape.Against))
		if size := max(-low, high); size > 0 {
			ends = append(ends, low, high)
			sizes = append(sizes, size)
		}
	}
	if len(sizes) > 0 {
		limit := mostTimesTheMedian * data.Median(sizes)
		ends = slices.DeleteFunc(ends, func(end float64) bool { return math.Abs(end) > limit })
	}
	return plot.RangeOf(ends)
}

func (s *Screen) describePage() string {
	homes := s.homes()
	perPage := s.layout.perPage()
	if len(homes) <= perPage {
		return data.Count(len(homes), "home")
	}
	first := s.cursor(homes) / perPage * perPage
	return fmt.Sprintf("%d-%d of %d", first+1, min(first+perPage, len(homes)), len(homes))
}

// drawTile takes a nil shape for a home that has nothing to draw, or not yet.
func (s *Screen) drawTile(area canvas.Area, home *audit.Triage, shape *plot.Silhouette) {
	heading, field := area.SplitAtRow(1)
	isSelected := home.ID == s.at.HomeID()
	mean := ""
	switch t := s.tiles.loaded[s.keyOf(home)]; {
	case t == nil:
		field.Print(themes.Muted, "loading…")
	case t.err != nil:
		field.Paragraph(themes.Error, t.err.Error())
	case shape == nil:
		field.Print(themes.Muted, "no such meter")
	default:
		shape.Draw(field)
		mean = " " + data.Amount(t.meanIn(shape.Scale.AsOne())) + " " + t.unit
	}

	if isSelected {
		heading = heading.Print(themes.Selected, "> "+selection.HomeName(home.ID))
	} else {
		heading = heading.Print(themes.Heading, selection.HomeName(home.ID))
	}
	if slices.ContainsFunc(home.Findings, func(f *transform.Finding) bool { return f.State == transform.Open }) {
		heading = heading.Print(themes.Error, " !")
	}
	if home.Status != data.Included {
		heading = heading.Print(themes.Warning, " out")
	}
	if canvas.Width(mean) <= heading.W {
		heading.Print(themes.Muted, mean)
	}
	area.OnMouse(canvas.Hotspot{Click: func(int, int) {
		s.at.SelectHome(home.ID)
		if isSelected {
			s.enter()
		}
	}})
}

// drawDates labels the time below each column of tiles.
func (s *Screen) drawDates(line canvas.Area, columns int, dots plot.Scale) {
	for column := range columns {
		plot.DrawLabelsOfDots(line.Sub(gutter+column*s.layout.width, 0, s.layout.plotWidth(), 1), dots)
	}
}
