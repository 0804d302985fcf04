package publish

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/carpet"
	"github.com/etd-explorer/etd/transform/report"
)

// writeReport draws from the published means alone, a project at a time. A mean of all homes, less those of the
// published projects, would be that of the projects that are too small.
func (p *publication) writeReport() error {
	digest := report.Digest{Title: "ETD data report", Summary: p.summary(), Warnings: p.caveats()}
	for _, project := range p.projects {
		var lacking []string
		if picture, err := p.carpetOf(project); err == nil {
			digest.Carpets = append(digest.Carpets, picture)
		} else {
			lacking = append(lacking, "carpet")
		}
		for _, name := range []string{"day-profile", "load-duration", "temperature", "signature"} {
			result, err := p.analyse(project, name)
			switch {
			case p.ctx.Err() != nil:
				return p.ctx.Err()
			case err != nil:
				lacking = append(lacking, name) // the cause may name folders and homes
			default:
				digest.Results = append(digest.Results, result)
			}
		}
		if len(lacking) > 0 {
			const format = "For project %d, the weather or enough published values are lacking for these analyses: %s."
			digest.Warnings = append(digest.Warnings, fmt.Sprintf(format, project.id, data.List(lacking)))
		}
	}
	digest.Tables = []*export.ResultTable{p.withheldTable()}
	page, err := digest.HTML()
	if err != nil {
		return err
	}
	return p.write("report.html", page)
}

// publishedMeans returns a project's, with the request that they are for.
func (p *publication) publishedMeans(project *project) (analysis.Request, analysis.Means, error) {
	step := project.finest.Step()
	m, err := p.meansOf(project, project.finest)
	if m == nil {
		return analysis.Request{}, nil, cmp.Or(err, errors.New("it has no table"))
	}
	starts := m.Grid
	starts.Start = starts.Start.Add(query.IntervalOffset(step, p.audit.Options.Bins))
	published := func(variable string) (frame.Series, error) {
		c := slices.IndexFunc(p.columns, func(c column) bool { return c.Name == variable })
		if c < 0 {
			return frame.Series{}, fmt.Errorf("%s is not published", variable)
		}
		values, _, err := m.published(c, variable)
		return frame.Series{Values: values, Grid: starts}, err
	}

	return analysis.Request{Where: fmt.Sprintf("%s == %d", data.ProjectID, project.id), Step: step}, published, nil
}

// carpetOf draws the project's published import.
func (p *publication) carpetOf(project *project) (*carpet.Picture, error) {
	request, published, err := p.publishedMeans(project)
	if err != nil {
		return nil, err
	}
	source, result, err := analysis.CarpetSource(p.ctx, p.audit, request, published)
	if err != nil {
		return nil, err
	}
	basis := []string{"mean of " + data.Count(result.Homes, "home"), "withheld values count as missing"}
	return carpet.Request{}.Picture(source, fmt.Sprintf("project %d", project.id), basis...)
}

func (p *publication) analyse(project *project, name string) (*analysis.Result, error) {
	request, published, err := p.publishedMeans(project)
	if err != nil {
		return nil, err
	}
	request.Name = name
	result, err := analysis.RunOnMeans(p.ctx, p.audit, request, published)
	if err != nil {
		return nil, err
	}
	restsOn := strings.Replace(result.RestsOn, "run "+result.Run+" ", "run "+p.runNumber()+" ", 1)
	return &analysis.Result{
		Analysis: name,
		Caption:  fmt.Sprintf("Project %d · %s", project.id, result.Caption),
		RestsOn:  restsOn + " · " + result.From + " to " + result.To,
		Answer:   result.Answer,
		Figures:  result.Figures,
	}, nil
}

// withheldTable tells a null that was withheld from one that was never known.
func (p *publication) withheldTable() *export.ResultTable {
	table := export.NewResultTable("withheld", "project", "homes", "table", "column", "withheld")
	table.Title = "Withheld values"
	for _, project := range p.projects {
		for c, counted := range project.counts {
			if counted.withheld > 0 {
				share := data.Percent(float64(counted.withheld) / float64(counted.values))
				table.Add(project.id, len(project.homes), string(project.finest.Projects()), p.columns[c].Name, share)
			}
		}
	}
	return table
}
