package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/ingest"
)

// layout is an import, bound to the columns of one sheet.
type layout struct {
	ingest.Columns
	feeds []feed
	// home and project are fixed, unless homeText or projectText index Texts.
	home, project           string
	homeText, projectText   int
	byFileName              bool
	zeroWhen, estimatedWhen selection
	notes                   []string
}

// feed is one variable from one column.
type feed struct {
	*Variable
	target
	// column indexes Numbers, or Texts for a text. Time indexes Times.
	column, time int
	when         selection
	home         string // with a column per home
	attributes   map[string]component.List[float64]
}

// selection is a Selector on the indexes of Texts. Its texts are plain.
type selection map[int][]string

// binder finds columns, and keeps the first fault.
type binder struct {
	*ingest.Table
	*layout
	used map[int]bool
	err  error
}

func (b *binder) column(names Names) int {
	if names == nil {
		return -1
	}
	column, err := b.Column(names...)
	b.used[column] = true
	b.err = cmp.Or(b.err, err)
	return column
}

func (b *binder) text(names Names) int {
	column := b.column(names)
	if !slices.Contains(b.Texts, column) {
		b.Texts = append(b.Texts, column)
	}
	return slices.Index(b.Texts, column)
}

func (b *binder) selection(selector Selector) selection {
	bound := selection{}
	for _, name := range slices.Sorted(maps.Keys(selector)) {
		at := b.text(Names{name})
		for _, text := range selector[name] {
			bound[at] = append(bound[at], ingest.Plain(text))
		}
	}
	return bound
}

// status is a selection whose columns the file may lack, if they are optional.
func (b *binder) status(selector Selector, optional bool) selection {
	for name := range selector {
		if optional && !b.has(Names{name}) {
			return nil
		}
	}
	return b.selection(selector)
}

func (b *binder) has(names Names) bool { return ingest.Find(b.Header, names) != nil }

// datesInName are what makes this month's export differ from the last.
var datesInName = regexp.MustCompile(`(?:^|[-_ ]+|(\pL))(?:19|20)\d\d` +
	`(?:[-_.](?:0?[1-9]|1[0-2])[-_.](?:0?[1-9]|[12]\d|3[01])|[-_.](?:0[1-9]|1[0-2])|(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))([-_ .]|$)| ?\(\d+\)$`)

// undated takes out two dates that follow each other in two goes.
func undated(name string) string {
	return strings.Trim(datesInName.ReplaceAllString(datesInName.ReplaceAllString(name, "$1$2"), "$1$2"), "-_ ")
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

func (b *binder) source(s Source, file, otherwise string, optional bool) (id string, text int) {
	switch {
	case s.Column != nil && (!optional || b.has(s.Column)):
		return "", b.text(s.Column)
	case !s.Path.IsZero():
		id = s.Path.find(file)
		if id == "" {
			b.err = cmp.Or(b.err, fmt.Errorf("the pattern %q finds no id in its path", s.Path.asWritten()))
		}
	}
	return cmp.Or(id, s.Name, otherwise), -1
}

// bind finds the header. Its error is an ingest.ErrNoColumn if the sheet is of another kind.
func (i *Import) bind(table *ingest.Table, file string) (*layout, error) {
	if err := table.FindHeader(i.Time.Column); err != nil {
		return nil, err
	}
	b := &binder{Table: table, layout: &layout{}, used: map[int]bool{}}
	b.Decimal, b.Times = i.Decimal, []ingest.TimeColumn{{Date: b.column(i.Time.Column), Clock: b.column(i.Time.OfDay), Format: i.Time.Format}}
	b.home, b.homeText = b.source(i.Home, file, cmp.Or(undated(stem(file)), i.Name), i.builtIn)
	b.byFileName = b.homeText < 0 && i.Home.Name == "" && i.Home.Path.IsZero() && i.Home.Columns.IsZero()
	b.project, b.projectText = b.source(i.Project, file, "", i.builtIn)
	b.zeroWhen, b.estimatedWhen = b.status(i.ZeroWhen, i.builtIn), b.status(i.EstimatedWhen, i.builtIn)
	homes := []string{""}
	if !i.Home.Columns.IsZero() {
		homes = b.homesInHeader(i.Home.Columns)
	}
	var absent []error
	for _, home := range homes {
		for v := range i.Variables {
			absent = append(absent, b.addFeed(i, &i.Variables[v], home))
		}
	}
	if len(b.feeds) == 0 {
		return nil, cmp.Or(append([]error{b.err}, absent...)...)
	}
	for _, err := range absent {
		if err != nil && !i.builtIn {
			b.notes = append(b.notes, err.Error())
		}
	}
	var others []string
	for column, name := range table.Header {
		if !b.used[column] && name != "" {
			others = append(others, name)
		}
	}
	if others != nil && i.builtIn {
		b.notes = append(b.notes, unusedNote+data.List(others)) // nobody chose to leave these out
	} else if others != nil {
		b.notes = append(b.notes, unusedNote+data.Some(others))
	}
	return b.layout, b.err
}

const unusedNote = "columns not used: "

// startsWithValues reports whether a column has one in the top rows. A Diff's first row has a 0 in any case.
func (b *binder) startsWithValues(name string) bool {
	found := ingest.Find(b.Header, Names{name})
	return found != nil && slices.ContainsFunc(b.Top[min(1, len(b.Top)):], func(row []string) bool {
		return found[0] < len(row) && !ingest.IsNullWord(row[found[0]])
	})
}

// isSpare reports a variable of the ETD's own tables whose meter is taken from its other column:
// from the readings, unless the table has only the Diffs.
func (b *binder) isSpare(t target) bool {
	if t.kind == sensor {
		return false
	}
	onlyDiffs := !b.has(Names{t.name}) || !b.startsWithValues(t.name) && b.startsWithValues(t.meter.Diff())
	return onlyDiffs == (t.kind == Readings)
}

func (b *binder) homesInHeader(pattern Pattern) (homes []string) {
	seen := map[string]bool{"": true}
	for column, name := range b.Header {
		if home := pattern.homeIn(name); !b.used[column] && !seen[home] {
			homes = append(homes, home)
			seen[home] = true
		}
	}
	if homes == nil {
		b.err = cmp.Or(b.err, fmt.Errorf("%w: none matches %q", ingest.ErrNoColumn, pattern.asWritten()))
	}
	return homes
}

// addFeed returns why the sheet lacks a variable, if it does.
func (b *binder) addFeed(i *Import, v *Variable, home string) error {
	f := feed{Variable: v, target: i.target(v), home: home, attributes: v.Attrs}
	names := slices.Clone(v.Column)
	for n := range names {
		names[n] = strings.ReplaceAll(names[n], "{home}", home)
	}
	if names == nil && home != "" {
		names = slices.DeleteFunc(slices.Clone(b.Header), func(name string) bool { return i.Home.Columns.homeIn(name) != home })
		if len(names) > 1 || len(i.Variables) > 1 {
			b.err = cmp.Or(b.err, fmt.Errorf("variable %s needs a column with {home} in it, since a home has several", v.Name))
		}
	} else if names == nil {
		names = Names{v.Name}
	}
	if _, err := b.Column(names...); errors.Is(err, ingest.ErrNoColumn) {
		return fmt.Errorf("%s: %w", v.Name, err)
	}
	column := b.column(names)
	if i.builtIn && i.Name == ownFormat && b.isSpare(f.target) {
		return nil
	}
	f.when = b.selection(v.When)
	if v.TimeColumn != nil {
		f.time = len(b.Times)
		b.Times = append(b.Times, ingest.TimeColumn{Date: b.column(v.TimeColumn), Clock: -1, Format: i.Time.Format})
	}
	if v.DType == "text" {
		f.column = b.text(names)
	} else if f.column = slices.Index(b.Numbers, column); f.column < 0 || home != "" {
		f.column = len(b.Numbers)
		b.Numbers = append(b.Numbers, column)
	}
	if column >= 0 {
		err := f.takeFromFile(b.Table, b.Header[column])
		b.err = cmp.Or(b.err, err)
	}
	b.feeds = append(b.feeds, f)
	return nil
}

// takeFromFile uses what a file such as NetCDF says of a column, where the import says nothing.
func (f *feed) takeFromFile(table *ingest.Table, name string) error {
	if own := table.Units[name]; f.inputUnits == "" && f.Converters == nil && f.unit != "" && ingest.Quantity(own) != "" {
		f.inputUnits = own
	}
	if f.kind == Power && f.inputUnits == "" && f.Converters == nil {
		return fmt.Errorf("%s is a power, and needs input_units, such as W or kW", f.Name)
	}
	if f.attributes == nil && f.Converters == nil && (f.inputUnits == "" || f.inputUnits == f.unit) {
		f.attributes = map[string]component.List[float64]{}
		for attribute, bound := range table.Bounds[name] {
			f.attributes[attribute] = bound
		}
	}
	return nil
}

// convert returns a batch's values of the feed, in new memory if they change.
func (f *feed) convert(values []float64) ([]float64, error) {
	converts := f.inputUnits != "" && f.inputUnits != f.unit
	if f.FillValue == nil && f.Converters == nil && !converts {
		return values, nil
	}
	values = slices.Clone(values)
	for row := 0; row < len(values) && f.FillValue != nil; row++ {
		if slices.Contains(f.FillValue, values[row]) {
			values[row] = data.Null()
		}
	}
	var errs []error
	for _, converter := range f.Converters {
		errs = append(errs, converter.Value.Convert(values, f.unit))
	}
	if converts {
		errs = append(errs, (&ingest.Units{Input: f.inputUnits}).Convert(values, f.unit))
	}
	if slices.ContainsFunc(values, func(v float64) bool { return !data.IsFinite(v) && !data.IsNull(v) }) {
		errs = append(errs, errors.New("converting makes a value infinite"))
	}
	if err := cmp.Or(errs...); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return values, nil
}

// matches tells for each row whether a selection holds.
func (s selection) matches(rows *ingest.Rows) []bool {
	holds := slices.Repeat([]bool{true}, len(rows.Lines))
	for at, wanted := range s {
		known := map[string]bool{}
		for row, text := range rows.Texts[at] {
			is, seen := known[text]
			if !seen {
				is = slices.Contains(wanted, ingest.Plain(text))
				known[text] = is
			}
			holds[row] = holds[row] && is
		}
	}
	return holds
}
