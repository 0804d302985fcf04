package importing

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/source"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/job"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
)

// Weather lets the user choose stations, and downloads their hours as 'etd weather fetch' does.
type Weather struct {
	workspace *pipeline.Workspace
	dataset   *opened.Dataset
	jobs      *job.Runner
	loop      *load.Loop
	dialogs   *dialog.Host
}

// NewWeather returns one that sends nothing until the user has said yes.
func NewWeather(
	ws *pipeline.Workspace, dataset *opened.Dataset, jobs *job.Runner, loop *load.Loop, dialogs *dialog.Host,
) *Weather {
	return &Weather{workspace: ws, dataset: dataset, jobs: jobs, loop: loop, dialogs: dialogs}
}

// weatherPlan is a need with the workspace that has it, and the server that would be asked.
type weatherPlan struct {
	*source.WeatherNeed
	workspace pipeline.Workspace
	audit     *audit.Audit
	host      string
}

// planWeather opens the dataset anew, since the one on screen may not yet have the station that was just chosen.
func planWeather(ws pipeline.Workspace) (plan weatherPlan, err error) {
	if plan.workspace, err = ws.Resolve(); err != nil {
		return plan, err
	}
	if plan.audit, err = audit.Open(plan.workspace.Options); err != nil {
		return plan, err
	}
	if plan.WeatherNeed, err = source.NeedOfWeather(plan.audit.Dataset); err != nil {
		return plan, err
	}
	plan.host, err = source.WeatherHost()
	return plan, err
}

func (w *Weather) withPlan(then func(weatherPlan)) {
	if w.jobs.TellIfBusy() {
		return
	}
	ws := *w.workspace
	resume := w.dialogs.Wait()
	w.loop.Go(func(context.Context) load.Change {
		plan, err := planWeather(ws)
		open := func() { then(plan) }
		if err != nil {
			open = func() { w.dialogs.ShowError("The weather cannot be downloaded", err) }
		}
		return func() { resume(open) }
	})
}

// AskToDownload asks for the stations that are lacking and for the years, and then whether to go ahead.
func (w *Weather) AskToDownload() {
	w.withPlan(func(plan weatherPlan) {
		switch {
		case len(plan.Unplaced) > 0:
			w.pickStation(plan, plan.Unplaced[0])
		case len(plan.Stations) == 0:
			w.dialogs.Tell(themes.Warning, "no home is included, so none needs weather")
		default:
			w.pickYears(plan)
		}
	})
}

// ChooseStation asks for a project's station, and goes on to the download.
func (w *Weather) ChooseStation(project int64) {
	w.withPlan(func(plan weatherPlan) { w.pickStation(plan, project) })
}

func (w *Weather) pickStation(plan weatherPlan, project int64) {
	var choices []dialog.Choice
	for _, station := range plan.Choices {
		choices = append(choices, dialog.Choice{
			Label:    station.Name,
			Detail:   fmt.Sprintf("station %d, at %.1f° N %.1f° E", station.Number, station.Latitude, station.Longitude),
			Keywords: strconv.Itoa(station.Number),
			Do:       func() { w.setStation(plan.workspace, project, station.Name) },
		})
	}
	slices.SortFunc(choices, func(a, b dialog.Choice) int { return strings.Compare(a.Label, b.Label) })
	const central = "De Bilt"
	w.dialogs.Pick(fmt.Sprintf("The weather station nearest to project %d", project), choices, central)
}

func (w *Weather) setStation(ws pipeline.Workspace, project int64, name string) {
	if err := ws.SetStation(project, name); err != nil {
		w.dialogs.ShowError("The station was not saved", err)
		return
	}
	w.dataset.Reload()
	w.dialogs.Tell(themes.Good, "project %d now has station %s", project, name)
	w.AskToDownload()
}

func (w *Weather) pickYears(plan weatherPlan) {
	choice := func(normalYears int, purpose string) dialog.Choice {
		first, last := plan.Years(normalYears)
		label := fmt.Sprintf("%d to %d", first, last)
		if first == last {
			label = strconv.Itoa(last)
		}
		return dialog.Choice{Label: label, Detail: purpose, Do: func() { w.confirm(plan, normalYears, label) }}
	}
	choices := []dialog.Choice{
		choice(0, "the dates of the homes"),
		choice(analysis.NormalYears, "also the normal year of a yearly statement"),
	}
	w.dialogs.Pick("The years of weather to download", choices, "")
}

func (w *Weather) confirm(plan weatherPlan, normalYears int, years string) {
	var names []string
	for _, station := range plan.Stations {
		names = append(names, fmt.Sprintf("%d %s", station.Number, station.Name))
	}
	question := fmt.Sprintf("Ask %s for KNMI's hourly weather of %s at %s? "+
		"It is sent the numbers of the stations and the years, and nothing else about the homes. "+
		"The files go into %s, and years that are there already are skipped.",
		plan.host, years, data.Some(names), plan.audit.Folders.Weather)
	w.dialogs.Confirm(question, func() { w.download(plan, normalYears) })
}

func (w *Weather) download(plan weatherPlan, normalYears int) {
	first, last := plan.Years(normalYears)
	files := len(plan.Stations) * (last - first + 1)
	work := func(ctx context.Context, reporter *job.Reporter) (load.Change, error) {
		var lines []string
		err := source.FetchWeather(ctx, plan.audit.Dataset, "", normalYears, func(line string) {
			lines = append(lines, line)
			reporter.Advance(transform.Progress{Fraction: float64(len(lines)) / float64(files), Activity: "downloading"})
		})
		return func() {
			w.jobs.Log(themes.Good, lines...)
			if err == nil {
				w.dialogs.Tell(themes.Good, "the weather is in %s", plan.audit.Folders.Weather)
			}
		}, err
	}
	w.jobs.Start("download", "asking "+plan.host+" for the weather", work)
}
