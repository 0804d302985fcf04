package series

import (
	"errors"
	"fmt"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// exportable returns the series shown, if it is in a file.
func (s *source) exportable() (*viewed.Series, error) {
	loaded, ok := s.loader.Current()
	switch {
	case !ok:
		return nil, exporting.ErrNotReady
	case loaded.View.Preview:
		return nil, viewed.ErrPreview
	}
	return loaded, nil
}

// PlanExport implements [exporting.Source].
func (p *Plot) PlanExport() (exporting.Plan, error) {
	if p.fineSelection().found {
		scale := p.axis.Scale()
		if _, found := p.fineInView(scale); found {
			return p.planFine(scale), nil
		}
	}
	loaded, err := p.exportable()
	if err != nil {
		return exporting.Plan{}, err
	}
	variable := loaded.Variable
	columns := []string{variable.Name}
	if loaded.HasFlag() && variable.Name != variable.Meter.Columns().IsImputed {
		columns = append(columns, variable.Meter.Columns().IsImputed)
	}
	if p.weather.on {
		columns = append(columns, data.Temperature)
	}
	return p.loader.PlanExport(loaded.View, columns, p.axis.Scale())
}

// planFine takes in the row at the start of the view too, which has the reading that the others rise from.
func (p *Plot) planFine(scale plot.Scale) exporting.Plan {
	view := scale.AsOne()
	q := query.Query{
		Table:   query.Fine,
		Where:   p.at.Condition(false),
		Columns: p.fineSelection().Columns(),
		Period:  data.Period{First: view.Start, Last: view.At(1)},
	}
	return p.loader.PlanQuery(q, "the fine data of the period in view, as stored")
}

// PlanExport implements [exporting.Source].
func (r *Rows) PlanExport() (exporting.Plan, error) {
	loaded, err := r.exportable()
	if err != nil {
		return exporting.Plan{}, err
	}
	q := query.Query{Table: loaded.Table, Where: r.at.Condition(r.at.OfProject)}
	if r.picked != nil {
		q.Columns = columnNames(loaded, r.picked)
	}
	if r.onlyImputed {
		if !loaded.HasFlag() {
			return exporting.Plan{}, errors.New("this table does not flag imputed rows; / shows all rows again")
		}
		q.Where += fmt.Sprintf(" && (%s || %s == null)", loaded.Variable.Meter.Columns().IsImputed, loaded.Variable.Name)
	}
	return r.loader.PlanQuery(q, "the rows and columns listed"), nil
}
