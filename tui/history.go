package tui

import (
	"cmp"
	"context"
	"slices"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/transform/runs"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/table"
)

// The panes of the Runs panel.
const (
	runsPane = iota
	factsPane

	numRunsPanes = 2
)

const mostRunsListed = 200

// runsPanel is the other face of the Pipeline screen. It lists the recorded runs, and compares one with another.
type runsPanel struct {
	focus  int
	tables [numRunsPanes]table.Table
	loaded loader[int, runList]
	// marked is the id of the run to compare with. Without one it is the run before.
	marked   string
	allFacts bool
}

type runList struct {
	records []*runs.Record
	columns []pipeline.Column
}

func (*runsPanel) name() string { return "Runs" }

func (s *runsPanel) bindings() []binding {
	focused := func() *table.Table { return &s.tables[s.focus] }
	return slices.Concat([]binding{
		{"c", "compare the others with this run, or again with the run before each", "c compare with", func(*model) {
			if r := s.selected(); r != nil {
				s.marked = map[bool]string{false: r.ID()}[s.marked == r.ID()]
			}
		}},
		{"a", "show all facts, or only those that differ", "a all/differences", func(*model) { s.allFacts = !s.allFacts }},
		{"p", "pin this run's settings to an environment", "p promote", s.askPromote},
		{"enter", "show the selected fact in full", "", s.showFact},
		{"H", "back to the stages", "H stages", func(m *model) { m.open(&m.pipeline) }},
	}, paneBindings(&s.focus, numRunsPanes), columnBindings(focused), rowBindings(focused, func(_ *model, by int) {
		_, facts := s.facts()
		focused().Move(by, [...]int{len(s.loaded.value.records), len(facts)}[s.focus])
	}))
}

func (s *runsPanel) request(m *model) {
	config := m.config
	options := m.options
	s.loaded.need(m, m.generation, func(context.Context) (list runList, err error) {
		file, err := config.pipelineFile()
		if err != nil {
			return list, err
		}
		history := file.History(options)
		list.records, err = history.List(mostRunsListed)
		list.columns = history.Columns(list.records)
		return list, err
	})
}

func (s *runsPanel) selected() *runs.Record {
	if records, at := s.loaded.value.records, s.tables[runsPane].Cursor; at < len(records) {
		return records[at]
	}
	return nil
}

// facts compares the selected run with another, which comes first, if there is one.
func (s *runsPanel) facts() (shown []*runs.Record, lines []runs.Line) {
	records := s.loaded.value.records
	at := s.tables[runsPane].Cursor
	if at >= len(records) {
		return nil, nil
	}
	other := at + 1
	if s.marked != "" {
		other = slices.IndexFunc(records, func(r *runs.Record) bool { return r.ID() == s.marked })
	}
	if other >= 0 && other < len(records) && other != at {
		shown = append(shown, records[other])
	}
	shown = append(shown, records[at])
	return shown, slices.DeleteFunc(runs.Compare(transform.MetricNames(), shown...), func(l runs.Line) bool { return !s.allFacts && len(shown) > 1 && !l.Differs() })
}

func (s *runsPanel) showFact(m *model) {
	shown, facts := s.facts()
	if at := s.tables[factsPane].Cursor; s.focus == factsPane && at < len(facts) {
		p := &textPopup{title: facts[at].Name}
		for i, r := range shown {
			p.lines = append(p.lines, textLine{label: r.ID(), text: cmp.Or(facts[at].Values[i], "-")})
		}
		m.popup = p
	}
	s.focus = factsPane
}

func (s *runsPanel) askPromote(m *model) {
	r := s.selected()
	if r == nil {
		return
	}
	m.popup = &prompt{
		title: "Promote run " + r.ID(), field: newField("production"), hint: "The environment to pin its method, bins, limits, columns, intervals and review to, in " + pipeline.FileName + ".",
		accept: func(m *model, name string) error {
			config := m.config
			now := m.now()
			if err := pipeline.CheckName(name); err != nil {
				return err
			}
			m.background(func() change {
				file, err := config.pipelineFile()
				if err == nil {
					err = file.Promote(r, name, now)
				}
				return func(m *model) {
					m.reload()
					if err != nil {
						m.showError("Nothing was promoted", err)
					} else {
						m.tell(themes.Good, "pinned run %s; 'etd run --env %s' uses its settings", r.ID(), name)
					}
				}
			})
			return nil
		},
	}
}

func (s *runsPanel) draw(m *model, area canvas.Area) {
	list := s.loaded.value
	switch {
	case len(list.records) > 0:
	case s.loaded.err != nil:
		drawMessage(area.Box("Runs", true), themes.Error, s.loaded.err.Error())
		return
	default:
		drawMessage(area.Box("Runs", true), themes.Muted, map[bool]string{true: "Reading…", false: "No run has been recorded. r runs the pipeline."}[s.loaded.pending])
		return
	}
	upper, lower := area.SplitAtRow(min(len(list.records)+3, area.H*2/5))
	var columns []table.Column
	for _, c := range list.columns {
		column := table.Column{Title: c.Title, Width: len(c.Title), Right: c.IsNumber, Text: func(row int) (string, themes.Role) { return c.Cells[row], s.roleOf(list.records[row]) }}
		for _, cell := range c.Cells {
			column.Width = max(column.Width, canvas.Width(cell))
		}
		column.Width++
		columns = append(columns, column)
	}
	s.drawPane(m, runsPane, upper, "Runs", columns, len(list.records))
	if s.loaded.err != nil {
		upper.Caption(themes.Error, s.loaded.err.Error())
	}
	s.drawFacts(m, lower)
}

func (s *runsPanel) roleOf(r *runs.Record) themes.Role {
	if r.ID() == s.marked {
		return themes.Focus
	}
	return cmp.Or(map[runs.Outcome]themes.Role{runs.Rejected: themes.Warning, runs.Failed: themes.Error, runs.Cancelled: themes.Muted}[r.Outcome], themes.Text)
}

func (s *runsPanel) drawFacts(m *model, area canvas.Area) {
	shown, facts := s.facts()
	text := func(title string, width int, role themes.Role, value func(runs.Line) string) table.Column {
		return table.Column{Title: title, Width: width, Text: func(row int) (string, themes.Role) { return value(facts[row]), role }}
	}
	columns := []table.Column{
		text("", 8, themes.Muted, func(l runs.Line) string { return l.Section }),
		text("Fact", min(area.W*5/16, 40), themes.Text, func(l runs.Line) string { return l.Name }),
	}
	const changeWidth = 8
	title := "Run " + shown[0].ID()
	width := (table.Room(columns, area.W-2) - changeWidth - 1) / len(shown)
	for i, r := range shown {
		columns = append(columns, text(r.ID(), min(width, 48), themes.Text, func(l runs.Line) string { return cmp.Or(l.Values[i], "-") }))
	}
	if len(shown) > 1 {
		title = map[bool]string{false: "What differs from ", true: "All facts beside "}[s.allFacts] + "run " + shown[0].ID()
		columns = append(columns, text("Change", changeWidth-1, themes.Focus, func(l runs.Line) string { return l.Change }))
	}
	s.drawPane(m, factsPane, area, title, columns, len(facts))
}

func (s *runsPanel) drawPane(m *model, pane int, area canvas.Area, title string, columns []table.Column, rows int) {
	t := &s.tables[pane]
	t.Frozen = 1
	t.Draw(area.Box(title, s.focus == pane), columns, rows, s.focus == pane)
	m.onTableMouse(area, t, rows, func(row int) {
		s.focus = pane
		t.Cursor = row
	}, s.showFact)
}
