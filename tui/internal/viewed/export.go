package viewed

import (
	"errors"
	"fmt"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

// PlanExport exports some columns of a view: all its rows, or if zoomed in those whose steps are on a scale.
func (l *Loader) PlanExport(view *audit.View, columns []string, scale plot.Scale) (exporting.Plan, error) {
	if view.Preview {
		return exporting.Plan{}, ErrPreview
	}
	q := query.Query{Table: view.Table, Where: l.at.Condition(view.OfProject), Columns: columns}
	if !scale.Whole {
		steps := view.StepOf(0)
		steps.Len = view.Grid.Len
		from, to := data.Period{First: scale.Periods.Start, Last: scale.Periods.End() - 1}.Rows(steps)
		q.Period = data.Period{First: view.Grid.At(from), Last: view.Grid.At(to - 1)}
	}
	return l.PlanQuery(q, "every row of the period in view, as stored"), nil
}

// PlanQuery names an export after the home or the project in view.
func (l *Loader) PlanQuery(q query.Query, what string) exporting.Plan {
	scope := "home"
	if l.at.OfProject {
		scope = "project"
	}
	return exporting.OfQuery(l.dataset.Audit, q, what, fmt.Sprintf("%s-%d", scope, l.at.SubjectID()))
}

// ErrPreview says that what is in view is in no file yet.
var ErrPreview = errors.New("this is a preview; r runs the pipeline, and then it can be exported")
