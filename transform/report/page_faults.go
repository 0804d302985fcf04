package report

import (
	"context"
	"fmt"
	"html/template"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/carpet"
)

const (
	// mostPictured keeps the page small. The rest of the faults have their words only.
	mostPictured = 4
	// mostUnfolded are the faults that show before the reader asks for more.
	mostUnfolded = 12
)

// faults are the findings that are more than gaps and spikes, most at stake first.
type faults struct {
	First, More []fault
	// IsPartial says that some homes could not be looked at.
	IsPartial bool
}

type fault struct {
	Who, Title, Standing, Period, KWh, Why string
	// Image, if there is one, is a carpet that shows it, of which Caption tells.
	Image   template.URL
	Caption string
}

// addFaults also lists the corrections, without the user's notes.
func (p *page) addFaults(ctx context.Context, a *audit.Audit, cohort audit.Cohort, homes []*audit.Triage) error {
	if a.Index == nil {
		return nil
	}
	list, err := a.FindingsOf(ctx, cohort)
	if err != nil {
		return err
	}
	list.Findings = slices.DeleteFunc(list.Findings, func(f transform.Finding) bool { return f.State == transform.Mended })
	households := make([]data.Household, len(homes))
	for i, t := range homes {
		households[i] = t.Household
	}
	corrections := list.CorrectionsTable(households)
	p.Corrections = pageTableOf(corrections, "note")

	var all []fault
	var open int64
	for i, f := range list.Findings {
		if f.State == transform.Open {
			open++
		}
		shown := faultOf(f, a.WallClock())
		// A copy is listed for its twin too, and may itself be a home that the page is not about.
		isOnPage := slices.ContainsFunc(households, func(h data.Household) bool { return h.ID == f.Homes[0] })
		if i < mostPictured && isOnPage && f.Kind != data.Duplicate {
			shown.addPicture(ctx, a, f)
		}
		all = append(all, shown)
	}
	first := min(len(all), mostUnfolded)
	p.Faults = &faults{First: all[:first], More: all[first:], IsPartial: list.Unread != nil}
	p.Figures = append(p.Figures,
		keyFigure{Value: data.Thousands(open), Label: "open faults"},
		keyFigure{Value: data.Thousands(int64(len(corrections.Rows))), Label: "corrections"},
	)
	return ctx.Err()
}

func faultOf(f transform.Finding, wall data.WallClock) fault {
	const layout = "2 Jan 2006"
	return fault{
		Who:      f.Who(),
		Title:    f.Title(),
		Standing: f.Standing(),
		// A stamp is the end of its step.
		Period: wall.Time(f.Period.First-1).Format(layout) + " to " + wall.Time(f.Period.Last-1).Format(layout),
		KWh:    data.Thousands(int64(math.Round(f.KWh))),
		Why:    f.Why,
	}
}

// addPicture draws the fault's first meter as delivered. A fault that cannot be drawn keeps its words.
func (shown *fault) addPicture(ctx context.Context, a *audit.Audit, f transform.Finding) {
	request := carpet.Request{ID: f.Homes[0], Table: query.Mapped}
	if len(f.Meters) > 0 {
		request.Variable = f.Meters[0].Diff()
	}
	picture, err := carpet.Read(ctx, a, request)
	if err != nil {
		return
	}
	if image, err := renderCarpet(picture.Carpet, nil, newSVG); err == nil {
		shown.Image = inline(image)
		shown.Caption = fmt.Sprintf("Household %d as delivered: %s", request.ID, picture.Variable.Label)
	}
}
