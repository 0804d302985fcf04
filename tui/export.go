package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/report"
)

// exportPlan is how the view goes to a file, here and from the command line.
type exportPlan struct {
	what, name string // for the prompt: the contents, and a file name without extension
	command    []string
	checkPath  func(path string) error
	write      func(ctx context.Context, path string) (notes []string, err error)
}

var errNotReady = errors.New("there is nothing to export yet")

func (m *model) askExport() {
	plan, err := m.planExport()
	if err != nil {
		m.tell(themes.Warning, "%v", err)
		return
	}
	m.popup = &prompt{
		title: "Export", field: newField(plan.name + ".csv"), hint: "Writes " + plan.what + ". The extension sets the format: .csv, .parquet, .jsonl or .xlsx.",
		accept: func(m *model, path string) error {
			if path == export.Stdout {
				return errors.New("name a file")
			}
			if err := plan.checkPath(path); err != nil {
				return err
			}
			if err := m.options.Folders.CheckExport(path, m.options.Review); err != nil {
				return err // while the name can still be changed
			}
			m.unlessTaken(path, func(m *model) { m.runExport(plan, path) })
			return nil
		},
	}
}

// unlessTaken refuses a path that belongs to the workspace, and asks before it lets something write to another that exists.
func (m *model) unlessTaken(path string, write change) {
	config := m.config
	options := m.options
	m.background(func() change {
		if path == "" {
			return write
		}
		file, err := config.pipelineFile()
		if err == nil {
			err = file.CheckOut(options, path)
		}
		if err != nil {
			return func(m *model) { m.showError("Nothing was written", err) }
		}
		if _, err := os.Lstat(path); err != nil {
			return write
		}
		text := path + " exists. Replace it?"
		if err := export.CheckReplace(path, nil); err != nil {
			text += " It is not an unchanged export of etd's, so it may be the only copy."
		}
		return func(m *model) { m.popup = &question{text: text, yes: write} }
	})
}

func (m *model) runExport(plan exportPlan, path string) {
	m.tell(themes.Focus, "writing %s…", path)
	ctx := m.ctx
	m.background(func() change {
		m.exporting.RLock()
		defer m.exporting.RUnlock()
		notes, err := plan.write(ctx, path)
		return func(m *model) {
			m.notice = (notice{})
			if err != nil {
				m.loadFailed(err)
				m.showError("Nothing was written", err)
				return
			}
			lines := []textLine{
				{text: "Wrote " + path + ". This command repeats it:"},
				{},
				{command: append(plan.command, "--out", path), role: themes.Key},
			}
			for _, note := range notes {
				lines = append(lines, textLine{}, textLine{text: note, role: themes.Warning})
			}
			m.popup = &textPopup{title: "Exported", lines: lines}
		}
	})
}

// command starts a command line that opens the same dataset with the same settings.
func (m *model) command(words ...string) []string {
	given := m.config.Options
	folders := m.options.Folders
	root := filepath.Dir(folders.Aggregate)
	if file := m.config.Pipeline; file != nil {
		root = filepath.Dir(file.Path) // the aggregate folder may lie in another workspace, with other settings
	}
	command := slices.Concat([]string{"etd"}, words, []string{root})
	usual := query.Locate(root)
	if file := m.config.Pipeline; file != nil && file.Exists {
		own, _ := file.Options(given.Environment) // the explorer was opened with them
		command = append(command[:len(command)-1], "--pipeline", file.Path)
		usual = own.Folders
	}
	flag := func(name, value, unless string) {
		if value != unless {
			command = append(command, name, value)
		}
	}
	flag("--env", given.Environment, "")
	flag("--mapped", folders.Mapped, usual.Mapped)
	flag("--aggregate", folders.Aggregate, usual.Aggregate)
	// The other settings are in the pipeline file or with the outputs, where the command finds them too.
	if given.Defaults {
		command = append(command, "--defaults")
	}
	flag("--review", given.Review, "")
	for _, meter := range slices.Sorted(maps.Keys(given.Limits)) {
		flag("--limit", fmt.Sprintf("%v=%v", meter, given.Limits[meter]), "")
	}
	if words[0] != "export" { // whose --columns picks what to write
		flag("--columns", strings.Join(data.Texts(given.Meters), ","), "")
	}
	if words[0] == "backtest" {
		return command
	}
	flag("--method", string(given.Method), "")
	flag("--bins", string(given.Bins), "")
	flag("--stations", folders.Stations, usual.Stations)
	if words[0] == "summary" {
		return command
	}
	flag("--weather", folders.Weather, usual.Weather)
	if given.Clock != nil {
		flag("--clock", given.Clock.String(), "")
	}
	return command
}

func periodFlags(p data.Period) (flags []string) {
	if p.First != 0 {
		flags = append(flags, "--from", p.First.String())
	}
	if p.Last != 0 {
		flags = append(flags, "--to", p.Last.String())
	}
	return flags
}

func (m *model) planExport() (exportPlan, error) {
	switch m.screen {
	case &m.series, &m.rows:
		return m.planShown()
	case &m.analyse:
		return m.planAnalysis()
	case &m.backtest:
		return m.planBacktest()
	case &m.imputation:
		q := query.Query{Table: data.HouseholdSummary}
		q.Where, _ = m.unitCondition(m.at.ofProject)
		return m.planQuery(q, "what was imputed per household and meter", "imputation"), nil
	case &m.coverage:
		meter := m.meter()
		q := query.Query{Table: data.Imputed, Columns: []string{meter.IsImputed(), meter.ImputeType()}, Where: fmt.Sprintf("%s == %d && %s", data.ProjectID, m.household().Project, meter.IsImputed())}
		return m.planQuery(q, "the project's imputed rows of this meter", "imputed-rows"), nil
	}
	return m.planHouseholds(), nil
}

// unitCondition picks the household or the project in view, and gives it a name for files.
func (m *model) unitCondition(ofProject bool) (where, name string) {
	if project := m.household().Project; ofProject {
		return fmt.Sprintf("%s == %d", data.ProjectID, project), fmt.Sprintf("project-%d", project)
	}
	return fmt.Sprintf("%s == %d", data.HouseholdID, m.at.household), fmt.Sprintf("house-%d", m.at.household)
}

func (m *model) planQuery(q query.Query, what, name string) exportPlan {
	command := append(m.command("export"), "--table", string(q.Table), "--where", q.Where)
	a := m.audit
	if len(q.Columns) > 0 {
		command = append(command, "--columns", strings.Join(q.Columns, ","))
	}
	return exportPlan{what, name, append(command, periodFlags(q.Period)...), export.CheckPath, func(ctx context.Context, path string) ([]string, error) {
		scan, err := a.Scan(q)
		if err != nil {
			return nil, err
		}
		origin, err := transform.OriginOf(a.Dataset, a.Status, q.Table)
		if err != nil {
			return nil, err
		}
		if err := origin.Check(a.Options); err != nil {
			return nil, err
		}
		_, err = export.Write(ctx, path, nil, scan.Fields, scan)
		return slices.Concat(origin.Notes(), a.Status.Caveats(q.Table), scan.Notes()), err
	}}
}

func (m *model) planShown() (exportPlan, error) {
	loaded, ok := m.shown.series.current()
	switch {
	case !ok:
		return exportPlan{}, errNotReady
	case loaded.view.Preview:
		return exportPlan{}, errors.New("this is a preview; r runs the pipeline, and then it can be exported")
	}
	where, name := m.unitCondition(m.at.ofProject)
	q := query.Query{Table: loaded.table, Where: where, Columns: []string{loaded.variable.Name}}
	v := loaded.variable
	hasFlag := v.OfMeter() && loaded.view.Has(v.Meter.IsImputed())
	if m.screen == &m.rows {
		q.Columns = nil
		if m.rows.picked != nil {
			q.Columns = m.rows.columnNames(loaded)
		}
		if m.rows.onlyImputed && !hasFlag {
			return exportPlan{}, errors.New("this table does not flag imputed rows; i shows all rows again")
		} else if m.rows.onlyImputed {
			q.Where += fmt.Sprintf(" && (%s || %s == null)", v.Meter.IsImputed(), v.Name)
		}
		return m.planQuery(q, "the rows and columns listed", name), nil
	}
	if hasFlag && v.Name != v.Meter.IsImputed() {
		q.Columns = append(q.Columns, v.Meter.IsImputed())
	}
	if m.series.weather.on {
		q.Columns = append(q.Columns, data.Temperature)
	}
	if scale := m.window.Scale(loaded.steps.Grid, m.plotWidth()); !scale.Whole {
		from, to := data.Period{First: scale.Periods.Start, Last: scale.AsOne().At(1) - 1}.Rows(loaded.steps.Grid)
		q.Period = data.Period{First: loaded.Grid.At(loaded.skipped() + from), Last: loaded.Grid.At(loaded.skipped() + to - 1)}
	}
	return m.planQuery(q, "every row of the period in view, as stored", name), nil
}

func (m *model) planHouseholds() exportPlan {
	var conditions, projects []string
	for _, t := range m.browse.projects.rows {
		if m.browse.allProjects || t.Project == m.browse.project {
			projects = append(projects, "project == "+cmp.Or(m.browse.projects.attributes.Find("project").Value(t), "null"))
		}
	}
	if len(projects) < m.browse.projects.total {
		conditions = append(conditions, "("+strings.Join(projects, " || ")+")")
	}
	if filter := m.browse.households.filterText; strings.TrimSpace(filter) != "" {
		conditions = append(conditions, "("+filter+")")
	}
	command := m.command("summary")
	where := strings.Join(conditions, " && ")
	a := m.audit
	if where != "" {
		command = append(command, "--where", where)
	}
	return exportPlan{"the listed households and their measures", "households", command, export.CheckPath, func(ctx context.Context, path string) ([]string, error) {
		triages, err := a.TriageMatching(ctx, a.Households, where)
		if err != nil {
			return nil, err
		}
		return nil, a.SummaryTables(triages, false)[1].Columns().Write(ctx, path, nil)
	}}
}

func (m *model) planAnalysis() (exportPlan, error) {
	result, ok := m.analyse.result.current()
	if !ok {
		return exportPlan{}, errNotReady
	}
	r := m.analyse.result.key.Request
	table := m.analyse.shownTable()
	command := m.command("analyse", r.Name)
	for _, flag := range [][2]string{
		{"--where", r.Where}, {"--variable", r.Variable}, {"--unit", r.Unit}, {"--season", r.Season}, {"--day-type", r.DayType},
		{"--threshold", fmt.Sprint(r.Threshold)}, {"--days", fmt.Sprint(r.Days)}, {"--zone", r.Zone}, {"--part", table.Name},
	} {
		if !slices.Contains([]string{"", "0", analysis.DefaultZone, result.Tables[0].Name}, flag[1]) {
			command = append(command, flag[:]...)
		}
	}
	if r.Zone == analysis.DefaultZone && !m.options.Zone.IsZero() { // the pipeline file may have another
		command = append(command, "--zone", r.Zone)
	}
	if r.Step != 0 {
		command = append(command, "--step", data.FormatDuration(r.Step))
	}
	if r.PerArea {
		command = append(command, "--per-100m2")
	}
	if r.MeasuredOnly {
		command = append(command, "--measured-only")
	}
	return exportPlan{"the table, or with .svg or .png the plot", r.Name, append(command, periodFlags(r.Period)...), report.CheckPath, func(ctx context.Context, path string) ([]string, error) {
		return result.Notes, report.Write(ctx, path, nil, result, table)
	}}, nil
}
