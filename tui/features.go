package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/plot"
	"github.com/etd-explorer/etd/tui/table"
)

// featuresPanel browses the feature table that was built last, one key at a time. It needs no dataset.
type featuresPanel struct {
	asked  string
	report *features.Report
	key    int
	column int
	rows   table.Table
	shown  loader[featureKey, *featureFrame]
}

type featureKey struct {
	*features.Report
	index int
}

// featureFrame is a key's rows, on a grid that is fine enough to plot them.
type featureFrame struct {
	*frame.Frame
	stored []*store.Column
	grid   data.Grid
}

func (*featuresPanel) name() string { return "Features" }

func featuresTimeline(m *model) timeline {
	t := timeline{width: m.width - 2 - plot.Gutter - 1}
	if f, ok := m.features.shown.current(); ok && f != nil {
		t.extent = f.grid
	}
	return t
}

func (s *featuresPanel) bindings() []binding {
	turn := func(by int) func(*model) {
		return func(*model) { s.key = (s.key + by + s.report.Len()) % s.report.Len() }
	}
	return slices.Concat([]binding{
		{"v", "choose a column", "v column", s.chooseColumn},
		{"tab", "next column", "", func(*model) { s.column++ }},
		{"shift+tab", "previous column", "", func(*model) { s.column-- }},
		{"]", "next household, project or other key", "[/] key", turn(1)},
		{"[", "previous household, project or other key", "", turn(-1)},
		{"y", "show the notes, and what the validators found", "y report", func(m *model) {
			m.popup = &textPopup{title: "Feature table", lines: []textLine{{text: strings.Join(s.report.Summary(), "\n")}}}
		}},
		{"F e", "build the table again, or write it to a file", "F build", (*model).askFeatures},
		{"esc", "go back", "", (*model).back},
	}, timeBindings(featuresTimeline), rowBindings(func() *table.Table { return &s.rows }, s.moveRow))
}

func (s *featuresPanel) moveRow(m *model, by int) {
	if f, ok := s.shown.current(); ok && f != nil {
		s.rows.Move(by, len(f.Rows))
		m.window.GoTo(f.Rows[s.rows.Cursor], m.window.Scale(f.grid, featuresTimeline(m).width))
	}
}

func (s *featuresPanel) chooseColumn(m *model) {
	if f, ok := s.shown.current(); ok && f != nil && len(f.Columns) > 0 {
		var choices []choice
		for i, c := range f.Columns {
			choices = append(choices, choice{label: c.Name, detail: c.Kind.String(), do: func(*model) { s.column = i }})
		}
		m.pick("Column", choices, f.Columns[s.column].Name)
	}
}

// openFeatures asks what to build, unless there is a table to go back to.
func (m *model) openFeatures() {
	if m.features.report == nil {
		m.askFeatures()
	} else {
		m.open(&m.features)
	}
}

func (m *model) askFeatures() {
	if m.isBusy() {
		return
	}
	file, err := m.config.pipelineFile()
	if err == nil && len(file.Sources) == 0 {
		err = features.ErrNoSources
	}
	if err != nil {
		m.showError("Cannot build a feature table", err)
		return
	}
	usual := "today_d-7 today"
	if m.audit != nil {
		if q := m.audit.KnownQuality(m.at.household); q != nil {
			usual = q.Grid.Start.Time().Format(time.DateOnly) + " " + q.Grid.Last().Time().Format(time.DateOnly)
		}
	}
	m.popup = &prompt{
		title: "Build the feature table", field: newField(cmp.Or(m.features.asked, usual)),
		hint: "The first and the last date, and to write it also a file such as features.parquet. The sources and transformers are those in the pipeline file.",
		accept: func(m *model, text string) error {
			words := append(strings.Fields(text), "", "", "")
			given := features.Options{Start: words[0], End: words[1], Out: strings.TrimSpace(strings.Join(words[2:], " "))}
			m.features.asked = text
			if given.Out == export.Stdout {
				return errors.New("name a file")
			} else if err := given.Validate(); err != nil {
				return err
			}
			m.unlessTaken(given.Out, func(m *model) { m.startFeatures(given) })
			return nil
		},
	}
}

func (m *model) startFeatures(given features.Options) {
	config := m.config
	if m.isBusy() {
		return
	}
	m.startTask("build", "building the feature table from "+given.Start+" to "+given.End, func(ctx context.Context, t *task) (change, error) {
		file, err := config.pipelineFile()
		if err != nil {
			return nil, err
		}
		dataset, err := file.Resolve(config.Options)
		if err != nil {
			return nil, err
		}
		options, err := file.FeatureOptions(dataset)
		if err != nil {
			return nil, err
		}
		options.Start = given.Start
		options.End = given.End
		options.Out = given.Out
		options.OnProgress = t.advance
		options.File = file.Path
		report, err := features.Run(ctx, options)
		if err != nil {
			return nil, err
		}
		return func(m *model) {
			lines := report.Summary()
			role := map[bool]themes.Role{true: themes.Warning, false: themes.Good}[report.Failed()]
			m.features.report = report
			m.features.key = min(m.features.key, report.Len()-1)
			m.pipeline.log(m, role, lines...)
			m.open(&m.features)
			m.tell(role, "%s%s", map[bool]string{true: "a validator failed (y); "}[report.Failed()], lines[len(lines)-1])
		}, nil
	})
}

func (s *featuresPanel) request(m *model) {
	key := featureKey{s.report, s.key}
	s.shown.need(m, key, func(ctx context.Context) (*featureFrame, error) {
		f, err := key.Frame(ctx, key.index)
		if f == nil || err != nil {
			return nil, err
		}
		const mostSteps = 1 << 21
		first := f.Rows[0]
		length := time.Duration(f.Rows[len(f.Rows)-1] - f.Rows[0])
		// Days of 23 and 25 hours lie on a grid of hours too.
		step := max(min(cmp.Or(data.CommonestSpacing(f.Rows), time.Hour), time.Hour), (length / mostSteps).Round(time.Minute), time.Minute)
		shown := &featureFrame{Frame: f, grid: data.Grid{Start: first.Floor(step), Step: step}}
		shown.grid.Len = shown.grid.Row(first.Add(length)) + 1
		for _, c := range f.Columns {
			shown.stored = append(shown.stored, f.Stored(c))
		}
		return shown, nil
	})
}

func (s *featuresPanel) draw(m *model, area canvas.Area) {
	title := strings.TrimSuffix("Features · "+s.report.Key(s.key).String(), " · ")
	f, ok := s.shown.current()
	switch {
	case s.shown.pending:
		drawMessage(area.Box(title, true), themes.Muted, "loading…")
		return
	case !ok:
		drawMessage(area.Box(title, true), themes.Error, s.shown.err.Error())
		return
	case f == nil || len(f.Columns) == 0:
		drawMessage(area.Box(title, true), themes.Muted, "It has no rows in this period. ] goes to the next.")
		return
	}
	s.column = (s.column%len(f.Columns) + len(f.Columns)) % len(f.Columns)
	upper, lower := area.SplitAtRow(area.H * 3 / 5)
	s.drawPlot(m, upper.Box(title+" › "+f.Columns[s.column].Name, true), f)
	upper.Caption(themes.Muted, fmt.Sprintf("key %d of %d · UTC", s.key+1, s.report.Len()))
	s.drawRows(m, lower, f)
}

func (s *featuresPanel) drawPlot(m *model, area canvas.Area, f *featureFrame) {
	t := featuresTimeline(m)
	c := f.Columns[s.column]
	scale := m.window.Scale(t.extent, t.width)
	if !c.IsNumber() {
		drawMessage(area, themes.Muted, c.Name+" holds "+c.Kind.String()+", which the rows below show.")
		return
	}
	edges := scale.Periods
	edges.Len++
	means := frame.Binning{Edges: edges.Stamps()}.Bin(c.Within(f.Rows[0], f.Rows[len(f.Rows)-1]+1), frame.Mean)[0]
	field, below := area.SplitAtRow(area.H - 1)
	(&plot.Chart{Scale: scale, Values: means, Cursor: m.window.Cursor}).Draw(field)
	m.onTimeMouse(field.From(plot.Gutter), t, scale, nil)
	if at := scale.Periods.Row(m.window.Cursor); at >= 0 && at < len(means) {
		what := map[bool]string{true: "mean "}[scale.Periods.Step > f.grid.Step] + data.Amount(means[at])
		drawReadout(below, plot.Gutter+scale.Column(m.window.Cursor), plot.DescribePeriod(scale.Periods.At(at), scale.Periods.At(at+1)), what)
	}
}

func (s *featuresPanel) drawRows(m *model, area canvas.Area, f *featureFrame) {
	const timeWidth = 16
	columns := []table.Column{{Title: f.Time, Width: timeWidth, Text: func(row int) (string, themes.Role) { return f.Rows[row].String(), themes.Muted }}}
	for i, c := range f.Columns {
		role := map[bool]themes.Role{true: themes.Focus, false: themes.Text}[i == s.column]
		stored := f.stored[i]
		width := max(min(canvas.Width(c.Name), 32), map[bool]int{true: 8, false: timeWidth}[c.IsNumber()])
		columns = append(columns, table.Column{Title: c.Name, Width: width, Right: c.IsNumber(), Text: func(row int) (string, themes.Role) {
			if c.Kind == store.Float {
				return data.Amount(stored.Floats()[row]), role
			} else if c.Kind == store.Time && !stored.IsNull(row) {
				return stored.Stamps()[row].String(), role
			}
			return cmp.Or(stored.Text(row), "-"), role
		}})
	}
	inside := area.Box("", false)
	s.rows.Frozen = 1
	s.rows.Scroll = min(s.rows.Scroll, s.column)
	for shown, _ := s.rows.InView(columns, inside.W); !slices.Contains(shown, s.column+1); shown, _ = s.rows.InView(columns, inside.W) {
		s.rows.Scroll++
	}
	after, _ := slices.BinarySearch(f.Rows, m.window.Cursor+1)
	s.rows.Cursor = max(after-1, 0)
	s.rows.Draw(inside, columns, len(f.Rows), true)
	area.Caption(themes.Muted, fmt.Sprintf("row %s of %s · column %d of %d", data.Thousands(int64(s.rows.Cursor+1)), data.Thousands(int64(len(f.Rows))), s.column+1, len(f.Columns)))
	m.onTableMouse(area, &s.rows, len(f.Rows), func(row int) { s.moveRow(m, row-s.rows.Cursor) }, nil)
}
