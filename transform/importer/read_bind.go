package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/ingest"
)

// layout is an import, bound to the columns of one sheet.
type layout struct {
	ingest.Columns
	feeds         []feed
	home, project boundID
	// byFileName says that nothing but the file's name tells the home.
	byFileName              bool
	zeroWhen, estimatedWhen selection
	notes                   []string
}

// boundID is the id of a home or a project: one for all rows, unless text indexes Texts.
type boundID struct {
	fixed string
	text  int
}

func (id boundID) isInRows() bool { return id.text != ingest.NoColumn }

// in returns the id of a row.
func (id boundID) in(rows *ingest.Rows, row int) string {
	if id.isInRows() {
		return rows.Texts[id.text][row]
	}
	return id.fixed
}

// feed is one variable from one column.
type feed struct {
	*variable
	target
	// column indexes Numbers, or Texts for a text. Time indexes Times.
	column, time int
	when         selection
	home         string // with a column per home
	addend       string // the column's name, if the variable is a sum
	attributes   map[string]component.List[float64]
}

// convert returns a batch's values of the feed, in new memory if they change. Several feeds may share a column.
func (f *feed) convert(rows *ingest.Rows) ([]float64, error) {
	values := rows.Numbers[f.column]
	fillValues := f.fillValues()
	if fillValues == nil && f.Converters == nil && !f.needsOtherUnit() {
		return values, nil
	}
	values = slices.Clone(values)
	if fillValues != nil {
		for row, v := range values {
			if slices.Contains(fillValues, v) {
				values[row] = data.Null()
			}
		}
	}
	var converters []ingest.Converter
	for _, spec := range f.Converters {
		converters = append(converters, spec.Value)
	}
	if err := ingest.Convert(values, f.inputUnits, f.unit, converters...); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return values, nil
}

// as returns a feed for another meter of the same kind and unit.
func (f *feed) as(m data.Meter) *feed {
	other := *f
	other.meter = m
	other.name = m.String()
	return &other
}

// binder makes a layout. It goes on after a fault, and keeps the first.
type binder struct {
	*layout
	from  *Import
	table *ingest.Table
	name  string
	used  map[int]bool
	err   error
}

// bind finds the import's columns in a table. Its error is an ingest.ErrNoColumn if the sheet is of another kind.
// The name is that of the file with the sheet's.
func (i *Import) bind(table *ingest.Table, file, name string) (*layout, error) {
	for _, needed := range i.Needs {
		if !table.Has(needed) {
			return nil, fmt.Errorf("%w: %w", ingest.ErrNoColumn, data.Unknown(needed, table.Header))
		}
	}
	b := &binder{layout: &layout{}, from: i, table: table, name: name, used: map[int]bool{}}
	b.Decimal = i.Decimal
	b.addTime(i.Time.Column, i.Time.OfDay)
	b.home = b.id(i.Home, file, i.homeByName(file))
	b.byFileName = !b.home.isInRows() && i.Home.Name == "" && i.Home.Path.IsZero() && i.Home.Columns.IsZero()
	b.project = b.id(i.Project, file, "")
	b.zeroWhen = b.status(i.ZeroWhen)
	b.estimatedWhen = b.status(i.EstimatedWhen)

	absent := b.addFeeds()
	if b.err != nil {
		return nil, b.err
	}
	if len(b.feeds) == 0 {
		return nil, absent[0]
	}
	if i.builtIn && len(table.Top) > 0 && !slices.ContainsFunc(b.feeds, b.selectsAtTop) {
		return nil, fmt.Errorf("%w: its rows are of other meters", ingest.ErrNoColumn)
	}
	if !i.builtIn {
		for _, err := range absent {
			b.notes = append(b.notes, err.Error())
		}
	}
	b.noteUnused()
	return b.layout, nil
}

// homeByName returns the home that a file's name stands for. The files of its phases are one home's.
func (i *Import) homeByName(file string) string {
	name := stem(file)
	if slices.ContainsFunc(i.Variables, func(v variable) bool { return v.addends() != nil }) {
		name = withoutPhase(name)
	}
	return cmp.Or(undated(name), i.Name)
}

func (b *binder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *binder) column(names []string) int {
	if names == nil {
		return ingest.NoColumn
	}
	column, err := b.table.Column(names...)
	b.fail(err)
	b.used[column] = true
	return column
}

// text has a column read as text, and returns its index in Texts.
func (b *binder) text(names ...string) int {
	column := b.column(names)
	if !slices.Contains(b.Texts, column) {
		b.Texts = append(b.Texts, column)
	}
	return slices.Index(b.Texts, column)
}

// addTime returns its index in Times.
func (b *binder) addTime(date, clock []string) int {
	b.Times = append(b.Times, ingest.TimeColumn{Date: b.column(date), Clock: b.column(clock), Format: b.from.Time.Format})
	return len(b.Times) - 1
}

// id finds that of a home or a project. The files of a built-in import may lack its column.
func (b *binder) id(s idSource, file, otherwise string) boundID {
	if s.Column != nil && (!b.from.builtIn || b.table.Has(s.Column...)) {
		return boundID{text: b.text(s.Column...)}
	}
	if s.Path.IsZero() {
		return boundID{fixed: cmp.Or(s.Name, otherwise), text: ingest.NoColumn}
	}
	id := s.Path.find(file)
	if id == "" && b.from.builtIn {
		id = b.from.Name
	} else if id == "" {
		b.fail(fmt.Errorf("the pattern %q finds no id in its path", s.Path.asWritten()))
	}
	return boundID{fixed: id, text: ingest.NoColumn}
}

// addFeeds adds one for each variable that the sheet has, and returns why it lacks the others.
func (b *binder) addFeeds() (absent []error) {
	homes := []string{""}
	if !b.from.Home.Columns.IsZero() {
		homes = b.homesInHeader(b.from.Home.Columns)
	}
	for _, home := range homes {
		for i := range b.from.Variables {
			v := &b.from.Variables[i]
			if err := b.addVariable(v, home); err != nil {
				absent = append(absent, fmt.Errorf("%s: %w", v.Name, err))
			}
		}
	}
	return absent
}

// addVariable adds its feed, or one for each column of a sum that the sheet has. Its error is an ErrNoColumn.
func (b *binder) addVariable(v *variable, home string) error {
	if path := cmp.Or(v.Path, b.from.Path); !path.IsZero() && !path.MatchString(b.name) {
		return fmt.Errorf("%w: it is in the files that fit %q", ingest.ErrNoColumn, path.asWritten())
	}
	names := b.namesOf(v, home)
	if _, err := b.table.Column(names...); errors.Is(err, ingest.ErrNoColumn) {
		return err
	}
	if v.addends() == nil {
		b.addFeed(v, home, names)
		return nil
	}
	for _, name := range names {
		if b.table.Has(name) {
			b.addFeed(v, home, []string{name})
			b.feeds[len(b.feeds)-1].addend = name
		}
	}
	return nil
}

func (b *binder) homesInHeader(p pattern) (homes []string) {
	seen := map[string]bool{"": true}
	for column, name := range b.table.Header {
		if home := p.homeIn(name); !b.used[column] && !seen[home] {
			homes = append(homes, home)
			seen[home] = true
		}
	}
	if homes == nil {
		b.fail(fmt.Errorf("%w: none matches %q", ingest.ErrNoColumn, p.asWritten()))
	}
	return homes
}

// namesOf returns those that a variable's column may have. The home is empty unless there is a column per home.
func (b *binder) namesOf(v *variable, home string) (names []string) {
	switch {
	case v.Column != nil || v.Sum != nil:
		for _, name := range slices.Concat(v.Column, v.Sum) {
			names = append(names, strings.ReplaceAll(name, "{home}", home))
		}
	case home == "":
		names = []string{v.Name}
	default:
		for _, name := range b.table.Header {
			if b.from.Home.Columns.homeIn(name) == home {
				names = append(names, name)
			}
		}
		if len(names) > 1 || len(b.from.Variables) > 1 {
			b.fail(fmt.Errorf("variable %s needs a column with {home} in it, since a home has several", v.Name))
		}
	}
	return names
}

func (b *binder) addFeed(v *variable, home string, names []string) {
	f := feed{variable: v, target: b.from.target(v), home: home, attributes: v.Attrs.bounds()}
	column := b.column(names)
	if b.from.isOwnFormat() && b.isSpare(f.target) {
		return
	}
	f.when = b.selection(v.When)
	if v.TimeColumn != nil {
		f.time = b.addTime(v.TimeColumn, nil)
	}
	switch {
	case v.DType == dtypeText:
		f.column = b.text(names...)
	case home == "" && slices.Contains(b.Numbers, column):
		f.column = slices.Index(b.Numbers, column)
	default:
		f.column = len(b.Numbers)
		b.Numbers = append(b.Numbers, column)
	}
	if column != ingest.NoColumn {
		b.fail(f.takeFromFile(b.table, column))
	}
	b.feeds = append(b.feeds, f)
}

// isSpare reports a variable of the ETD's own tables whose meter is taken from its other column:
// from the readings, unless the table has only the Diffs.
func (b *binder) isSpare(t target) bool {
	if t.kind == kindSensor {
		return false
	}
	onlyDiffs := !b.table.Has(t.name) || !b.startsWithValues(t.name) && b.startsWithValues(t.meter.Diff())
	return onlyDiffs == (t.kind == kindReadings)
}

// startsWithValues reports whether a column has one in the top rows. A Diff's first row has a 0 in any case.
func (b *binder) startsWithValues(name string) bool {
	found := ingest.Find(b.table.Header, name)
	if found == nil || len(b.table.Top) == 0 {
		return false
	}
	return slices.ContainsFunc(b.table.Top[1:], func(row []string) bool {
		return found[0] < len(row) && !ingest.IsNullWord(row[found[0]])
	})
}

// takeFromFile uses what a file such as NetCDF says of a column, where the import says nothing.
func (f *feed) takeFromFile(table *ingest.Table, column int) error {
	if f.Converters != nil {
		return nil // the file speaks of the values before them
	}
	if own := table.UnitInCells(column); own != "" && f.inputUnits != "" && !strings.EqualFold(own, f.inputUnits) {
		return fmt.Errorf("the cells of %s are in %s, and its input_units say %s; leave that key out",
			f.Name, own, f.inputUnits)
	}
	if own := table.UnitOf(column); f.inputUnits == "" && f.unit != "" && ingest.Quantity(own) != "" {
		f.inputUnits = own
	}
	if f.kind == kindPower && f.inputUnits == "" {
		return fmt.Errorf("%s is a power, and needs input_units, such as W or kW", f.Name)
	}
	if f.attributes == nil && !f.needsOtherUnit() {
		f.attributes = map[string]component.List[float64]{}
		for attribute, bound := range table.Bounds[table.Header[column]] {
			f.attributes[attribute] = bound
		}
	}
	return nil
}

const unusedNote = "columns not used: "

func (b *binder) noteUnused() {
	var unused []string
	for column, name := range b.table.Header {
		if !b.used[column] && name != "" {
			unused = append(unused, name)
		}
	}
	switch {
	case unused == nil:
	case b.from.builtIn:
		b.notes = append(b.notes, unusedNote+data.List(unused)) // nobody chose to leave these out, so all are named
	default:
		b.notes = append(b.notes, unusedNote+data.Some(unused))
	}
}
