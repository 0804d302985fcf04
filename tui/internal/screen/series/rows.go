package series

import (
	"context"
	"slices"
	"sort"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/table"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// Rows is the screen that lists the rows of the table in view. It reads only the columns that fit.
type Rows struct {
	*source
	showPlot func()

	table       table.Table
	picked      []string // the columns that the user ticked; none means all
	onlyImputed bool
	cells       load.Latest[cellsKey, loadedCells]
	imputedRows load.Latest[*audit.Provenance, []int32]
}

// Name implements [screen.Screen].
func (*Rows) Name() string { return "Rows" }

// Bindings implements [screen.Screen].
func (r *Rows) Bindings() []screen.Binding {
	return slices.Concat(
		[]screen.Binding{
			{Keys: "/", Hint: "/ imputed only", Help: "show only the imputed and missing rows, or all again", Do: r.toggle},
			screen.Option("choose the columns", "", r.pickColumns),
			{Keys: "y", Hint: "y why", Help: "why this value?", Do: r.explainCursor},
		},
		screen.ColumnKeys(&r.table),
		r.gapKeys(func(plot.Scale) data.WallGrid { return data.EvenGrid(r.shown().Steps.Grid) }),
		[]screen.Binding{
			r.axis.DateKey(),
			{Keys: "enter", Hint: "enter plot", Help: "plot around this row", Do: r.enter},
		},
		screen.RowKeys(&r.table, r.move),
	)
}

// Request implements [screen.Screen].
func (r *Rows) Request(terminal screen.Size) {
	const borders = 2
	r.loader.Request()
	loaded := r.shown()
	if loaded == nil {
		return
	}

	names := columnNames(loaded, r.picked)
	inView, _ := r.table.InView(layOut(loaded, names), terminal.Width-borders)
	var needed []string
	for _, i := range inView {
		if i >= fixedColumns {
			needed = append(needed, names[i-fixedColumns])
		}
	}
	key := cellsKey{view: loaded.View, names: strings.Join(needed, "\x00")}
	r.cells.Need(r.loop, key, func(ctx context.Context) (loadedCells, error) { return readCells(ctx, key.view, needed) })

	if provenance := r.loader.Provenance(); r.onlyImputed && provenance != nil {
		r.imputedRows.Need(r.loop, provenance, func(context.Context) ([]int32, error) {
			return notMeasured(loaded, provenance), nil
		})
	}
}

func notMeasured(loaded *viewed.Series, provenance *audit.Provenance) (rows []int32) {
	for step, cell := range provenance.Cells(loaded.Steps.Grid) {
		if cell.Rows() > int(cell[audit.Measured]) {
			rows = append(rows, int32(step+loaded.Skipped()))
		}
	}
	return rows
}

// listed returns how many lines the list has, and the table's row for each. RowOf is nil until that is known.
func (r *Rows) listed() (count int, rowOf func(line int) int) {
	loaded := r.shown()
	if loaded != nil && !r.onlyImputed {
		return loaded.Grid.Len, func(line int) int { return line }
	}
	rows, ok := r.imputedRows.Current()
	if !ok || r.imputedRows.Key() != r.loader.Provenance() {
		return 0, nil
	}
	return len(rows), func(line int) int { return int(rows[line]) }
}

// followCursor puts the table's cursor on the first listed row from the time cursor on.
func (r *Rows) followCursor(count int, rowOf func(int) int) {
	row := r.shown().RowAt(r.window.Cursor)
	line := sort.Search(count, func(line int) bool { return rowOf(line) >= row })
	r.table.Cursor = min(line, count-1)
}

// move moves the table's cursor, and the time cursor with it.
func (r *Rows) move(by int) {
	count, rowOf := r.listed()
	if count == 0 {
		return
	}
	r.followCursor(count, rowOf)
	r.table.Move(by, count)
	r.window.GoTo(r.shown().StartOf(rowOf(r.table.Cursor)), r.axis.Scale())
}

func (r *Rows) toggle() { r.onlyImputed = !r.onlyImputed }

func (r *Rows) enter() {
	r.move(0)
	r.showPlot()
}

func (r *Rows) explainCursor() {
	count, rowOf := r.listed()
	if count == 0 || r.span().Extent.Len == 0 {
		return
	}
	r.move(0)
	r.Explain(rowOf(r.table.Cursor))
}

func (r *Rows) pickColumns() {
	loaded := r.shown()
	if loaded == nil {
		return
	}
	var choices []dialog.Choice
	for _, name := range columnNames(loaded, nil) {
		detail := data.Describe(name).Caption()
		choices = append(choices, dialog.Choice{Label: name, Detail: detail, Ticked: slices.Contains(r.picked, name)})
	}
	r.dialogs.Tick("Columns (none ticked shows all)", choices, func(ticked []string) {
		r.picked = ticked
		r.table.Scroll = 0
	})
}

// columnNames has the variable first, then the rest of its meter, then the others.
// If some are picked, it has only those after the variable.
func columnNames(loaded *viewed.Series, picked []string) (names []string) {
	variable := loaded.Variable
	candidates := []string{variable.Name}
	if variable.OfMeter() {
		meter := variable.Meter
		own := meter.Columns()
		candidates = append(candidates,
			own.IsImputed, own.ImputeType, own.OldDiff, own.Average, own.Original, meter.String(), meter.Diff())
	}
	for _, field := range loaded.View.Fields {
		candidates = append(candidates, field.Name)
	}

	seen := map[string]bool{}
	for _, name := range candidates {
		wanted := name == variable.Name || picked == nil || slices.Contains(picked, name)
		if wanted && !seen[name] && loaded.View.Has(name) {
			names = append(names, name)
		}
		seen[name] = true
	}
	return names
}

type cellsKey struct {
	view  *audit.View
	names string
}

// loadedCells are the columns in view.
type loadedCells struct {
	view    *audit.View
	columns map[string]*store.Column
}

func readCells(ctx context.Context, view *audit.View, names []string) (loadedCells, error) {
	cells := loadedCells{view: view, columns: map[string]*store.Column{}}
	for _, name := range names {
		column, err := view.Column(ctx, name)
		if err != nil {
			return loadedCells{}, err
		}
		cells.columns[name] = column
	}
	return cells, nil
}
