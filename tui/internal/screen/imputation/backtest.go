package imputation

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// The panes of the backtest.
const (
	variablesPane = iota
	lengthsPane
	stretchesPane

	numBacktestPanes = 3
)

// Backtest is the panel that scores the methods. It tests the whole project at once, also for one home.
type Backtest struct {
	dataset     *opened.Dataset
	at          *selection.Selection
	loop        *load.Loop
	plotter     Plotter
	showSummary func()

	focus      int
	tables     [numBacktestPanes]table.Table
	outage     int // an index of backtest.Outages
	ownLengths bool
	seed       uint64
	result     load.Slow[backtestKey, *backtest.Result]
	shown      scores
}

type backtestKey struct {
	audit      *audit.Audit
	where      string
	outage     backtest.Outage
	ownLengths bool
	seed       uint64
}

func (k backtestKey) run(ctx context.Context, progress func(transform.Progress)) (*backtest.Result, error) {
	request := backtest.Request{Where: k.where, Outage: k.outage, OwnLengths: k.ownLengths, Seed: k.seed, Examples: true}
	return backtest.Run(ctx, k.audit, request, progress)
}

// Name implements [screen.Screen].
func (*Backtest) Name() string { return "Backtest" }

// Bindings implements [screen.Screen].
func (b *Backtest) Bindings() []screen.Binding {
	const enterHelp = "go to the hidden stretches; on one, plot the truth against each method"
	focused := &b.tables[b.focus]
	outage := fmt.Sprint(backtest.Outages[b.outage])
	return slices.Concat(
		[]screen.Binding{
			{Keys: "enter", Hint: "enter plot", Help: enterHelp, Do: b.enter},
			b.at.ScopeKey().Hinted("u project/home"),
			screen.Option("hide whole homes, single meters or the whole project", outage, b.nextOutage),
			screen.Switch("hide the lengths of the project's own gaps", &b.ownLengths),
			screen.Option("hide other stretches", fmt.Sprint("seed ", b.seed), func() { b.seed++ }),
			{Keys: "B", Hint: "B gaps", Help: "back to the gaps", Do: b.showSummary},
		},
		screen.PaneKeys(&b.focus, numBacktestPanes),
		[]screen.Binding{
			{Keys: "l right", Hint: "h/l measures", Help: "show the next measures", Do: func() { b.scroll(1) }},
			{Keys: "h left", Help: "show the previous measures", Do: func() { b.scroll(-1) }},
		},
		screen.RowKeys(focused, func(by int) { b.choose(b.focus, focused.Cursor+by) }),
	)
}

// Request implements [screen.Screen].
func (b *Backtest) Request(screen.Size) {
	key := backtestKey{
		audit:      b.dataset.Audit,
		where:      b.at.Condition(true),
		outage:     backtest.Outages[b.outage],
		ownLengths: b.ownLengths,
		seed:       b.seed,
	}
	b.result.Need(b.loop, key, key.run)
}

func (b *Backtest) nextOutage() { b.outage = (b.outage + 1) % len(backtest.Outages) }

func (b *Backtest) scroll(by int) {
	for i := range b.tables {
		b.tables[i].ScrollColumns(by)
	}
}

// scores are the part of a result that is about the home or the project in view.
type scores struct {
	of        scoresKey
	variables []backtest.Row
	chosen    int // of the variables; the lengths and the stretches are its
	lengths   []backtest.Row
	stretches []*backtest.Example
}

type scoresKey struct {
	result    *backtest.Result
	ofProject bool
	home      int64
	variable  string
}

// inView works the scores out again only when the result or the selection has changed, and not for every frame.
func (b *Backtest) inView() scores {
	result, ok := b.result.Current()
	if !ok {
		return scores{}
	}
	key := scoresKey{result: result, ofProject: b.at.OfProject, home: b.at.HomeID(), variable: b.at.Variable}
	if b.shown.of != key {
		b.shown = key.scores()
	}
	return b.shown
}

func (k scoresKey) scores() scores {
	isOfOther := func(row backtest.Row) bool { return !k.ofProject && row.Household != k.home }
	grouping := backtest.Grouping{Project: true, Household: !k.ofProject}
	s := scores{of: k, variables: slices.DeleteFunc(k.result.Rows(grouping), isOfOther)}
	if len(s.variables) == 0 {
		return s
	}
	wanted := backtest.VariableFor(k.variable)
	s.chosen = max(slices.IndexFunc(s.variables, func(row backtest.Row) bool { return row.Variable == wanted }), 0)
	variable := s.variables[s.chosen].Variable

	grouping.Length = true
	grouping.Variables = []string{variable}
	for _, row := range k.result.Rows(grouping) {
		if row.Length != backtest.AllLengths && !isOfOther(row) {
			s.lengths = append(s.lengths, row)
		}
	}
	for i, stretch := range k.result.Examples {
		if stretch.Variable == variable && !isOfOther(stretch.Row) {
			s.stretches = append(s.stretches, &k.result.Examples[i])
		}
	}
	return s
}

func (b *Backtest) choose(pane, row int) {
	v := b.inView()
	rows := [numBacktestPanes]int{len(v.variables), len(v.lengths), len(v.stretches)}
	row = table.Clamp(row, rows[pane])
	b.focus = pane
	b.tables[pane].Cursor = row
	if pane == variablesPane && len(v.variables) > 0 {
		b.at.Variable = v.variables[row].Variable
	}
}

func (b *Backtest) enter() {
	stretches := b.inView().stretches
	row := b.tables[stretchesPane].Cursor
	if b.focus != stretchesPane || row >= len(stretches) {
		b.focus = stretchesPane
		return
	}
	b.plotter.ShowStretch(stretches[row])
}

// PlanExport implements [exporting.Source].
func (b *Backtest) PlanExport() (exporting.Plan, error) {
	result, ok := b.result.Current()
	if !ok {
		return exporting.Plan{}, exporting.ErrNotReady
	}
	by := []string{"household", "length"}
	what := "the project's scores by home and length"
	if b.at.OfProject {
		by[0] = "project"
		what = "the project's scores by length"
	}
	grouping, err := backtest.GroupBy(by, nil)
	if err != nil {
		return exporting.Plan{}, err
	}

	request := result.Request
	plan := exporting.Plan{What: what, Name: "backtest", Command: []string{"backtest"}}
	plan.Flags.Add("--where", request.Where)
	plan.Flags.Add("--outage", string(request.Outage))
	plan.Flags.Add("--seed", strconv.FormatUint(request.Seed, 10))
	plan.Flags.Add("--by", strings.Join(by, ","))
	if request.OwnLengths {
		plan.Flags.Add("--lengths", "own")
	}
	plan.Write = func(ctx context.Context, path string) ([]string, error) {
		report, err := result.Report(grouping)
		if err != nil {
			return nil, err
		}
		return nil, report.Table.Write(ctx, path, nil)
	}
	return plan, nil
}
