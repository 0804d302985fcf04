package home

import (
	"cmp"
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// flow is a kind of row. Of its columns, the first that a table has is shown.
type flow struct {
	label   string
	columns []string
	role    themes.Role
}

// The flows, from top to bottom.
const (
	imported = iota
	exported
	solar
	heatPump
	household
	// other is the kind of a row that is none of the flows.
	other
)

var flows = [other]flow{
	imported:  {"import", []string{data.ImportTotal.String()}, themes.Measured},
	exported:  {"export", []string{data.ExportTotal.String()}, themes.Second},
	solar:     {"PV", []string{data.Solar.Diff(), data.Solar.CalculatedDiff()}, themes.Fourth},
	heatPump:  {"heat pump", []string{data.HeatPumpTotal.String()}, themes.Third},
	household: {"household", []string{data.DomesticTotal.String()}, themes.Fifth},
}

// row is one series on the time axis.
type row struct {
	kind     int
	label    string
	role     themes.Role
	variable data.Variable
	steps    frame.Series
	// inView and inBalance save going over a year of steps for each frame.
	inView, inBalance bucketed
}

// bucketed keeps the last division of a series.
type bucketed struct {
	periods data.WallGrid
	buckets []plot.Bucket
}

func (b *bucketed) of(steps frame.Series, periods data.WallGrid) []plot.Bucket {
	if b.buckets == nil || b.periods != periods {
		b.periods = periods
		b.buckets = plot.Scale{Periods: periods}.Buckets(steps)
	}
	return b.buckets
}

// isWeather reports the one row that is no column of the table.
func (r *row) isWeather() bool { return r.variable.Name == data.Temperature }

// unit returns that of the row's means, and what to multiply its values by.
func (r *row) unit() (unit string, factor float64) {
	return viewed.PerHour(r.variable, r.steps.Grid.Step)
}

// overview is the rows of a home or a project.
type overview struct {
	viewed.Key
	view   *audit.View
	extent data.Grid
	rows   []*row
}

// overviewKey has the variable that gets a row beside the flows, if any.
type overviewKey struct {
	viewed.Key
	extra string
}

func isFlow(name string) bool {
	return slices.ContainsFunc(flows[:], func(f flow) bool { return slices.Contains(f.columns, name) })
}

func (k overviewKey) read(ctx context.Context) (*overview, error) {
	view, err := k.Open(ctx)
	if err != nil {
		return nil, err
	}
	o := &overview{Key: k.Key, view: view}
	if err := o.addFlows(ctx); err != nil {
		return nil, err
	}
	if o.find(imported) == nil {
		if err := o.addMeters(ctx); err != nil {
			return nil, err
		}
	}
	if k.extra != "" {
		if err := o.addOther(ctx, k.extra); err != nil {
			return nil, err
		}
	}
	if len(o.rows) > 0 {
		o.extent = o.rows[0].steps.Grid
		o.addWeather()
	}
	return o, nil
}

func (o *overview) addFlows(ctx context.Context) error {
	for kind, f := range flows {
		at := slices.IndexFunc(f.columns, o.view.Has)
		// With nothing to take from import, household use would only repeat it.
		if at < 0 || kind == household && len(o.rows) < 2 {
			continue
		}
		if err := o.add(ctx, f.columns[at], &row{kind: kind, label: f.label, role: f.role}); err != nil {
			return err
		}
	}
	return nil
}

// addMeters is for a home without import, and for a table without the derived columns.
func (o *overview) addMeters(ctx context.Context) error {
	for _, m := range data.Meters() {
		if m == data.HeatPump && o.find(heatPump) != nil {
			continue
		}
		if err := o.addOther(ctx, m.Diff()); err != nil {
			return err
		}
	}
	return nil
}

func (o *overview) addOther(ctx context.Context, name string) error {
	if slices.ContainsFunc(o.rows, func(r *row) bool { return r.variable.Name == name }) {
		return nil
	}
	return o.add(ctx, name, &row{kind: other, label: cmp.Or(data.Describe(name).Label, name), role: themes.Measured})
}

// add gives a row its column's values. It leaves the row out if there are no meters for it.
func (o *overview) add(ctx context.Context, name string, r *row) error {
	isMeasured, err := o.view.Measures(ctx, name)
	if err != nil || !isMeasured {
		return err
	}
	series, err := o.ReadColumn(ctx, o.view, name)
	if err != nil {
		return err
	}
	r.variable = series.Variable
	r.steps = series.Steps
	o.rows = append(o.rows, r)
	return nil
}

// addWeather adds nothing where there is no weather. In Series, w says why.
func (o *overview) addWeather() {
	home, found := o.Audit.Household(o.ID)
	if o.view.OfProject {
		homes := o.Audit.Included(o.ID)
		found = len(homes) > 0
		if found {
			home = homes[0]
		}
	}
	if !found {
		return
	}
	weather, err := o.Audit.WeatherOf(home)
	if err != nil {
		return
	}
	o.rows = append(o.rows, &row{
		kind:     other,
		label:    "outdoors",
		role:     themes.Band,
		variable: data.Describe(data.Temperature),
		steps:    frame.Series{Values: weather.Columns[data.Temperature], Grid: weather.Grid},
	})
}

// columns names the rows that are columns of the table.
func (o *overview) columns() (names []string) {
	for _, r := range o.rows {
		if !r.isWeather() {
			names = append(names, r.variable.Name)
		}
	}
	return names
}

// find returns the row of a flow, or nil.
func (o *overview) find(kind int) *row {
	if at := slices.IndexFunc(o.rows, func(r *row) bool { return r.kind == kind }); at >= 0 {
		return o.rows[at]
	}
	return nil
}

// traces has the provenance of each row but the weather, by its variable's name.
type traces map[string]*audit.Provenance

func (o *overview) trace(ctx context.Context) (traces, error) {
	traced := traces{}
	for _, name := range o.columns() {
		provenance, err := o.view.Provenance(ctx, name)
		if err != nil {
			return nil, err
		}
		traced[name] = provenance
	}
	return traced, nil
}
