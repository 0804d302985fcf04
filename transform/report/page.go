package report

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
)

//go:embed page.html
var pageSource string

// plotted are the analyses on the page.
var plotted = []string{
	"day-profile", "design-peak", "load-duration", "peaks", "temperature", "signature", "cop", "bill",
}

// page is what page.html shows.
type page struct {
	Title, Summary string
	Warnings       []string
	Coverage       coverageMap
	Tables         []pageTable
	Plots          []pagePlot
}

type pageTable struct {
	Title    string
	Headings []pageCell
	Rows     []pageRow
}

// pageRow has its reasons, which are too long for a column, on a line of their own.
type pageRow struct {
	Cells   []pageCell
	Reasons string
}

type pageCell struct {
	Text    string
	IsWords bool
}

type pagePlot struct {
	*analysis.Result
	Image template.URL
}

// HTML returns one self-contained page about a cohort: its quality, its coverage and the main analyses.
// The page is fit to be sent to others, so it has no supplier ids, metadata, notes or paths.
func HTML(ctx context.Context, a *audit.Audit, cohort audit.Cohort) ([]byte, error) {
	if err := cohort.Check(a); err != nil {
		return nil, err
	}
	where := cohort.Condition()
	homes, err := triage(ctx, a, where)
	if err != nil {
		return nil, err
	}
	p := page{
		Title:    titleOf(cohort),
		Summary:  summaryOf(a, homes),
		Warnings: warningsOf(a),
		Coverage: coverageOf(homes),
	}
	for _, table := range audit.Tabulate(homes) {
		p.Tables = append(p.Tables, pageTableOf(table))
	}
	if err := p.addFindings(ctx, a, cohort, homes); err != nil {
		return nil, err
	}
	for _, name := range plotted {
		if err := p.addPlot(ctx, a, analysis.Request{Name: name, Where: where}); err != nil {
			return nil, err
		}
	}
	return p.html()
}

func (p *page) html() ([]byte, error) {
	layout, err := template.New("page").Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = layout.Execute(&out, p)
	return out.Bytes(), err
}

func titleOf(cohort audit.Cohort) string {
	const title = "ETD data report"
	switch len(cohort.Projects) {
	case 0:
		return title
	case 1:
		return title + ": project " + data.List(cohort.Projects)
	}
	return title + ": projects " + data.List(cohort.Projects)
}

func triage(ctx context.Context, a *audit.Audit, where string) ([]*audit.Triage, error) {
	homes, err := a.Cohort(where)
	if err != nil {
		return nil, err
	}
	if len(homes) == 0 {
		return nil, errors.New("no home matches")
	}
	triages := make([]*audit.Triage, len(homes))
	err = parallel.Each(ctx, len(homes), func(i int) error {
		t := a.Triage(ctx, homes[i])
		if t.Err != nil {
			t.Reasons = []string{"its table cannot be read"} // the error names folders and may quote cells
		}
		triages[i] = t
		return nil
	})
	return triages, err
}

func summaryOf(a *audit.Audit, homes []*audit.Triage) string {
	var methods []string
	for _, t := range homes {
		method := a.Status.Methods[data.Imputed]
		if t.Preview {
			method = a.Options.Method
		}
		if text := method.Describe(); !slices.Contains(methods, text) {
			methods = append(methods, text)
		}
	}
	_, whole := audit.SumUp(homes)
	missing := float64(whole.All.StillMissing) / float64(whole.All.Rows)
	return fmt.Sprintf("%s included and %d left out. %s of their meters' values is imputed, and %s is still missing. "+
		"The coverage and the tables are of %s.",
		data.Count(whole.Homes, "home"), len(homes)-whole.Homes,
		data.Percent(whole.All.Share()), data.Percent(missing), strings.Join(methods, " and "))
}

func warningsOf(a *audit.Audit) []string {
	var warnings []string
	if a.Synthetic {
		warnings = append(warnings, "This data is synthetic.")
	}
	if slices.Contains(a.Status.Stages[:], transform.OutOfDate) {
		warnings = append(warnings,
			"The outputs are out of date: the tables are a preview, and the plots are of the last run.")
	}
	return warnings
}

func pageTableOf(table *export.ResultTable) pageTable {
	shown := pageTable{Title: table.Title, Rows: make([]pageRow, len(table.Rows))}
	for i, column := range table.Columns {
		if column.Name == "note" {
			continue // the user's own words are nobody else's business
		}
		if column.Name == "reasons" || column.Name == "why" {
			for row := range shown.Rows {
				shown.Rows[row].Reasons = table.Text(row, i)
			}
			continue
		}
		isWords := column.Kind == store.Text
		heading := strings.ReplaceAll(column.Name, "_", " ")
		shown.Headings = append(shown.Headings, pageCell{Text: heading, IsWords: isWords})
		for row := range shown.Rows {
			cell := pageCell{Text: table.Text(row, i), IsWords: isWords}
			shown.Rows[row].Cells = append(shown.Rows[row].Cells, cell)
		}
	}
	return shown
}

// addFindings lists the faults that are more than gaps and spikes, and the corrections without their notes.
func (p *page) addFindings(ctx context.Context, a *audit.Audit, cohort audit.Cohort, homes []*audit.Triage) error {
	if a.Index == nil {
		return nil
	}
	list, err := a.FindingsOf(ctx, cohort)
	if err != nil {
		return err
	}
	list.Findings = slices.DeleteFunc(list.Findings, func(f transform.Finding) bool { return f.State == transform.Mended })
	var households []data.Household
	for _, t := range homes {
		households = append(households, t.Household)
	}
	for _, table := range []*export.ResultTable{list.Table(), list.CorrectionsTable(households)} {
		if len(table.Rows) > 0 {
			p.Tables = append(p.Tables, pageTableOf(table))
		}
	}
	return nil
}

// addPlot turns an analysis that these homes cannot give into a warning.
func (p *page) addPlot(ctx context.Context, a *audit.Audit, request analysis.Request) error {
	about, err := request.Resolve()
	if err != nil {
		return err
	}
	result, err := analysis.Run(ctx, a, request, nil)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, analysis.ErrOtherSettings):
		return err
	case errors.Is(err, analysis.ErrNoRates):
		return nil // nobody has asked for bills
	case err != nil:
		// The cause may name folders, which are nobody else's business.
		warning := fmt.Sprintf("%s could not be made; 'etd analyse %s' says what it needs.", about.Title, about.Name)
		p.Warnings = append(p.Warnings, warning)
		return nil //nolint:nilerr // The warning takes the error's place.
	}
	if folder := a.Folders.Weather; folder != "" {
		for i, note := range result.Notes {
			result.Notes[i] = strings.ReplaceAll(note, folder, "(the weather folder)")
		}
	}
	return p.addResult(result)
}

func (p *page) addResult(result *analysis.Result) error {
	image, err := render(result.Figures, nil, newSVG)
	if err != nil {
		return err
	}
	address := "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(image)
	p.Plots = append(p.Plots, pagePlot{Result: result, Image: template.URL(address)})
	return nil
}
