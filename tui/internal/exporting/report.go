package exporting

import (
	"context"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/report"
	"github.com/etd-explorer/etd/tui/internal/dialog"
)

// AskToReport asks for a file, and writes the report of some homes to it.
func (e *Exporter) AskToReport(a *audit.Audit, homes audit.Cohort, whose string) {
	e.dialogs.Ask(dialog.Prompt{
		Title: "Report",
		Value: "report.html",
		Hint: "Writes one page with the faults, the analyses and the quality of " + whose + ". " +
			"It has no supplier ids, metadata or notes, but does show single homes.",
		Accept: func(path string) error { return e.export(planReport(a, homes), path) },
	})
}

func planReport(a *audit.Audit, homes audit.Cohort) Plan {
	plan := Plan{Command: []string{"report"}, CheckPath: report.CheckPagePath}
	plan.Flags.Add("--where", homes.Condition())
	plan.Flags.addZone(a)
	plan.Write = func(ctx context.Context, path string) ([]string, error) {
		page, err := report.HTML(ctx, a, homes)
		if err != nil {
			return nil, err
		}
		return nil, store.ReplaceWith(path, page)
	}
	return plan
}

// addZone is for a command that tells the time.
func (f *Flags) addZone(a *audit.Audit) {
	if !a.Options.Zone.IsZero() {
		f.Add("--zone", a.Options.Zone.String())
	}
}
