// Package inbox is the Faults screen: a list of findings to work through, each with its evidence.
package inbox

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/decision"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// Screen is the inbox.
type Screen struct {
	dataset    *opened.Dataset
	at         *selection.Selection
	decisions  *decision.Log
	loop       *load.Loop
	dialogs    *dialog.Host
	showMoment func(selection.Moment)

	list load.Latest[*audit.Audit, audit.FindingList]
	// listed is the audit that rows was made from.
	listed *audit.Audit
	rows   []*transform.Finding
	table  table.Table
	// settled has the findings that were dealt with, by name. They leave the list at once,
	// while the dataset is looked at again in the background.
	settled map[string]bool
	// wanted is the finding that the cursor goes to as soon as it is listed.
	wanted string

	showsMended, previews, withIDs bool

	evidence load.Latest[string, *audit.Evidence]
	change   load.Latest[string, *audit.Change]
}

// New returns the screen. ShowMoment goes to the plot.
func New(
	dataset *opened.Dataset, at *selection.Selection, decisions *decision.Log,
	loop *load.Loop, dialogs *dialog.Host, showMoment func(selection.Moment),
) *Screen {
	return &Screen{
		dataset:    dataset,
		at:         at,
		decisions:  decisions,
		loop:       loop,
		dialogs:    dialogs,
		showMoment: showMoment,
		settled:    map[string]bool{},
	}
}

// Name implements [screen.Screen].
func (*Screen) Name() string { return "Faults" }

// Bindings implements [screen.Screen].
func (s *Screen) Bindings() []screen.Binding {
	const dismissHelp = "dismiss it: say that the data is true, which undoes a repair"
	return slices.Concat([]screen.Binding{
		{Keys: "b", Hint: "b before/after", Help: "preview corrections, with their effect", Do: s.togglePreview},
		{Keys: "a", Hint: "a accept", Help: "accept the correction", Do: s.withFinding(s.accept)},
		{Keys: "d", Hint: "d dismiss", Help: dismissHelp, Do: s.withFinding(s.trust)},
		{Keys: "U", Hint: "U undo", Help: "undo the last decision", Do: s.decisions.Undo},
		{Keys: "x", Hint: "x edit", Help: "change the correction before accepting it", Do: s.withFinding(s.edit)},
		{Keys: "enter", Hint: "enter plot", Help: "show it on the Series screen", Do: s.withFinding(s.plot)},
		screen.Option("also list what every run mends, such as gaps", screen.OnOff(s.showsMended), s.toggleMended),
		screen.Option("give the list that e writes the supplier's own ids", screen.OnOff(s.withIDs), s.toggleIDs),
	}, screen.RowKeys(&s.table, s.move))
}

// nameOf tells a finding from all others, also after the dataset has been opened again.
func nameOf(f *transform.Finding) string { return fmt.Sprint(f.Homes, f.Kind, f.Meters, f.Period) }

// Request implements [screen.Screen].
func (s *Screen) Request(screen.Size) {
	a := s.dataset.Audit
	s.list.Need(s.loop, a, func(ctx context.Context) (audit.FindingList, error) {
		return a.FindingsOf(ctx, audit.Cohort{})
	})
	if _, isLoaded := s.list.Current(); isLoaded && s.listed != a && !s.dataset.IsOpening() {
		s.listed = a
		clear(s.settled)
		s.refresh()
	}

	f := s.selected()
	if f == nil {
		return
	}
	listed := s.listed
	s.evidence.Need(s.loop, nameOf(f), func(ctx context.Context) (*audit.Evidence, error) {
		return listed.Evidence(ctx, f)
	})
	if s.previews && f.Fix != nil {
		s.change.Need(s.loop, nameOf(f), func(ctx context.Context) (*audit.Change, error) { return listed.ChangeBy(ctx, f) })
	}
}

// refresh lists the open findings before the repairs, and keeps the cursor on its finding.
func (s *Screen) refresh() {
	if f := s.selected(); f != nil && s.wanted == "" {
		s.wanted = nameOf(f)
	}
	all := s.list.Last().Findings
	s.rows = nil
	for _, state := range []transform.FindingState{transform.Open, transform.Repaired, transform.Mended} {
		for i, f := range all {
			if f.State == state && (state != transform.Mended || s.showsMended) && !s.settled[nameOf(&all[i])] {
				s.rows = append(s.rows, &all[i])
			}
		}
	}
	if at := slices.IndexFunc(s.rows, func(f *transform.Finding) bool { return nameOf(f) == s.wanted }); at >= 0 {
		s.table.Cursor = at
	}
	s.wanted = ""
	s.table.Move(0, len(s.rows))
}

// selected is nil if nothing is listed.
func (s *Screen) selected() *transform.Finding {
	if s.table.Cursor < len(s.rows) {
		return s.rows[s.table.Cursor]
	}
	return nil
}

func (s *Screen) withFinding(do func(*transform.Finding)) func() {
	return func() {
		if f := s.selected(); f != nil {
			do(f)
		}
	}
}

func (s *Screen) move(by int) {
	s.table.Move(by, len(s.rows))
	if f := s.selected(); f != nil {
		s.at.SelectHome(f.Homes[0])
	}
}

func (s *Screen) togglePreview() { s.previews = !s.previews }

func (s *Screen) toggleMended() {
	s.showsMended = !s.showsMended
	s.refresh()
}

func (s *Screen) toggleIDs() {
	s.withIDs = !s.withIDs
	if s.withIDs {
		s.dialogs.Tell(themes.Warning, "e now writes the supplier's own ids too")
	} else {
		s.dialogs.Tell(themes.Text, "e now writes no ids of the supplier's")
	}
}

func (s *Screen) accept(f *transform.Finding) {
	switch {
	case f.State == transform.Repaired:
		s.dialogs.Tell(themes.Muted, "every run makes this repair already; d undoes it")
		s.move(1)
	case f.Outdated != nil:
		s.withdraw(f)
	case f.Fix == nil:
		s.dialogs.Tell(themes.Muted, "this has no correction; d dismisses it, and x writes one of your own")
	default:
		s.report(s.settle(f, f.Fixes()))
	}
}

func (s *Screen) trust(f *transform.Finding) {
	var trusts []data.Correction
	for _, id := range f.Homes {
		home, _ := s.listed.Household(id)
		trusts = append(trusts, f.Trust(home))
	}
	s.report(s.settle(f, trusts))
}

func (s *Screen) edit(f *transform.Finding) {
	line := f.Line()
	if line == "" {
		line = data.Correction{Verb: data.LeaveOut, Meters: f.Meters, Period: f.Period}.For(f.Homes...)
	}
	s.decisions.Edit(line, func(corrections []data.Correction) error { return s.settle(f, corrections) })
}

func (s *Screen) report(err error) {
	if err != nil {
		s.dialogs.ShowError("Nothing was corrected", err)
	}
}

// settle records what was decided about a finding, and brings up the next.
func (s *Screen) settle(f *transform.Finding, corrections []data.Correction) error {
	if err := s.decisions.Correct(corrections, s.bringBack(f)); err != nil {
		return err
	}
	s.putAway(f)
	s.dialogs.Tell(themes.Good, "%s; U undoes, r updates the outputs", corrections[0])
	return nil
}

// withdraw takes out the correction that causes a finding.
func (s *Screen) withdraw(f *transform.Finding) {
	if s.decisions.Withdraw(f.Withdrawals(), s.bringBack(f)) {
		s.putAway(f)
	}
}

func (s *Screen) putAway(f *transform.Finding) {
	s.settled[nameOf(f)] = true
	s.refresh()
}

// bringBack returns what undoes putAway.
func (s *Screen) bringBack(f *transform.Finding) func() {
	name := nameOf(f)
	return func() {
		delete(s.settled, name)
		s.wanted = name
		s.refresh()
		s.wanted = name
	}
}

func (s *Screen) plot(f *transform.Finding) {
	s.showMoment(selection.Moment{
		Home:     f.Homes[0],
		Variable: audit.VariableOf(f),
		Start:    selection.StepStart(f.Period.First),
		Length:   time.Duration(f.Period.Last-f.Period.First) + data.BaseStep,
	})
}

// PlanExport implements [exporting.Source].
func (s *Screen) PlanExport() (exporting.Plan, error) {
	list, isLoaded := s.list.Current()
	if !isLoaded {
		return exporting.Plan{}, exporting.ErrNotReady
	}
	withIDs := s.withIDs
	plan := exporting.Plan{Name: "faults", Command: []string{"faults"}}
	plan.What = "the list for the supplier, with every gap. An option (o) adds the supplier's own ids"
	if withIDs {
		plan.What = "the list for the supplier, with every gap and with the supplier's own ids"
	}
	plan.Flags.AddSwitch("--supplier-ids", withIDs)
	plan.Write = func(ctx context.Context, path string) ([]string, error) {
		table, err := list.ForSupplier(ctx, withIDs)
		if err != nil {
			return nil, err
		}
		return nil, table.Write(ctx, path, nil)
	}
	return plan, nil
}
