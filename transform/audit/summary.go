package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

// Summary is the triage of some homes, and what was imputed in them.
type Summary struct {
	// Method names the one that filled the gaps, or is "unknown".
	Method string
	// Tables are those of [Tabulate], and Homes is the one among them that lists the homes.
	Tables []*export.ResultTable
	Homes  *export.ResultTable
	// Unreadable joins the errors of included homes, which would stop a run. Those homes are in the tables too.
	Unreadable error
}

// Summary assesses a cohort on all cores. Its condition may name any of a home's [Attributes].
//
// The imputation tables sum the included homes. A cohort that names its homes
// by id has no rows of projects, and sums those homes whether or not they are included.
func (a *Audit) Summary(ctx context.Context, cohort Cohort) (*Summary, error) {
	homes, err := a.triageCohort(ctx, cohort)
	if err != nil {
		return nil, err
	}
	method, err := a.methodBehind(homes)
	if err != nil {
		return nil, err
	}

	s := &Summary{Method: method}
	if len(cohort.Households) > 0 {
		s.Tables = tabulate(nil, homes, sum(data.NoProject, homes))
	} else {
		s.Tables = Tabulate(homes)
	}
	s.Homes = s.Tables[homesTableAt]
	hasSeries := a.Index != nil || a.Has(a.filled)
	for _, t := range homes {
		if t.Err != nil && t.Status == data.Included && hasSeries {
			s.Unreadable = errors.Join(s.Unreadable, fmt.Errorf("household %d: %w", t.ID, t.Err))
		}
	}
	return s, nil
}

// MarshalJSON gives a list of objects for each table, and the method under "settings".
func (s *Summary) MarshalJSON() ([]byte, error) {
	document := map[string][]map[string]any{"settings": {{"method": s.Method}}}
	for _, table := range s.Tables {
		document[table.Name] = table.Records()
	}
	return json.Marshal(document)
}

func (a *Audit) triageCohort(ctx context.Context, cohort Cohort) ([]*Triage, error) {
	homes, err := a.Cohort(Cohort{Projects: cohort.Projects, Households: cohort.Households}.Condition())
	if err != nil {
		return nil, err
	}
	// A slip of the keyboard should not have to wait for the work.
	attributes := a.Attributes(false)
	if _, err := expr.ParseCondition(cohort.Where, expr.Scope{Names: attributes.names(), Searches: true}); err != nil {
		return nil, err
	}

	triages := make([]*Triage, len(homes))
	err = parallel.Each(ctx, len(homes), func(i int) error {
		triages[i] = a.Triage(ctx, homes[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	keep, err := attributes.Filter(cohort.Where, triages)
	if err != nil {
		return nil, err
	}
	triages = slices.DeleteFunc(triages, func(t *Triage) bool { return !keep(t) })
	if len(triages) == 0 {
		return nil, errors.New("the dataset has no home that matches")
	}
	return triages, nil
}

// methodBehind refuses outputs of another method than the one that is asked for.
func (a *Audit) methodBehind(homes []*Triage) (string, error) {
	if !slices.ContainsFunc(homes, func(t *Triage) bool { return !t.Preview }) {
		return string(a.Options.Method), nil
	}
	made, err := transform.OriginOf(a.Dataset, a.Status, a.filled)
	if err != nil {
		return "", err
	}
	return cmp.Or(string(made.Method), "unknown"), made.Check(a.Options)
}

// Tabulate returns five tables of some homes: their projects and themselves, worst first, and what was
// imputed in the included ones per meter, by method and by gap length. A table may have no rows.
func Tabulate(homes []*Triage) []*export.ResultTable {
	projects, whole := SumUp(homes)
	return tabulate(projects, homes, whole)
}

// homesTableAt is where tabulate puts the homes.
const homesTableAt = 1

func tabulate(projects, homes []*Triage, whole *Triage) []*export.ResultTable {
	return []*export.ResultTable{
		projectsTable(projects),
		homesTable(homes),
		metersTable(whole),
		methodsTable(&whole.All),
		lengthsTable(&whole.All),
	}
}

func newTable(name, title string, columns ...string) *export.ResultTable {
	table := export.NewResultTable(name, columns...)
	table.Title = title
	return table
}

// newTriageTable has the measures and the reasons after some columns of its own.
func newTriageTable(name, title string, columns ...string) *export.ResultTable {
	for _, m := range measures {
		columns = append(columns, m.name)
	}
	return newTable(name, title, append(columns, "reasons")...)
}

func addTriage(table *export.ResultTable, t *Triage, cells ...any) {
	for _, m := range measures {
		cells = append(cells, numberCell(m.valueOf(t), m.textOf(t)))
	}
	table.Add(append(cells, t.Reasons)...)
}

// numberCell is null in files unless the number is finite.
func numberCell(v float64, text string) export.Cell {
	if !data.IsFinite(v) {
		return export.Cell{Text: text}
	}
	return export.Cell{Value: v, Text: text}
}

func amountCell(v float64) export.Cell { return numberCell(v, data.Amount(v)) }

func projectCell(id int64) any {
	if id == data.NoProject {
		return export.Cell{Text: "-"}
	}
	return id
}

func projectsTable(projects []*Triage) *export.ResultTable {
	table := newTriageTable("projects", "Projects", "project", "homes")
	for _, t := range projects {
		addTriage(table, t, projectCell(t.Project), t.Homes)
	}
	return table
}

func homesTable(homes []*Triage) *export.ResultTable {
	table := newTriageTable("households", "Households, worst first", "household", "project", "status", "source")
	for _, t := range slices.SortedFunc(slices.Values(homes), WorstFirst) {
		source := "outputs"
		if t.Preview {
			source = "preview"
		}
		addTriage(table, t, t.ID, projectCell(t.Project), t.Status.String(), source)
	}
	return table
}

func metersTable(whole *Triage) *export.ResultTable {
	table := newTable("meters", "Imputation per meter",
		"meter", "unit", "rows", "null_before", "imputed_rows", "null_after", "imputed", "total", "added", "removed")
	for _, m := range data.Meters() {
		q := &whole.Meters[m]
		if !q.Present {
			continue
		}
		imputed := numberCell(100*q.Share(), data.Percent(q.Share()))
		table.Add(m.String(), m.Unit(), q.Rows, q.Missing, q.Imputed, q.StillMissing, imputed,
			amountCell(q.Total), amountCell(q.Added), amountCell(q.Removed))
	}
	return table
}

func methodsTable(all *coverage.Meter) *export.ResultTable {
	table := newTable("methods", "By method", "method", "gaps", "rows", "type")
	for _, tally := range all.ByMethod {
		table.Add(methodLabel(tally.Method), tally.Gaps, tally.Rows, int64(tally.Method))
	}
	return table
}

func lengthsTable(all *coverage.Meter) *export.ResultTable {
	table := newTable("gap_lengths", "By gap length", "length", "gaps", "rows")
	for class, tally := range all.ByLength {
		table.Add(coverage.LengthLabel(class), tally.Gaps, tally.Rows)
	}
	return table
}
