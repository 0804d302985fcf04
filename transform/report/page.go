package report

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

//go:embed page.html
var pageSource string

// plotted are the analyses on the page.
var plotted = []string{"day-profile", "load-duration", "peaks", "temperature", "signature", "cop"}

type page struct {
	Title, Summary string
	Warnings       []string
	Tables         []audit.SummaryTable
	Ticks          []pageTick
	Coverage       []coverageRow
	Plots          []pagePlot
}

type pageTick struct {
	Percent float64
	Label   string
}

type coverageRow struct {
	Household int64
	Included  bool
	Runs      []coverageRun
}

// coverageRun is periods side by side that look the same.
type coverageRun struct {
	Class   string
	Periods int
}

type pagePlot struct {
	*analysis.Result
	Image template.URL
}

// Page returns one self-contained HTML page about the households for which
// request.Where holds, with its zone. It has no supplier ids, metadata or notes.
func Page(ctx context.Context, a *audit.Audit, title string, request analysis.Request) ([]byte, error) {
	if err := analysis.CheckSettings(a); err != nil {
		return nil, err
	}
	households, err := a.Cohort(request.Where)
	if err != nil {
		return nil, err
	}
	if len(households) == 0 {
		return nil, errors.New("no household matches")
	}
	triages, err := a.TriageWhere(ctx, households, "")
	if err != nil {
		return nil, err
	}
	for _, t := range triages {
		if t.Quality == nil {
			t.Reasons = []string{"its table cannot be read"} // the error names folders and may quote cells
		}
	}
	whole := audit.TriageProject(data.NoProject, triages)
	p := page{Title: title, Tables: a.SummaryTables(triages, false), Summary: fmt.Sprintf("%s included and %d left out. %s of their meters' values is imputed, and %s is still missing.",
		data.Count(whole.Homes, "home"), len(triages)-whole.Homes, data.Percent(whole.All.Share()), data.Percent(float64(whole.All.StillMissing)/float64(whole.All.Rows)))}
	p.Summary += " The coverage and the tables are of " + methodsOf(a, households) + "."
	if a.IsSynthetic() {
		p.Warnings = append(p.Warnings, "This data is synthetic.")
	}
	if slices.Contains(a.Status.Stages[:], transform.OutOfDate) {
		p.Warnings = append(p.Warnings, "The outputs are out of date: the tables are a preview, and the plots are of the last run.")
	}
	p.addCoverage(triages)
	for _, request.Name = range plotted {
		result, err := analysis.Run(ctx, a, request, nil)
		if err != nil {
			// The cause may name folders, which are nobody else's business.
			about, _ := analysis.Find(request.Name)
			p.Warnings = append(p.Warnings, fmt.Sprintf("%s could not be made; 'etd analyse %s' says what it needs.", about.Title, about.Name))
			continue
		}
		for i, note := range result.Notes {
			result.Notes[i] = strings.ReplaceAll(note, cmp.Or(a.Folders.Weather, "\x00"), "(the weather folder)")
		}
		image, err := render(result, false, newSVG)
		if err != nil {
			return nil, err
		}
		p.Plots = append(p.Plots, pagePlot{result, template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(image))})
	}
	layout, err := template.New("page").Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = errors.Join(ctx.Err(), layout.Execute(&out, p))
	return out.Bytes(), err
}

// methodsOf names those behind the tables, which are a preview for a home whose outputs are out of date.
func methodsOf(a *audit.Audit, households []data.Household) string {
	var methods []string
	for _, h := range households {
		method := a.Status.Methods[data.Imputed]
		if a.Previews(h.ID) {
			method = a.Options.Method
		}
		if text := analysis.DescribeMethod(method); !slices.Contains(methods, text) {
			methods = append(methods, text)
		}
	}
	return strings.Join(methods, " and ")
}

func (p *page) addCoverage(triages []*audit.Triage) {
	const columns, mostTicks = 96, 12
	extent := audit.Extent(triages)
	if extent.Len == 0 {
		return
	}
	// The rows are stamped at the end of their steps, and the axis tells the time that they hold.
	periods := coverage.Periods(extent, columns)
	periods.Start = extent.At(-1)
	from := float64(periods.Start.Time().Unix())
	to := float64(periods.At(periods.Len).Time().Unix())
	for _, tick := range (&analysis.Figure{Axis: analysis.WallTime}).Ticks(from, to, mostTicks) {
		if percent := 100 * (tick.X - from) / (to - from); percent < 97 {
			p.Ticks = append(p.Ticks, pageTick{percent, tick.Label})
		}
	}
	for _, t := range slices.SortedFunc(slices.Values(triages), audit.WorstFirst) {
		cells := make([]coverage.Cell, periods.Len)
		row := coverageRow{Household: t.ID, Included: t.Status == data.Included}
		for m := 0; m < data.NumMeters && t.Quality != nil; m++ {
			stamps := periods
			stamps.Start = periods.Start.Add(t.Quality.Grid.Step)
			t.Quality.AddStrip(cells, stamps, data.Meter(m))
		}
		for _, cell := range cells {
			state, shade := cell.Look()
			class := fmt.Sprintf("s%d-%d", state, shade)
			if cell.Rows() == 0 {
				class = "none"
			}
			if n := len(row.Runs); n > 0 && row.Runs[n-1].Class == class {
				row.Runs[n-1].Periods++
			} else {
				row.Runs = append(row.Runs, coverageRun{class, 1})
			}
		}
		p.Coverage = append(p.Coverage, row)
	}
}
