package report

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
)

// page is what page.html shows. It passes over the parts that are empty.
type page struct {
	Style           template.CSS
	Title, Subtitle string
	Figures         []keyFigure
	Warnings        []string

	Carpets   []answer
	Faults    *faults
	Questions []question
	// Lacking has the analyses that these homes cannot give, each with the reason.
	Lacking []fact

	Basis                   []fact
	Exclusions, Corrections *pageTable
	Coverage                coverageMap
	// Tables are folded until the reader asks for them, and OpenTables are not.
	Tables, OpenTables []*pageTable
}

// keyFigure is a number at the top of the page.
type keyFigure struct{ Value, Label string }

type fact struct{ Name, Text string }

// CheckPagePath refuses a path that is not that of a web page.
func CheckPagePath(path string) error {
	if !strings.EqualFold(filepath.Ext(path), ".html") {
		return errors.New("a report needs a file that ends in .html")
	}
	return nil
}

// HTML returns one self-contained page about a cohort: its carpets, its faults, the main analyses, and what
// those rest on. The page is fit to be sent to others, so it has no supplier ids, metadata, notes or paths.
func HTML(ctx context.Context, a *audit.Audit, cohort audit.Cohort) ([]byte, error) {
	if err := cohort.Check(a); err != nil {
		return nil, err
	}
	homes, err := triage(ctx, a, cohort.Condition())
	if err != nil {
		return nil, err
	}
	p := page{Title: titleOf(cohort), Warnings: warningsOf(a)}
	p.addSummary(a, homes)
	p.addBasis(a, cohort, homes)
	p.addQuality(homes)
	if err := p.addAnswers(ctx, a, cohort); err != nil {
		return nil, err
	}
	if err := p.addFaults(ctx, a, cohort, homes); err != nil {
		return nil, err
	}
	return p.render()
}

func (p *page) render() ([]byte, error) {
	p.Style = template.CSS(pageStyle)
	layout, err := template.New("page").Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = layout.Execute(&out, p)
	return out.Bytes(), err
}

// inline makes an SVG image the address of itself.
func inline(image []byte) template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(image))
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

func (p *page) addSummary(a *audit.Audit, homes []*audit.Triage) {
	projects, whole := audit.SumUp(homes)
	p.Subtitle = fmt.Sprintf("%s included and %d left out, in %s",
		data.Count(whole.Homes, "home"), len(homes)-whole.Homes, data.Count(len(projects), "project"))
	p.Figures = []keyFigure{{Value: data.Thousands(int64(whole.Homes)), Label: "homes"}}

	included := slices.DeleteFunc(slices.Clone(homes), func(t *audit.Triage) bool { return t.Status != data.Included })
	extent := audit.Extent(included)
	if extent.Len == 0 {
		return
	}
	const layout = "2 January 2006"
	wall := a.WallClock()
	p.Subtitle += ", from " + wall.Time(extent.Start).Format(layout) + " to " + wall.Time(extent.Last()-1).Format(layout)
	days := float64(extent.Last()-extent.Start) / float64(data.Day)
	p.Figures = append(p.Figures,
		keyFigure{Value: data.Thousands(int64(math.Ceil(days))), Label: "days"},
		keyFigure{Value: data.Percent(whole.All.Share()), Label: "values imputed"},
		keyFigure{Value: data.Percent(float64(whole.All.StillMissing) / float64(whole.All.Rows)), Label: "still missing"},
	)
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
