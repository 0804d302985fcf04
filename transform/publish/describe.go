package publish

import (
	"bytes"
	_ "embed"
	"strings"
	"text/template"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

//go:embed readme.tmpl
var readmeSource string

func (p *publication) writeReadme() error {
	layout, err := template.New("readme").Parse(readmeSource)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	err = layout.Execute(&text, map[string]any{
		"Summary":       p.summary(),
		"Warnings":      p.warnings(),
		"Intervals":     p.intervals,
		"HasHouseholds": p.HouseholdTables,
		"HasMetadata":   len(p.Columns) > 0,
		"Clock":         p.audit.Clock,
		"Method":        p.audit.Options.Method,
		"Version":       transform.Version(),
		"Fingerprint":   p.status.Fingerprint,
		"MinHomes":      p.MinHomes,
	})
	if err != nil {
		return err
	}
	return p.write("README.md", text.Bytes())
}

func (p *publication) writeDictionary() error {
	const projects = "project_*"
	series := projects
	amount := "The mean over the project's homes that have a value, per interval."
	if p.HouseholdTables {
		series += ", household_*"
		amount = "The amount per interval. A project's is the mean over its homes that have a value."
	}
	table := export.NewResultTable("dictionary", "tables", "column", "label", "unit", "meaning", "formula")
	table.Add(series, data.ProjectID, "project", nil, "A group of homes that were built or renovated together.", nil)
	table.Add(series, data.ReadingDate, "stamp", p.audit.Clock.String(), p.describeStamps(), nil)
	for _, c := range p.columns.inFileOrder() {
		column := p.columns[c]
		table.Add(series, column.Name, column.Label, column.Unit, amount, formulaOf(column.Variable))
	}
	table.Add(projects, data.HouseholdCount, "homes", nil, "How many homes have a row. A mean may be of fewer.", nil)
	if p.HouseholdTables {
		table.Add("household_*", pseudonymColumn, "home", nil, "A random name, which holds in this publication only.", nil)
	}
	for _, name := range p.Columns {
		table.Add(metadataFile, name, nil, nil, "As in the dataset's index.", nil)
	}
	return table.Write(p.ctx, p.path("dictionary.csv"), nil)
}

func (p *publication) describeStamps() string {
	if p.audit.Options.Bins == data.FloorBins {
		return "The start of the interval. For homes with a step of 5 minutes, the interval starts 5 minutes earlier."
	}
	return "The start of the interval."
}

// formulaOf is empty for a meter.
func formulaOf(v data.Variable) (formula string) {
	if v.Role != data.RoleDerived {
		return ""
	}
	for _, term := range derive.Formula(v.Derived) {
		sign := " + "
		if term.Subtract {
			sign = " - "
		}
		formula += sign + term.Name
	}
	return strings.TrimPrefix(formula, " + ")
}
