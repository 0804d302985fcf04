package backtest

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
)

const legend = `Step is the sum of |filled - true| as a share of the truth, and Duration the same
after sorting each gap. Peak kept is the gaps' filled peaks over their true ones.
Proj mean, Day peak and Top peak are the errors of the project's mean: in the
hidden steps, in those days' peaks, and in its highest peak.`

// Report is a result's scores as tables, with a line for each [Row] and method.
type Report struct {
	// Table is for files. An id is null where it is pooled.
	Table *export.ResultTable
	// Printed are for people, and Legend explains their headings.
	Printed []*export.ResultTable
	Legend  string

	result *Result
	ranges *export.ResultTable // for JSON
}

// Report makes the tables of a grouping. If that tells nothing apart and the user did not ask for it,
// Table has the lengths too, and Printed has those of the first variable.
func (r *Result) Report(g Grouping) (*Report, error) {
	g.Variables = r.scoredFor(g.Variables)
	rows := r.Rows(g)
	if len(rows) == 0 {
		return nil, fmt.Errorf("nothing could be hidden of %s", strings.Join(g.Variables, ", "))
	}
	report := &Report{Legend: legend + "\n" + rangesLegend, result: r}
	if g.chosen || g.Project || g.Length {
		report.Table = fileTable(rows)
		report.ranges = r.rangesFileTable(rows)
		report.Printed = append(report.Printed, printedTable(g, rows), r.rangesPrintedTable(g, rows))
		return report, nil
	}

	if len(rows) > 1 {
		report.Printed = append(report.Printed, printedTable(g, rows))
	}
	printedRanges := r.rangesPrintedTable(g, rows[:1])
	g.Length = true
	report.Table = fileTable(r.Rows(g))
	report.ranges = r.rangesFileTable(r.Rows(g))
	g.Variables = []string{rows[0].Variable}
	report.Printed = append(report.Printed, printedTable(g, r.Rows(g)), printedRanges)
	return report, nil
}

// MarshalJSON gives the table, with what was hidden and how long each method took.
func (r *Report) MarshalJSON() ([]byte, error) {
	seconds := map[string]float64{}
	for method, took := range r.result.took {
		seconds[MethodNames[method]] = took.Seconds()
	}
	return json.Marshal(map[string]any{
		"outage":    r.result.Request.Outage,
		"seed":      r.result.Request.Seed,
		"rounds":    r.result.Rounds,
		"homes":     r.result.Homes,
		"stretches": r.result.Stretches,
		"seconds":   seconds,
		"scores":    r.Table.Records(),
		"ranges":    r.ranges.Records(),
	})
}

func idCell(id int64) any {
	if id == pooled {
		return nil
	}
	return id
}

func countCell(n int) export.Cell { return export.Cell{Value: n, Text: data.Thousands(int64(n))} }

func fileTable(rows []Row) *export.ResultTable {
	names := []string{"project", "household", "variable", "length", "method", "gaps", "true_total"}
	for _, d := range definitions {
		names = append(names, d.Name)
	}
	table := export.NewResultTable("scores", names...)
	for _, row := range rows {
		for method, name := range MethodNames {
			cells := []any{idCell(row.Project), idCell(row.Household), row.Variable, row.Length, name, row.Gaps, row.True}
			for _, measure := range row.Measures {
				cells = append(cells, measure.Values[method])
			}
			table.Add(cells...)
		}
	}
	return table
}

// printedTable says what a row is of only on its first method's line.
func printedTable(g Grouping, rows []Row) *export.ResultTable {
	isShown := func(m Measure) bool { return !m.OfProject || !g.Household }
	headings, _ := g.labelsOf(Row{})
	table := export.NewResultTable("scores", append(headings, "Gaps", "Method")...)
	for _, d := range definitions {
		if isShown(d.Measure) {
			column := export.Column{Name: d.Name, Heading: d.Title, Format: d.format, Unit: d.Unit}
			table.Columns = append(table.Columns, column)
		}
	}
	for _, row := range rows {
		_, labels := g.labelsOf(row)
		labels = append(labels, countCell(row.Gaps))
		for method, name := range MethodNames {
			cells := make([]any, len(labels))
			if method == 0 {
				copy(cells, labels)
			}
			cells = append(cells, name)
			for _, measure := range row.Measures {
				if isShown(measure) {
					cells = append(cells, measure.Values[method])
				}
			}
			table.Add(cells...)
		}
	}
	return table
}

// labelsOf returns the cells that say what a row is of, and their headings.
func (g Grouping) labelsOf(row Row) (headings []string, cells []any) {
	add := func(heading string, cell any) {
		headings = append(headings, heading)
		cells = append(cells, cell)
	}
	if g.Project {
		add("Project", row.Project)
	}
	if g.Household {
		add("Home", row.Household)
	}
	add("Variable", data.Describe(row.Variable).Label)
	if g.Length {
		add("Length", row.Length)
	}
	return headings, cells
}
