package tui

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/plot"
	"github.com/etd-explorer/etd/tui/table"
)

// rowsScreen is a table of the view's rows. Only the columns on screen are read.
type rowsScreen struct {
	table       table.Table
	picked      []string // the columns that the user ticked; none means all
	onlyImputed bool
	cells       loader[cellsKey, loadedCells]
	imputedRows loader[*audit.Provenance, []int32]
}

type cellsKey struct {
	view  *audit.View
	names string
}

type loadedCells struct {
	view    *audit.View
	columns map[string]*store.Column
	methods map[string][]data.Method
}

func (*rowsScreen) name() string { return "Rows" }

func (s *rowsScreen) bindings() []binding {
	focused := func() *table.Table { return &s.table }
	return slices.Concat([]binding{
		{"i", "show only the imputed and missing rows, or all again", "i imputed only", func(*model) { s.onlyImputed = !s.onlyImputed }},
		{"c", "choose the columns", "c pick", s.pickColumns},
		{"y", "why this value?", "y why", onTimeline(seriesTimeline, func(m *model, _ timeline, _ plot.Scale) {
			s.move(m, 0)
			if count, rowOf := s.listed(m); count > 0 {
				m.explain(rowOf(s.table.Cursor))
			}
		})},
	}, columnBindings(focused), gapBindings(), []binding{
		{"t", "go to a date", "t date", askDate(seriesTimeline)},
		{"enter", "plot around this row", "enter plot", func(m *model) {
			s.move(m, 0)
			m.open(&m.series)
		}},
	}, rowBindings(focused, s.move))
}

// listed returns how many rows the table has, and the view's row for each.
func (s *rowsScreen) listed(m *model) (count int, rowOf func(int) int) {
	loaded, provenance := m.shown.get()
	switch rows, ok := s.imputedRows.current(); {
	case loaded != nil && !s.onlyImputed:
		return loaded.Grid.Len, func(i int) int { return i }
	case ok && provenance != nil && s.imputedRows.key == provenance:
		return len(rows), func(i int) int { return int(rows[i]) }
	}
	return 0, nil
}

// followCursor puts the table's cursor on the first listed row from the time cursor on.
func (s *rowsScreen) followCursor(m *model) {
	if count, rowOf := s.listed(m); count > 0 {
		loaded, _ := m.shown.get()
		row := loaded.rowAt(m.window.Cursor)
		s.table.Cursor = min(sort.Search(count, func(i int) bool { return rowOf(i) >= row }), count-1)
	}
}

func (s *rowsScreen) move(m *model, by int) {
	if count, rowOf := s.listed(m); count > 0 {
		s.followCursor(m)
		s.table.Move(by, count)
		t := seriesTimeline(m)
		loaded, _ := m.shown.get()
		m.window.GoTo(loaded.startOf(rowOf(s.table.Cursor)), m.window.Scale(t.extent, t.width))
	}
}

// columnNames has the variable first, then the rest of its meter, then the others.
func (s *rowsScreen) columnNames(loaded *loadedSeries) []string {
	v := loaded.variable
	names := []string{v.Name}
	if m := v.Meter; v.OfMeter() {
		names = append(names, m.IsImputed(), m.ImputeType(), m.OldDiff(), m.Average(), m.Original(), m.String(), m.Diff())
	}
	for _, field := range loaded.view.Fields {
		names = append(names, field.Name)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated || !loaded.view.Has(name) || name != v.Name && s.picked != nil && !slices.Contains(s.picked, name)
	})
}

func (s *rowsScreen) pickColumns(m *model) {
	loaded, _ := m.shown.get()
	if loaded == nil {
		return
	}
	var choices []choice
	for _, name := range (&rowsScreen{}).columnNames(loaded) {
		choices = append(choices, choice{label: name, detail: data.Describe(name).Caption(), ticked: slices.Contains(s.picked, name)})
	}
	m.pick("Columns (none ticked shows all)", choices, "").done = func(_ *model, ticked []string) {
		s.picked = ticked
		s.table.Scroll = 0
	}
}

// fixedColumns are the time and the state, which come before those of the view.
const fixedColumns = 2

// layout returns the table's columns without their cells.
func (s *rowsScreen) layout(loaded *loadedSeries) ([]table.Column, []string) {
	s.table.Frozen = 1
	columns := []table.Column{{Title: data.ReadingDate, Width: 16}, {Title: "State", Width: 12}}
	names := s.columnNames(loaded)
	for _, name := range names {
		v := data.Describe(name)
		column := table.Column{Title: name, Subtitle: data.Describe(name).Caption(), Width: 10, Right: true}
		// The title of the screen has the meter's name, which is most of each of its columns' names.
		if suffix, ok := strings.CutPrefix(name, loaded.variable.Meter.String()); ok && loaded.variable.OfMeter() && v.Meter == loaded.variable.Meter {
			column.Title = "…" + strings.TrimPrefix(suffix, "Diff_")
			column.Subtitle = v.Unit
			if suffix == "" {
				column.Title = "cumulative"
			}
		}
		if v.Role == data.RoleFlag && name == v.Meter.ImputeType() {
			column.Width = 16
			column.Right = false
		}
		column.Width = min(max(column.Width, canvas.Width(column.Title)), 44)
		columns = append(columns, column)
	}
	return columns, names
}

func (s *rowsScreen) request(m *model) {
	m.shown.request(m)
	loaded, provenance := m.shown.get()
	if loaded == nil {
		return
	}
	columns, names := s.layout(loaded)
	inView, _ := s.table.InView(columns, m.width-2)
	var needed []string
	for _, i := range inView {
		if i >= fixedColumns {
			needed = append(needed, names[i-fixedColumns])
		}
	}
	s.cells.need(m, cellsKey{loaded.view, strings.Join(needed, "\x00")}, func(ctx context.Context) (loadedCells, error) {
		return loadCells(ctx, loaded.view, needed)
	})
	if s.onlyImputed && provenance != nil {
		s.imputedRows.need(m, provenance, func(context.Context) (rows []int32, _ error) {
			for row, cell := range provenance.Cells(loaded.steps.Grid) {
				if cell.Rows() > int(cell[audit.Measured]) {
					rows = append(rows, int32(row+loaded.skipped()))
				}
			}
			return rows, nil
		})
	}
}

func loadCells(ctx context.Context, view *audit.View, names []string) (cells loadedCells, err error) {
	cells = loadedCells{view, map[string]*store.Column{}, map[string][]data.Method{}}
	for _, name := range names {
		if v := data.Describe(name); v.Role == data.RoleFlag && name == v.Meter.ImputeType() && !view.OfProject {
			cells.methods[name], err = view.Methods(ctx, v.Meter)
		} else {
			cells.columns[name], err = view.Column(ctx, name)
		}
		if err != nil {
			return loadedCells{}, err
		}
	}
	return cells, nil
}

func (c loadedCells) text(view *audit.View, name string, row int) (string, themes.Role) {
	column := c.columns[name]
	methods := c.methods[name]
	switch {
	case c.view != view || column == nil && row >= len(methods):
		return "…", themes.Muted
	case column == nil && methods[row] == 0, column != nil && column.IsNull(row):
		return "-", themes.Muted
	case column == nil:
		return methods[row].String(), themes.Imputed
	case data.Describe(name).Role == data.RoleFlag && column.Kind == store.Float:
		return fmt.Sprint(column.Floats()[row] != 0), themes.Text
	case column.Kind == store.Float:
		return data.Exact(column.Floats()[row]), themes.Text
	}
	return column.Text(row), themes.Text
}

// stateText names a row's state or, if it rests on several, the share that is not measured.
func stateText(cell audit.Cell) (string, themes.Role) {
	_, role := plot.Glyph(cell)
	for state, name := range []string{"measured", "coarser", "imputed", "outage", "missing"} {
		if int(cell[state]) == cell.Rows() && cell.Rows() > 0 {
			return name, role
		}
	}
	switch rows := float64(cell.Rows()); {
	case rows == 0:
		return "absent", role
	case int(cell[audit.Missing]) > cell.Filled():
		return fmt.Sprintf("%.0f%% missing", max(100*float64(cell[audit.Missing])/rows, 1)), role
	default:
		return fmt.Sprintf("%.0f%% imputed", max(100*float64(cell.Filled())/rows, 1)), role
	}
}

func (s *rowsScreen) draw(m *model, area canvas.Area) {
	inside, loaded, provenance := m.drawShownBox(area)
	if loaded == nil {
		return
	}
	count, rowOf := s.listed(m)
	switch {
	case s.cells.err != nil && !s.cells.pending:
		drawMessage(inside, themes.Error, s.cells.err.Error())
		return
	case rowOf == nil:
		drawMessage(inside, themes.Muted, "looking for imputed rows…")
		return
	case count == 0:
		drawMessage(inside, themes.Good, "No row of this variable is imputed or missing. i shows all rows.")
		return
	}
	columns, names := s.layout(loaded)
	columns[0].Subtitle = "start, " + m.audit.Clock.String()
	if loaded.startOf(0) != loaded.Grid.Start {
		columns[0].Subtitle = "end, " + m.audit.Clock.String()
	}
	columns[0].Text = func(i int) (string, themes.Role) { return loaded.Grid.At(rowOf(i)).String(), themes.Text }
	columns[1].Text = func(i int) (string, themes.Role) {
		if provenance == nil {
			return "…", themes.Muted
		}
		if rowOf(i) < loaded.skipped() {
			return "first row", themes.Muted
		}
		return stateText(provenance.Cells(loaded.view.StepOf(rowOf(i)))[0])
	}
	for i, name := range names {
		columns[fixedColumns+i].Text = func(i int) (string, themes.Role) { return s.cells.value.text(loaded.view, name, rowOf(i)) }
	}
	s.followCursor(m)
	s.table.Draw(inside, columns, count, true)
	position := fmt.Sprintf(" %s of %s ", data.Thousands(int64(s.table.Cursor+1)), data.Count(count, "row"))
	if s.onlyImputed {
		position += "not measured "
	}
	area.Sub(2, area.H-1, area.W/2, 1).Print(themes.Muted, position)
	m.onTableMouse(inside, &s.table, count, func(row int) { s.move(m, row-s.table.Cursor) }, func(m *model) { m.explain(rowOf(s.table.Cursor)) })
}
