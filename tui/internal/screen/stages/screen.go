package stages

import (
	"context"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/decision"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/job"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
)

const (
	stagesPane = iota
	logPane

	numPanes = 2
)

// aroundWarning is how much of a plot a warning's moment zooms in on.
const aroundWarning = 6 * time.Hour

// Screen shows the state of each stage, and the log of the last job.
type Screen struct {
	*Runner
	decisions *decision.Log
	loop      *load.Loop
	plot      func(selection.Moment)
	shortcuts []screen.Binding

	focus  int
	tables [numPanes]table.Table
	// logOf and logLines are the job and the length of its log when the screen last looked.
	logOf    *job.Job
	logLines int

	fingerprint load.Latest[*audit.Audit, string]
}

// New returns the screen. Plot shows the moment of a warning.
// The shortcuts are keys that work everywhere, and that this screen offers in its footer.
func New(
	runner *Runner, decisions *decision.Log, loop *load.Loop, plot func(selection.Moment), shortcuts []screen.Binding,
) *Screen {
	return &Screen{Runner: runner, decisions: decisions, loop: loop, plot: plot, shortcuts: shortcuts}
}

// Name implements [screen.Screen].
func (*Screen) Name() string { return "Pipeline" }

// Request implements [screen.Screen].
func (s *Screen) Request(screen.Size) {
	s.followLog()

	// Before a run that is due, a fingerprint would take a read of the new tables, which that run will do too.
	a := s.dataset.Audit
	isDue := a.Status.Tables[data.Imputed] == transform.NotRun || len(a.Status.Reasons) > 0
	if a.Index == nil || isDue || s.jobs.IsRunning() {
		return
	}
	s.fingerprint.Need(s.loop, a, func(context.Context) (string, error) {
		status, err := transform.CheckStatus(a.Options, a.Index)
		return status.Fingerprint, err
	})
}

// followLog keeps the cursor at the end of the log, unless the user has moved it away.
func (s *Screen) followLog() {
	last := s.jobs.Last()
	log := &s.tables[logPane]
	if last != s.logOf || log.Cursor >= s.logLines-1 {
		log.Move(table.Far, len(last.Log))
	}
	s.logOf = last
	s.logLines = len(last.Log)
}

// Bindings implements [screen.Screen].
func (s *Screen) Bindings() []screen.Binding {
	const enterHelp = "run only the selected stage; on a warning, plot its moment"
	focused := &s.tables[s.focus]
	rows := [numPanes]int{stagesPane: transform.NumStages, logPane: len(s.jobs.Last().Log)}
	return slices.Concat(
		[]screen.Binding{
			s.RunKey(),
			{Keys: "R", Hint: "R from here", Help: "run again from the selected stage on", Do: s.runFromCursor},
			{Keys: "enter", Hint: "enter open/run", Help: enterHelp, Do: s.enter},
			s.MethodKey().Hinted("M method"),
		},
		s.watchOptions(),
		s.options(),
		s.shortcuts,
		[]screen.Binding{s.jobs.CancelKey().Hinted("ctrl+x cancel")},
		screen.PaneKeys(&s.focus, numPanes),
		screen.RowKeys(focused, func(by int) { focused.Move(by, rows[s.focus]) }),
	)
}

func (s *Screen) runFromCursor() { s.ask(transform.Stages()[s.tables[stagesPane].Cursor:], true) }

func (s *Screen) enter() {
	row := s.tables[s.focus].Cursor
	log := s.jobs.Last().Log
	switch {
	case s.focus == stagesPane:
		s.ask([]transform.Stage{transform.Stage(row)}, true)
	case row < len(log):
		s.openEntry(log[row])
	}
}

// openEntry plots what a warning is about, and shows any other line in full.
func (s *Screen) openEntry(entry job.Entry) {
	note := entry.Note
	if note == nil || s.dataset.Home(note.Household) == nil {
		s.dialogs.Show("Log", dialog.Line{Text: entry.Text, Role: entry.Role})
		return
	}
	moment := selection.Moment{Home: note.Household, Variable: note.Column, AllTime: note.At == data.NoStamp}
	if !moment.AllTime {
		moment.Start = selection.StepStart(note.At)
		moment.Length = aroundWarning
	}
	s.plot(moment)
	s.dialogs.Tell(entry.Role, "%s", note.Text)
}
