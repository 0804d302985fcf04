package series

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/table"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// fixedColumns are the local time, the stored stamp and the state, which come before those of the table.
const fixedColumns = 3

const (
	stampWidth  = len("2006-01-02 15:04")
	stateWidth  = len("100% imputed")
	methodWidth = len("average at start")
	valueWidth  = 10
	// widestTitle leaves room for a second column on a small screen.
	widestTitle = 44
)

// stateNames are in the order of [audit.State].
var stateNames = []string{"measured", "coarser", "imputed", "outage", "missing"}

func isImputeType(name string) bool {
	v := data.Describe(name)
	return v.Role == data.RoleFlag && name == v.Meter.Columns().ImputeType
}

// layOut returns the table's columns without their cells.
func layOut(loaded *viewed.Series, names []string) []table.Column {
	shown := loaded.Variable
	columns := []table.Column{
		{Title: "Time", Width: stampWidth},
		{Title: data.ReadingDate, Width: stampWidth},
		{Title: "State", Width: stateWidth},
	}
	for _, name := range names {
		v := data.Describe(name)
		column := table.Column{Title: name, Subtitle: v.Caption(), Width: valueWidth, Right: true}
		// The title of the screen has the meter's name, which is most of each of its columns' names.
		suffix, hasPrefix := strings.CutPrefix(name, shown.Meter.String())
		if hasPrefix && shown.OfMeter() && v.Meter == shown.Meter {
			column.Title = "…" + strings.TrimPrefix(suffix, "Diff_")
			column.Subtitle = v.Unit
			if suffix == "" {
				column.Title = "cumulative"
			}
		}
		if name == shown.Name && !shown.OfMeter() {
			column.Title = "value" // the title of the screen has its name
			column.Width = max(valueWidth, canvas.Width(column.Subtitle))
		}
		if isImputeType(name) {
			column.Width = methodWidth
			column.Right = false
		}
		column.Width = min(max(column.Width, canvas.Width(column.Title)), widestTitle)
		columns = append(columns, column)
	}
	return columns
}

// Draw implements [screen.Screen].
func (r *Rows) Draw(area canvas.Area) {
	inside := r.loader.DrawBox(area)
	if r.shown() == nil {
		return
	}
	count, rowOf := r.listed()
	switch {
	case r.cells.Err() != nil:
		inside.Message(themes.Error, r.cells.Err().Error())
		return
	case rowOf == nil:
		inside.Message(themes.Muted, "looking for imputed rows…")
		return
	case count == 0:
		inside.Message(themes.Good, "No row of this variable is imputed or missing. / shows all rows.")
		return
	}

	r.followCursor(count, rowOf)
	r.table.Draw(inside, r.columns(rowOf), count, true)
	r.table.OnMouse(inside, count, func(line int) { r.move(line - r.table.Cursor) }, r.explainCursor)

	position := data.Thousands(int64(r.table.Cursor+1)) + " of " + data.Count(count, "row")
	if r.onlyImputed {
		position += " not measured"
	}
	leftHalf, _ := area.SplitAtColumn(area.W/2 + 4)
	leftHalf.LeftCaption(themes.Muted, position)
}

func (r *Rows) columns(rowOf func(line int) int) []table.Column {
	loaded := r.shown()
	names := columnNames(loaded, r.picked)
	columns := layOut(loaded, names)

	stampsMark := "start"
	if loaded.StartOf(0) != loaded.Grid.Start {
		stampsMark = "end"
	}
	wall := r.dataset.Audit.WallClock()
	stamp := func(line int) data.Stamp { return loaded.Grid.At(rowOf(line)) }
	columns[0].Subtitle = stampsMark + ", local"
	columns[0].Text = table.Plain(themes.Text, func(line int) string { return wall.Shows(stamp(line)).String() })
	columns[1].Subtitle = "stored, " + wall.Stamps.String()
	columns[1].Text = table.Plain(themes.Muted, func(line int) string { return stamp(line).String() })
	columns[2].Text = func(line int) (string, themes.Role) { return r.stateOf(rowOf(line)) }

	cells := r.cells.Last()
	for i, name := range names {
		columns[fixedColumns+i].Text = func(line int) (string, themes.Role) {
			return cells.text(loaded.View, name, rowOf(line))
		}
	}
	return columns
}

// stateOf names a row's state or, if it rests on several, the share that is not measured.
func (r *Rows) stateOf(row int) (string, themes.Role) {
	loaded := r.shown()
	provenance := r.loader.Provenance()
	switch {
	case provenance == nil:
		return "…", themes.Muted
	case row < loaded.Skipped():
		return "first row", themes.Muted
	}

	cell := provenance.Cells(loaded.View.StepOf(row))[0]
	_, role := plot.Glyph(cell)
	if cell.Rows() == 0 {
		return "absent", role
	}
	for state, name := range stateNames {
		if int(cell[state]) == cell.Rows() {
			return name, role
		}
	}
	// A few rows among many must not read as 0%.
	percent := func(rows int) float64 { return max(100*float64(rows)/float64(cell.Rows()), 1) }
	if missing := int(cell[audit.Missing]); missing > cell.Filled() {
		return fmt.Sprintf("%.0f%% missing", percent(missing)), role
	}
	return fmt.Sprintf("%.0f%% imputed", percent(cell.Filled())), role
}

func (c loadedCells) text(view *audit.View, name string, row int) (string, themes.Role) {
	column := c.columns[name]
	switch {
	case c.view != view || column == nil:
		return "…", themes.Muted
	case column.IsNull(row):
		return "-", themes.Muted
	case column.Kind == store.Text && isImputeType(name):
		return column.Text(row), themes.Imputed
	case column.Kind != store.Float:
		return column.Text(row), themes.Text
	case data.Describe(name).Role == data.RoleFlag:
		return strconv.FormatBool(column.Floats()[row] != 0), themes.Text
	}
	return data.Exact(column.Floats()[row]), themes.Text
}
