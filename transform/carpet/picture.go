package carpet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform/audit"
)

// UsualSlot shows a tariff's edge and a short run, and is the step of most meters' data or a multiple of it.
const UsualSlot = 15 * time.Minute

// DefaultSlot is the usual one, or the step if that is longer.
func (s Source) DefaultSlot() time.Duration { return max(UsualSlot, s.Steps.Grid.Step) }

// Request describes the carpet of a home or a project.
type Request struct {
	// ID is a project's if OfProject, and else a home's.
	ID        int64
	OfProject bool
	// Table is by default the one with the filled values at their own step.
	Table data.Table
	// Variable is a column's name or label. The default is import.
	Variable string
	// Days holds moments on the wall clock. Each day that it touches is whole in the carpet.
	Days data.Period
	// Slot is by default [Source.DefaultSlot].
	Slot time.Duration
}

// Picture is a carpet of single days, with the words that go above it.
type Picture struct {
	*Carpet
	// Caption names the homes and the variable. RestsOn has the unit, the slot, the method and the zone.
	Caption, RestsOn string
	// Notes say which homes do not count in a mean, and why.
	Notes []string
}

// CheckSlot refuses a length that a day cannot be cut into.
func CheckSlot(slot time.Duration) error {
	if slot < data.BaseStep || data.Day%slot != 0 || slot%time.Minute != 0 {
		return errors.New("it must be whole minutes, at least 5, that divide a day, such as 15min or 1h")
	}
	return nil
}

// Read folds a variable of the outputs, or of a preview where those are missing or out of date.
func Read(ctx context.Context, a *audit.Audit, request Request) (*Picture, error) {
	view, variable, err := request.open(ctx, a)
	if err != nil {
		return nil, err
	}
	values, err := view.Series(ctx, variable.Name)
	if err != nil {
		return nil, err
	}
	provenance, err := view.Provenance(ctx, variable.Name)
	if err != nil {
		return nil, err
	}
	if len(provenance.Homes) == 0 {
		return nil, fmt.Errorf("%s has no meter for %s", request.subject(), variable.Label)
	}
	steps := view.Steps(values)
	source := Source{Steps: steps, Variable: variable, Wall: a.WallClock()}
	source.Imputed = ImputedShares(provenance, steps.Grid)
	return request.Picture(source, request.subject(), basisOf(a, view, provenance)...)
}

// Picture folds a series by the request's slot and days. Basis is what else there is to know of its origin.
func (r Request) Picture(source Source, subject string, basis ...string) (*Picture, error) {
	slot := cmp.Or(r.Slot, source.DefaultSlot())
	if err := CheckSlot(slot); err != nil {
		return nil, fmt.Errorf("the slot: %w", err)
	}
	c := Fold(source, slot).within(r.Days)
	total := c.Total()
	variable := c.Variable.Name
	if data.IsNull(total.Mean()) {
		return nil, fmt.Errorf("there are no values of %s for %s on these days", variable, subject)
	}
	if c.Variable.Label != "" {
		variable = c.Variable.Label + " (" + variable + ")"
	}
	parts := []string{
		strings.TrimSpace(c.Unit + " mean per " + data.FormatDuration(slot)),
		data.Percent(total.Imputed()) + " imputed",
		data.Percent(total.Missing()) + " missing",
	}
	restsOn := strings.Join(slices.Concat(parts, basis, []string{source.Wall.String()}), " · ")
	return &Picture{Carpet: c, Caption: "Carpet · " + subject + " · " + variable, RestsOn: restsOn}, nil
}

func (r Request) subject() string {
	if r.OfProject {
		return fmt.Sprintf("project %d", r.ID)
	}
	return fmt.Sprintf("home %d", r.ID)
}

func (r Request) open(ctx context.Context, a *audit.Audit) (*audit.View, data.Variable, error) {
	table := cmp.Or(r.Table, r.defaultTable(a))
	if tables := a.Tables(r.OfProject); !slices.Contains(tables, table) {
		err := data.Unknown(string(table), data.Texts(tables))
		return nil, data.Variable{}, fmt.Errorf("the table of %s: %w", r.subject(), err)
	}
	view, err := a.View(ctx, table, r.ID)
	if err != nil {
		return nil, data.Variable{}, err
	}
	var names []string
	for _, field := range view.Fields {
		if field.Kind.Numeric() {
			names = append(names, field.Name)
		}
	}
	name := view.Nearest(data.ImportTotal.String())
	if r.Variable != "" {
		if name, err = data.Resolve(columnFor(r.Variable, view), names); err != nil {
			return nil, data.Variable{}, fmt.Errorf("the variable: %w", err)
		}
	}
	variable := data.Describe(name)
	variable.Name = name
	return view, variable, nil
}

// defaultTable has the derived columns too. For a project that is its shortest interval, or else a preview.
func (r Request) defaultTable(a *audit.Audit) data.Table {
	if !r.OfProject {
		return data.Calculated
	}
	for _, interval := range data.Intervals() {
		table := interval.Projects()
		if !a.Has(table) {
			continue
		}
		if holds, err := a.Holds(table, r.ID); holds || err != nil { // opening it reports the error
			return table
		}
	}
	return data.AggregatedDiff
}

// columnFor takes a meter's label or short name to mean its amounts, and leaves the name of a column as it is.
func columnFor(variable string, view *audit.View) string {
	name := data.NameOfLabel(variable)
	meter, err := data.ParseMeter(name)
	if err != nil || view.Has(data.Canonical(variable)) {
		return name
	}
	if view.Has(meter.CalculatedDiff()) {
		return meter.CalculatedDiff()
	}
	return meter.Diff()
}

func basisOf(a *audit.Audit, view *audit.View, provenance *audit.Provenance) (basis []string) {
	if view.OfProject && provenance.Imputes {
		basis = append(basis, "mean of "+data.Count(len(provenance.Homes), "home"))
	}
	switch {
	case view.Preview:
		basis = append(basis, "preview of "+a.Options.Method.Describe())
	case provenance.Imputes:
		basis = append(basis, a.Status.Methods[view.Table].Describe())
	}
	if !view.Preview && len(a.Status.Caveats(view.Table)) > 0 {
		basis = append(basis, "outputs out of date")
	}
	return basis
}

// within keeps the days that a period on the wall touches.
func (c *Carpet) within(period data.Period) *Carpet {
	period.First = period.First.Floor(data.Day)
	from, to := period.Rows(c.Days)
	return c.Squeeze(data.Grid{Start: c.Days.At(from), Step: data.Day, Len: to - from})
}

// Table has a row for each cell that has any time, which is 'minutes' long.
func (p *Picture) Table() *export.ResultTable {
	table := export.NewResultTable("carpet",
		"day", "time", "mean", "unit", "minutes", "imputed_percent", "missing_percent")
	for column := range p.Days.Len {
		day := p.Days.At(column).Time().Format(time.DateOnly)
		for slot, cell := range p.Column(column) {
			if cell.Length > 0 {
				table.Add(day, p.TimeOf(slot), data.Round12(cell.Mean()), p.Unit, cell.Length.Minutes(),
					data.Round10(100*cell.Imputed()), data.Round10(100*cell.Missing()))
			}
		}
	}
	return table
}

// TimeOf names the time of day at which a slot starts. The slot after the last starts at 24:00.
func (c *Carpet) TimeOf(slot int) string {
	start := time.Duration(slot) * c.Slot
	return fmt.Sprintf("%02d:%02d", start/time.Hour, start%time.Hour/time.Minute)
}
