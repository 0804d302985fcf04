// Package imputation has the screen that sums up what was filled in, and its panel with a backtest.
package imputation

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/meters"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// Plotter shows what a row of either screen is about.
type Plotter interface {
	ShowMoment(selection.Moment)
	ShowStretch(*backtest.Example)
}

// New returns the screen and its panel. Open goes from the one to the other.
func New(
	dataset *opened.Dataset, at *selection.Selection, loop *load.Loop, plotter Plotter, open func(screen.Screen),
) (*Summary, *Backtest) {
	s := &Summary{dataset: dataset, at: at, loop: loop, plotter: plotter}
	b := &Backtest{dataset: dataset, at: at, loop: loop, plotter: plotter}
	s.showBacktest = func() { open(b) }
	b.showSummary = func() { open(s) }
	return s, b
}

// The panes of the summary that take the focus.
const (
	metersPane = iota
	gapsPane

	numSummaryPanes = 2
)

// Summary is the screen with the meters of a home or a project, and the gaps of one of them.
type Summary struct {
	dataset      *opened.Dataset
	at           *selection.Selection
	loop         *load.Loop
	plotter      Plotter
	showBacktest func()

	focus  int
	tables [numSummaryPanes]table.Table
	gaps   load.Latest[gapsKey, []audit.Gap]
}

type gapsKey struct {
	audit     *audit.Audit
	id        int64
	ofProject bool
	meter     data.Meter
}

// Name implements [screen.Screen].
func (*Summary) Name() string { return "Imputation" }

// Bindings implements [screen.Screen].
func (s *Summary) Bindings() []screen.Binding {
	const backtestHelp = "backtest: score the methods on data that is hidden for it"
	focused := &s.tables[s.focus]
	return slices.Concat(
		[]screen.Binding{
			{Keys: "enter", Hint: "enter open", Help: "go to the meter's gaps; on a gap, plot it", Do: s.enter},
			{Keys: "B", Hint: "B backtest", Help: backtestHelp, Do: s.showBacktest},
			s.at.ScopeKey().Hinted("u project/home"),
		},
		screen.PaneKeys(&s.focus, numSummaryPanes),
		screen.ColumnKeys(focused),
		screen.RowKeys(focused, func(by int) { s.choose(s.focus, focused.Cursor+by) }),
	)
}

// ChooseVariable asks for a meter, since only meters have gaps.
func (s *Summary) ChooseVariable() { s.at.ChooseMeter() }

// Request implements [screen.Screen].
func (s *Summary) Request(screen.Size) {
	key := gapsKey{audit: s.dataset.Audit, id: s.at.SubjectID(), ofProject: s.at.OfProject, meter: s.at.Meter()}
	if key != s.gaps.Key() {
		s.tables[gapsPane].Cursor = 0
	}
	s.gaps.Need(s.loop, key, key.read)
}

func (k gapsKey) read(ctx context.Context) ([]audit.Gap, error) {
	if !k.ofProject {
		return k.audit.Gaps(ctx, []int64{k.id}, k.meter)
	}
	var ids []int64
	for _, home := range k.audit.Included(k.id) {
		ids = append(ids, home.ID)
	}
	return k.audit.Gaps(ctx, ids, k.meter)
}

func (s *Summary) choose(pane, row int) {
	s.focus = pane
	if pane == gapsPane {
		gaps, _ := s.gaps.Current()
		s.tables[gapsPane].Cursor = table.Clamp(row, len(gaps))
		return
	}
	if present := meters.Present(s.at.Subject()); len(present) > 0 {
		s.at.Variable = present[table.Clamp(row, len(present))].Diff()
	}
}

func (s *Summary) enter() {
	gaps, _ := s.gaps.Current()
	row := s.tables[gapsPane].Cursor
	if s.focus == metersPane || row >= len(gaps) {
		s.focus = gapsPane
		return
	}
	gap := gaps[row]
	s.plotter.ShowMoment(selection.Moment{
		Home:     gap.Household,
		Variable: s.gaps.Key().meter.Diff(),
		Start:    selection.StepStart(gap.Start),
		Length:   gap.Length,
	})
}

// PlanExport implements [exporting.Source].
func (s *Summary) PlanExport() (exporting.Plan, error) {
	q := query.Query{Table: data.HouseholdSummary, Where: s.at.Condition(s.at.OfProject)}
	return exporting.OfQuery(s.dataset.Audit, q, "what was imputed per home and meter", "imputation"), nil
}
