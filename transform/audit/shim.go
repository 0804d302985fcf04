package audit

import (
	"context"
	"errors"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// SHIM: all of this file waits for its last users to switch.

type Origin = origin

const (
	Current = current
	Stored  = lastRun
)

type Tally = coverage.Tally

type Filled struct {
	*impute.Series
	Meter data.Meter
	Grid  data.Grid
	Gaps  []impute.Gap
}

var Measures = []struct{ Name string }{{ScoreAttribute}}

func (a *Audit) Meter(ctx context.Context, id int64, m data.Meter, from Origin) (*Filled, error) {
	f, err := a.meter(ctx, id, m, from)
	if err != nil {
		return nil, err
	}
	return &Filled{f.Series, m, f.grid, f.gaps}, nil
}
func (a *Audit) Coverage(ctx context.Context, id int64, m data.Meter, from Origin) (*Coverage, error) {
	return a.stampedCoverage(ctx, id, m, from)
}
func (a *Audit) IsSynthetic() bool                                       { return a.Synthetic }
func (a *Audit) Projects() []int64                                       { return a.ProjectIDs }
func (a *Audit) Previews(id int64) bool                                  { return a.previewsHome(id) }
func (a *Audit) PreviewsProject(id int64) bool                           { return a.previewsProject(id) }
func (a *Audit) KnownQuality(id int64) *Quality                          { return a.knownQuality(id) }
func (a *Audit) Quality(ctx context.Context, id int64) (*Quality, error) { return a.assess(ctx, id) }
func (a *Audit) Figures(ctx context.Context, homes []data.Household) (Figures, error) {
	return a.figures(ctx, homes)
}
func (a *Audit) HouseholdAttributes() Attributes { return a.Attributes(false) }
func ProjectAttributes() Attributes              { return (*Audit)(nil).Attributes(true) }
func (all Attributes) Names() []string           { return all.names() }
func (all Attributes) Match(filter query.Filter, t *Triage) bool {
	return filter.Matches(func(name string) string { return all.Find(name).Value(t) })
}
func (all Attributes) ParseFilter(text string, triages []*Triage) (query.Filter, error) {
	filter, err := query.ParseFilter(text, all.Names())
	if err != nil {
		return filter, err
	}
	values := func(name string) (texts []string) {
		for _, t := range triages {
			texts = append(texts, all.Find(name).Value(t))
		}
		return texts
	}
	return filter, filter.Check(values, func(name string) bool { return all.Find(name).IsMeasure })
}
func TriageHousehold(h data.Household, quality *Quality, err error) *Triage {
	t := judge(h, quality)
	if err != nil {
		t.Score = unreadableScore
		t.Reasons = []string{err.Error()}
	}
	return t
}
func TriageProject(id int64, homes []*Triage) *Triage { return sum(id, includedAmong(homes)) }
func TriageProjects(homes []*Triage) []*Triage {
	projects, _ := SumUp(homes)
	return projects
}
func (a *Audit) TriageWhere(ctx context.Context, homes []data.Household, where string) ([]*Triage, error) {
	return a.TriageMatching(ctx, homes, where)
}
func (a *Audit) TriageMatching(ctx context.Context, homes []data.Household, where string) ([]*Triage, error) {
	cohort := Cohort{Where: where}
	if len(homes) == 0 {
		return nil, errors.New("the dataset has no home that matches")
	}
	for i := 0; i < len(homes) && len(homes) < len(a.Households); i++ {
		cohort.Households = append(cohort.Households, homes[i].ID)
	}
	return a.triageCohort(ctx, cohort)
}
func (a *Audit) VerifyInvariants(ctx context.Context) (int, []error, error) {
	return a.verifyInvariants(ctx)
}
func (v *View) Methods(ctx context.Context, m data.Meter) ([]data.Method, error) {
	filled, err := v.imputedMeter(ctx, m)
	if err != nil {
		return nil, err
	}
	return filled.Methods, nil
}

type SummaryTable struct {
	Name, Title string
	Rows        [][]SummaryCell
}
type SummaryCell struct {
	Name  string
	Value any
	Text  string
}

func (t SummaryTable) Columns() export.Table {
	var names []string
	for _, cell := range t.Rows[0] {
		names = append(names, cell.Name)
	}
	builder := export.NewBuilder(names...)
	for _, row := range t.Rows {
		cells := make([]any, len(row))
		for i, cell := range row {
			cells[i] = cell.Value
			if cell.Name == "reasons" {
				cells[i] = cell.Text
			}
		}
		builder.Add(cells...)
	}
	return builder.Columns()
}
func (a *Audit) SummaryTables(homes []*Triage, one bool) (old []SummaryTable) {
	tables := Tabulate(homes)
	if one {
		tables = tabulate(nil, homes, sum(data.NoProject, homes))
	}
	for _, t := range tables {
		table := SummaryTable{Name: t.Name, Title: t.Title}
		for row, record := range t.Records() {
			var cells []SummaryCell
			for i, name := range t.Names() {
				cells = append(cells, SummaryCell{name, record[name], t.Text(row, i)})
			}
			table.Rows = append(table.Rows, cells)
		}
		old = append(old, table)
	}
	return old
}

type Series = frame.Series

func Scale(gap impute.Gap) float64 { return gap.Scale() }
