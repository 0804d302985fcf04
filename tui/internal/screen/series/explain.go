package series

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// stepsAroundHome is how much of a home's plot a link from its project zooms in on.
const stepsAroundHome = 12

// Explain tells why a row of the series shown has its value, after some lines of the caller's.
func (s *source) Explain(row int, first ...dialog.Line) {
	loaded := s.shown()
	wall := s.dataset.Audit.WallClock()
	when := s.describeStep(loaded.View.StepOf(row), s.loader.Provenance())
	if row < loaded.Skipped() {
		when = wall.Text(loaded.Grid.At(row))
	}
	title := fmt.Sprintf("%s · %s · %v", loaded.Subject, when, wall)
	stamp := fmt.Sprintf("%v %v", loaded.Grid.At(row), wall.Stamps)
	text := s.dialogs.Show(title, dialog.Line{Text: "tracing…", Role: themes.Muted})

	s.loop.Go(func(ctx context.Context) load.Change {
		explanation, err := loaded.View.Explain(ctx, loaded.Variable.Name, row)
		return func() {
			if err != nil {
				s.loop.Report(err)
				text.Lines = []dialog.Line{{Text: err.Error(), Role: themes.Error}}
				return
			}
			heading := strings.TrimSuffix(loaded.Variable.Name+" · "+loaded.Variable.Label, " · ")
			rule := []dialog.Line{{Text: heading, Role: themes.Heading}, {Text: explanation.Rule}, {}}
			text.Lines = slices.Concat(first, rule)
			for _, fact := range explanation.Facts {
				text.Lines = append(text.Lines, dialog.Line{Label: fact.Name, Text: fact.Value})
			}
			text.Lines = append(text.Lines, dialog.Line{Label: "stored stamp", Text: stamp})
			for i, home := range explanation.Homes {
				text.Lines = append(text.Lines, dialog.Line{
					Label: fmt.Sprintf("%d: home %d", i+1, home.Household),
					Text:  data.Exact(home.Value) + " " + loaded.Variable.Unit,
				})
				text.Homes = append(text.Homes, func() { s.showHome(home.Household, loaded, row) })
			}
		}
	})
}

// showHome goes from a row of a project to the same moment of one of its homes.
func (s *source) showHome(id int64, project *viewed.Series, row int) {
	s.at.OfProject = false
	s.at.SelectHome(id)
	if interval, resampled := query.IntervalOf(project.Table); resampled {
		s.at.SetTable(interval.Households())
	}
	s.window.Show(project.StartOf(row), stepsAroundHome*project.Grid.Step, s.window.PlotWidth())
}

// describeStep names the time that a step truly holds, which floor bins start before their label.
// The provenance may be nil.
func (s *source) describeStep(step data.Grid, provenance *audit.Provenance) string {
	if provenance != nil {
		step.Start = step.Start.Add(-provenance.Early)
	}
	return plot.DescribePeriod(s.dataset.Audit.WallClock(), step.Start, step.At(1))
}
