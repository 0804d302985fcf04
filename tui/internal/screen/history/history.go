// Package history is the panel that lists the recorded runs, and compares one with another.
// It also shows what an import brought, and takes that back.
package history

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/transform/runs"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/table"
)

const (
	runsPane = iota
	factsPane

	numPanes = 2
)

// mostRuns keeps the panel quick in an old workspace. 'etd runs --last 0' lists all.
const mostRuns = 200

// Panel is the other face of the Pipeline screen.
type Panel struct {
	workspace  *pipeline.Workspace
	dataset    *opened.Dataset
	loop       *load.Loop
	dialogs    *dialog.Host
	showStages func()
	undoKey    screen.Binding

	focus  int
	tables [numPanes]table.Table
	list   load.Latest[int, runList]
	// marked is the id of the run to compare with. Without one it is the run before.
	marked   string
	allFacts bool
}

type runList struct {
	records []*runs.Record
	table   *export.ResultTable
}

// New returns the panel. ShowStages goes back to the Pipeline screen.
func New(
	ws *pipeline.Workspace, dataset *opened.Dataset, loop *load.Loop, dialogs *dialog.Host, showStages func(),
	undoKey screen.Binding,
) *Panel {
	return &Panel{workspace: ws, dataset: dataset, loop: loop, dialogs: dialogs, showStages: showStages, undoKey: undoKey}
}

// Name implements [screen.Screen].
func (*Panel) Name() string { return "Runs" }

// Bindings implements [screen.Screen].
func (p *Panel) Bindings() []screen.Binding {
	const markHelp = "compare the others with this run, or again with the run before each"
	focused := &p.tables[p.focus]
	return slices.Concat(
		[]screen.Binding{
			{Keys: "c", Hint: "c compare with", Help: markHelp, Do: p.mark},
			screen.Switch("show all facts, and not only what differs or came in", &p.allFacts),
			screen.Option("promote this run's settings to an environment", "", p.askPromote),
			{Keys: "enter", Help: "show the selected fact in full", Do: p.showFact},
			p.undoKey,
			{Keys: "H", Hint: "H stages", Help: "back to the stages", Do: p.showStages},
		},
		screen.PaneKeys(&p.focus, numPanes),
		screen.ColumnKeys(focused),
		screen.RowKeys(focused, p.move),
	)
}

// Request implements [screen.Screen].
func (p *Panel) Request(screen.Size) {
	ws := *p.workspace
	p.list.Need(p.loop, p.dataset.Generation(), func(context.Context) (runList, error) {
		ws, err := ws.Resolve()
		if err != nil {
			return runList{}, err
		}
		history := ws.History()
		records, err := history.List(mostRuns)
		return runList{records: records, table: history.Table(records)}, err
	})
}

func (p *Panel) move(by int) {
	rows := len(p.list.Last().records)
	if p.focus == factsPane {
		rows = cmp.Or(len(p.changes()), len(p.facts()))
	}
	p.tables[p.focus].Move(by, rows)
}

// selected is nil if no run is listed.
func (p *Panel) selected() *runs.Record {
	records := p.list.Last().records
	if row := p.tables[runsPane].Cursor; row < len(records) {
		return records[row]
	}
	return nil
}

func (p *Panel) mark() {
	record := p.selected()
	switch {
	case record == nil:
	case record.ID() == p.marked:
		p.marked = ""
	default:
		p.marked = record.ID()
	}
}

// compared returns the run to compare with, if there is one, and then the selected run.
func (p *Panel) compared() []*runs.Record {
	selected := p.selected()
	if selected == nil {
		return nil
	}
	// Without a mark, that is the one before it of the same kind: an import has little in common with a run.
	candidates := p.list.Last().records[p.tables[runsPane].Cursor+1:]
	isOther := func(record *runs.Record) bool { return record.Command == selected.Command }
	if p.marked != "" {
		candidates = p.list.Last().records
		isOther = func(record *runs.Record) bool { return record.ID() == p.marked && record != selected }
	}
	if at := slices.IndexFunc(candidates, isOther); at >= 0 {
		return []*runs.Record{candidates[at], selected}
	}
	return []*runs.Record{selected}
}

func (p *Panel) facts() []runs.Line {
	compared := p.compared()
	if compared == nil {
		return nil
	}
	facts := runs.Compare(transform.MetricNames(), compared...)
	if p.allFacts || len(compared) == 1 {
		return facts
	}
	return slices.DeleteFunc(facts, func(fact runs.Line) bool { return !fact.Differs() })
}

func (p *Panel) showFact() {
	row := p.tables[factsPane].Cursor
	if changes := p.changes(); p.focus == factsPane && row < len(changes) {
		p.showChange(changes[row])
		return
	}
	facts := p.facts()
	if p.focus != factsPane || row >= len(facts) {
		p.focus = factsPane
		return
	}
	var lines []dialog.Line
	for i, record := range p.compared() {
		lines = append(lines, dialog.Line{Label: record.ID(), Text: cmp.Or(facts[row].Values[i], "-")})
	}
	p.dialogs.Show(facts[row].Name, lines...)
}

func (p *Panel) askPromote() {
	record := p.selected()
	if record == nil {
		return
	}
	const hint = "The environment to pin its method, bins, limits, meters, intervals and review to, in " +
		pipeline.FileName + "."
	p.dialogs.Ask(dialog.Prompt{
		Title: "Promote run " + record.ID(),
		Value: "production",
		Hint:  hint,
		Accept: func(environment string) error {
			if err := pipeline.CheckName(environment); err != nil {
				return err
			}
			p.promote(record, environment)
			return nil
		},
	})
}

func (p *Panel) promote(record *runs.Record, environment string) {
	ws := *p.workspace
	p.loop.Go(func(ctx context.Context) load.Change {
		ws, err := ws.Resolve()
		if err == nil {
			err = ws.File.Promote(record, environment, time.Now())
		}
		var announcement string
		var isAnnounced bool
		if err == nil {
			announcement, isAnnounced = ws.File.Announce(ctx, record, environment)
		}
		return func() {
			p.dataset.Reload()
			if err != nil {
				p.dialogs.ShowError("Nothing was promoted", err)
				return
			}
			if !isAnnounced {
				p.dialogs.Tell(themes.Warning, "pinned run %s, but %s", record.ID(), announcement)
				return
			}
			p.dialogs.Tell(themes.Good, "pinned run %s; 'etd run --env %s' uses its settings", record.ID(), environment)
		}
	})
}
