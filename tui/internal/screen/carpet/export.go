package carpet

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/carpet"
	"github.com/etd-explorer/etd/transform/report"
	"github.com/etd-explorer/etd/tui/internal/exporting"
)

// PlanExport implements [exporting.Source]. A file has room for more than the screen, so it gets every day.
func (s *Screen) PlanExport() (exporting.Plan, error) {
	loaded, ok := s.loader.Current()
	view := s.view()
	if !ok || view == nil {
		return exporting.Plan{}, exporting.ErrNotReady
	}
	a := s.dataset.Audit
	request := carpet.Request{
		ID:        loaded.View.ID,
		OfProject: loaded.View.OfProject,
		Table:     loaded.Table,
		Variable:  loaded.Variable.Name,
	}
	name := "home"
	flags := exporting.Flags{"--household", strconv.FormatInt(request.ID, 10)}
	if request.OfProject {
		name = "project"
		flags[0] = "--project"
	}
	flags.Add("--variable", request.Variable)
	flags.AddUnless("--table", string(request.Table), string(data.Calculated))
	days := s.folded.daily.Days
	if end := s.endOf(view, view.Days.Len-1); view.Days.Start > days.Start || end <= days.Last() {
		request.Days = data.Period{First: view.Days.Start, Last: end - 1}
		flags.Add("--from", request.Days.First.Time().Format(time.DateOnly))
		flags.Add("--to", request.Days.Last.Time().Format(time.DateOnly))
	}
	if !a.Options.Zone.IsZero() {
		flags.Add("--zone", a.WallClock().String())
	}
	return exporting.Plan{
		What:      "each day in view as a table, or with .svg or .png as a picture",
		Name:      fmt.Sprintf("carpet-%s-%d", name, request.ID),
		Command:   []string{"carpet"},
		Flags:     flags,
		CheckPath: report.CheckPath,
		Write: func(ctx context.Context, path string) ([]string, error) {
			picture, err := carpet.Read(ctx, a, request)
			if err != nil {
				return nil, err
			}
			return nil, report.WriteCarpet(ctx, path, nil, picture)
		},
	}, nil
}
