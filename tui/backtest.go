package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/table"
)

// The panes of the backtest panel.
const (
	variablesPane = iota
	lengthsPane
	stretchesPane

	numBacktestPanes = 3
)

// backtestPanel is the other face of the Imputation screen. It tests a whole project at once.
type backtestPanel struct {
	focus      int
	tables     [numBacktestPanes]table.Table
	outage     int // an index of backtest.Outages
	ownLengths bool
	seed       uint64
	result     slowLoader[backtestKey, *backtest.Result]
}

type backtestKey struct {
	audit      *audit.Audit
	where      string
	outage     backtest.Outage
	ownLengths bool
	seed       uint64
}

func (*backtestPanel) name() string { return "Backtest" }

func (s *backtestPanel) bindings() []binding {
	focused := func() *table.Table { return &s.tables[s.focus] }
	return slices.Concat([]binding{
		{"enter", "go to the hidden stretches; on one, plot the truth against each method", "enter plot", s.enter},
		{"u", "switch between the household and its project", "u project/house", (*model).toggleScope},
		{"o", "hide whole homes, single meters or the whole project", "o outage", func(*model) { s.outage = (s.outage + 1) % len(backtest.Outages) }},
		{"L", "hide fixed lengths, or those of the project's own gaps", "L lengths", func(*model) { s.ownLengths = !s.ownLengths }},
		{"s", "hide other stretches", "", func(*model) { s.seed++ }},
		{"B", "back to the gaps", "B gaps", func(m *model) { m.open(&m.imputation) }},
	}, paneBindings(&s.focus, numBacktestPanes), []binding{
		{"l right", "show the next measures", "h/l measures", func(*model) { s.scroll(1) }},
		{"h left", "show the previous measures", "", func(*model) { s.scroll(-1) }},
	}, rowBindings(focused, func(m *model, by int) { s.choose(m, s.focus, focused().Cursor+by) }))
}

func (s *backtestPanel) scroll(by int) {
	for i := range s.tables {
		s.tables[i].ScrollColumns(by)
	}
}

func (s *backtestPanel) request(m *model) {
	key := backtestKey{audit: m.audit, outage: backtest.Outages[s.outage], ownLengths: s.ownLengths, seed: s.seed}
	key.where, _ = m.unitCondition(true)
	s.result.need(m, key, func(ctx context.Context, progress func(transform.Progress)) (*backtest.Result, error) {
		return backtest.Run(ctx, key.audit, backtest.Request{Where: key.where, Outage: key.outage, OwnLengths: key.ownLengths, Seed: key.seed, Examples: true}, progress)
	})
}

// backtestView is the part of a result that is about the household or the project in view.
type backtestView struct {
	variables, lengths []backtest.Key
	chosen             int // of the variables
	stretches          []*backtest.Example
}

func (s *backtestPanel) view(m *model) (v backtestView) {
	result, ok := s.result.current()
	if !ok {
		return v
	}
	other := func(household int64) bool { return !m.at.ofProject && household != m.at.household }
	keys := func(length bool, variables ...string) []backtest.Key {
		all := result.Keys(backtest.Grouping{Project: true, Household: !m.at.ofProject, Length: length}, variables...)
		return slices.DeleteFunc(all, func(k backtest.Key) bool { return other(k.Household) })
	}
	v.variables = keys(false)
	if len(v.variables) == 0 {
		return v
	}
	v.chosen = max(slices.IndexFunc(v.variables, func(k backtest.Key) bool { return k.Variable == backtest.VariableFor(m.at.variable) }), 0)
	name := v.variables[v.chosen].Variable
	v.lengths = slices.DeleteFunc(keys(true, name), func(k backtest.Key) bool { return k.Length == backtest.All })
	for i := range result.Examples {
		if e := &result.Examples[i]; e.Variable == name && !other(e.Household) {
			v.stretches = append(v.stretches, e)
		}
	}
	slices.SortStableFunc(v.stretches, func(a, b *backtest.Example) int { return cmp.Compare(b.Length, a.Length) })
	return v
}

func (s *backtestPanel) choose(m *model, pane, row int) {
	v := s.view(m)
	t := &s.tables[pane]
	s.focus = pane
	t.Move(row-t.Cursor, [...]int{len(v.variables), len(v.lengths), len(v.stretches)}[pane])
	if pane == variablesPane && len(v.variables) > 0 {
		m.at.variable = v.variables[t.Cursor].Variable
	}
}

func (s *backtestPanel) enter(m *model) {
	stretches := s.view(m).stretches
	at := s.tables[stretchesPane].Cursor
	if s.focus != stretchesPane || at >= len(stretches) {
		s.focus = stretchesPane
		return
	}
	e := stretches[at]
	m.series.hidden = e
	m.showMoment(e.Household, e.Variable)
	// The view shows a period with as much again on either side, so a third of the stretch makes it fill the view.
	third := time.Duration(e.Grid.Len/3) * e.Grid.Step
	m.window.Focus(e.Grid.Start.Add(third), third, m.plotWidth())
}

func (s *backtestPanel) draw(m *model, area canvas.Area) {
	title := "Backtest · " + m.subjectName(m.at.ofProject)
	v := s.view(m)
	result, ok := s.result.current()
	switch {
	case s.result.pending:
		drawMessage(area.Box(title, true), themes.Muted, fmt.Sprintf("Hiding measured data in %s, and filling it by each method… %d%%", m.subjectName(true), s.result.percent()))
		return
	case !ok:
		drawMessage(area.Box(title, true), themes.Warning, s.result.err.Error())
		return
	case len(v.variables) == 0:
		drawMessage(area.Box(title, true), themes.Muted, "Nothing was hidden in this home: it is left out, or has too little measured data. u shows its project.")
		return
	}
	lengthsHeight := min(len(v.lengths)+3, area.H/3)
	upper, rest := area.SplitAtRow(min(len(v.variables)+4, (area.H-lengthsHeight)*3/5))
	middle, lower := rest.SplitAtRow(lengthsHeight)
	s.tables[variablesPane].Cursor = v.chosen
	variable := data.Describe(v.variables[v.chosen].Variable).Label
	ofKeys := func(keys []backtest.Key) func(int) backtest.Scores {
		return func(row int) backtest.Scores {
			scores, _ := result.Scores(keys[row])
			return scores
		}
	}
	s.drawScores(m, variablesPane, upper, title, len(v.variables), "Variable", ofKeys(v.variables), func(row int) string {
		return data.Describe(v.variables[row].Variable).Label
	})
	s.drawScores(m, lengthsPane, middle, "By gap length · "+variable, len(v.lengths), "Length          Gaps", ofKeys(v.lengths), func(row int) string {
		return fmt.Sprintf("%-11s%9s", result.LengthName(v.lengths[row]), data.Thousands(int64(ofKeys(v.lengths)(row)[0].Gaps)))
	})
	s.drawScores(m, stretchesPane, lower, "Some hidden stretches · "+variable, len(v.stretches), "Length  Start  House",
		func(row int) backtest.Scores { return v.stretches[row].Scores }, func(row int) string {
			e := v.stretches[row]
			length, _, _ := strings.Cut(data.FormatDuration(time.Duration(e.Grid.Len)*e.Grid.Step), " ")
			return fmt.Sprintf("%-6s %6s %6d", length, e.Grid.Start.Time().Format("2 Jan"), e.Household)
		})
	upper.Caption(themes.Muted, result.Basis())
	middle.Caption(themes.Muted, "the best of the three is marked *")
	lower.Caption(themes.Muted, result.Timing())
}

// drawScores has a column per measure, with the three methods side by side.
func (s *backtestPanel) drawScores(m *model, pane int, area canvas.Area, title string, rows int, heading string, scores func(int) backtest.Scores, label func(int) string) {
	const labelWidth, valueWidth = 20, 6
	columns := []table.Column{{Title: heading, Width: labelWidth, Text: func(row int) (string, themes.Role) { return label(row), themes.Text }}}
	for _, measure := range backtest.Measures {
		if measure.Relative || measure.OfProject && (!m.at.ofProject || pane == stretchesPane) {
			continue
		}
		column := table.Column{Title: strings.TrimSpace(measure.Title + " " + measure.Unit), Width: backtest.NumMethods*valueWidth - 1, Right: true, Draw: func(row int, cell canvas.Area) {
			all := scores(row)
			for method := range backtest.Method(backtest.NumMethods) {
				text := measure.Short(all, method)
				role := themes.Text
				if measure.IsBest(all, method) {
					text = "*" + text
					role = themes.Good
				}
				cell.Sub(int(method)*valueWidth, 0, valueWidth-1, 1).PrintRight(role, text)
			}
		}}
		if pane == variablesPane {
			column.Subtitle = "lin  etd  analog"
		}
		columns = append(columns, column)
	}
	t := &s.tables[pane]
	t.Frozen = 1
	t.Move(0, rows)
	t.Draw(area.Box(title, s.focus == pane), columns, rows, s.focus == pane)
	m.onTableMouse(area, t, rows, func(row int) { s.choose(m, pane, row) }, s.enter)
}

func (m *model) planBacktest() (exportPlan, error) {
	result, ok := m.backtest.result.current()
	if !ok {
		return exportPlan{}, errNotReady
	}
	r := result.Request
	by := "project,length"
	if !m.at.ofProject {
		by = "household,length"
	}
	grouping, err := backtest.ParseGrouping(strings.Split(by, ","))
	command := append(m.command("backtest"), "--where", r.Where, "--outage", string(r.Outage), "--seed", strconv.FormatUint(r.Seed, 10), "--by", by)
	if r.OwnLengths {
		command = append(command, "--lengths", "own")
	}
	return exportPlan{"the project's scores by " + strings.ReplaceAll(by, ",", " and "), "backtest", command, export.CheckPath, func(ctx context.Context, path string) ([]string, error) {
		return nil, result.Table(result.Keys(grouping)).Write(ctx, path, nil)
	}}, err
}
