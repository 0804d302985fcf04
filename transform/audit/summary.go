package audit

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

// TriageWhere assesses some households on all cores, and returns those that pass
// a filter on their attributes. One that cannot be read has that as its reason.
func (a *Audit) TriageWhere(ctx context.Context, households []data.Household, where string) ([]*Triage, error) {
	attributes := a.HouseholdAttributes()
	filter, err := query.ParseFilter(where, attributes.Names())
	if err != nil {
		return nil, err
	}
	triages := make([]*Triage, len(households))
	err = parallel.Each(ctx, len(households), func(i int) error {
		quality, err := a.Quality(ctx, households[i].ID)
		triages[i] = TriageHousehold(households[i], quality, err)
		return nil
	})
	if err != nil {
		return nil, err
	}
	triages = slices.DeleteFunc(triages, func(t *Triage) bool { return !attributes.Match(filter, t) })
	if len(triages) == 0 {
		return nil, errors.New("the dataset has no household that matches")
	}
	return triages, nil
}

// SummaryTable is one of the triage and imputation tables.
type SummaryTable struct {
	Name, Title string
	Rows        [][]SummaryCell
}

// SummaryCell has a value for scripts and a text for people.
type SummaryCell struct {
	Name  string
	Value any
	Text  string
}

// Heading is the cell's name for people.
func (c SummaryCell) Heading() string { return strings.ReplaceAll(c.Name, "_", " ") }

// IsWords reports whether the cell is text and not a number.
func (c SummaryCell) IsWords() bool {
	switch c.Value.(type) {
	case string, []string:
		return true
	}
	return false
}

// Columns returns a table that has rows, for writing to a file.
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
			if cell.IsWords() {
				cells[i] = cell.Text
			}
		}
		builder.Add(cells...)
	}
	return builder.Columns()
}

func wordCell(name, text string) SummaryCell { return SummaryCell{name, text, text} }

func countCell[T int | int64](name string, n T) SummaryCell {
	return SummaryCell{name, n, strconv.FormatInt(int64(n), 10)}
}

func numberCell(name string, v float64, text string) SummaryCell {
	if !data.IsFinite(v) {
		return SummaryCell{name, nil, text}
	}
	return SummaryCell{name, v, text}
}

func amountCell(name string, v float64) SummaryCell { return numberCell(name, v, data.Amount(v)) }

func projectCell(id int64) SummaryCell {
	if id == data.NoProject {
		return SummaryCell{"project", nil, "-"}
	}
	return countCell("project", id)
}

func triageCells(t *Triage, cells ...SummaryCell) []SummaryCell {
	for _, m := range Measures {
		cells = append(cells, numberCell(m.Name, m.Value(t), m.Text(t)))
	}
	return append(cells, SummaryCell{"reasons", append([]string{}, t.Reasons...), strings.Join(t.Reasons, "; ")})
}

// SummaryTables returns the projects, the households, and the imputation of the
// included ones together. With oneHousehold it is about the first alone, included or not.
func (a *Audit) SummaryTables(triages []*Triage, oneHousehold bool) []SummaryTable {
	projects := SummaryTable{Name: "projects", Title: "Projects"}
	households := SummaryTable{Name: "households", Title: "Households, worst first"}
	whole := triages[0]
	if !oneHousehold {
		whole = TriageProject(data.NoProject, triages)
		for _, t := range TriageProjects(triages) {
			projects.Rows = append(projects.Rows, triageCells(t, projectCell(t.Project), countCell("homes", t.Homes)))
		}
	}
	for _, t := range slices.SortedFunc(slices.Values(triages), WorstFirst) {
		source := "outputs"
		if a.Previews(t.ID) {
			source = "preview"
		}
		households.Rows = append(households.Rows,
			triageCells(t, countCell("household", t.ID), projectCell(t.Project), wordCell("status", t.Status.String()), wordCell("source", source)))
	}
	return append([]SummaryTable{projects, households}, imputationTables(whole)...)
}

func imputationTables(whole *Triage) []SummaryTable {
	meters := SummaryTable{Name: "meters", Title: "Imputation per meter"}
	methods := SummaryTable{Name: "methods", Title: "By method"}
	lengths := SummaryTable{Name: "gap_lengths", Title: "By gap length"}
	for _, m := range data.Meters() {
		if q := whole.Meters[m]; q.Present {
			meters.Rows = append(meters.Rows, []SummaryCell{
				wordCell("meter", m.String()), wordCell("unit", m.Unit()), countCell("rows", q.Rows), countCell("null_before", q.Missing),
				countCell("imputed_rows", q.Imputed), countCell("null_after", q.StillMissing), numberCell("imputed", 100*q.Share(), data.Percent(q.Share())),
				amountCell("total", q.Total), amountCell("added", q.Added), amountCell("removed", q.Removed),
			})
		}
	}
	tally := func(name, label string, t coverage.Tally) []SummaryCell {
		return []SummaryCell{wordCell(name, label), countCell("gaps", t.Gaps), countCell("rows", t.Rows)}
	}
	for _, t := range whole.All.ByMethod {
		methods.Rows = append(methods.Rows, append(tally("method", MethodLabel(t.Method), t), countCell("type", int64(t.Method))))
	}
	for class, t := range whole.All.ByLength {
		lengths.Rows = append(lengths.Rows, tally("length", LengthLabel(class), t))
	}
	return []SummaryTable{meters, methods, lengths}
}
