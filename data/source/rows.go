package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
)

// maxCells is 2 GiB of values in the files that are read together.
const maxCells = 1 << 28

var usualTimeColumns = []string{"datetime", frame.TimeName, "time", "timestamp", "utcTimeStamp", "date"}

// namesUTC fits time_utc, utcTimeStamp and "Time (GMT)", and not "Time (UTC+1)" or outcome_time.
var namesUTC = regexp.MustCompile(`(^|[^a-zA-Z])(?i:utc|gmt)($|[A-Z_)\]]| [a-zA-Z])|[a-z](UTC|Utc)$`)

// forecastColumns are those that a forecast names beside its files' params.
type forecastColumns struct {
	issueColumn string
	ofDensity   []string
}

// rowReader reads the rows of a source's files.
type rowReader struct {
	*filesSource
	forecastColumns
	by       []string
	note     func(string)
	holdBack func(names ...string)
	// pipelineZone is the pipeline's timezone, if it has one.
	pipelineZone data.Zone
	// fixed are the columns that describe a place or a person, by a number that never changes.
	fixed []string
	// own are the columns as the files call them, and fields as the table does.
	own    []store.Field
	fields []*frame.Column
}

func (r *rowReader) keyOf(value func(name string) string) (key frame.Key) {
	for _, name := range r.by {
		key = append(key, frame.KeyPart{Name: name, Value: value(name)})
	}
	return key
}

func (r *rowReader) timeNames() []string {
	if r.TimeColumn == "" {
		return usualTimeColumns
	}
	return []string{r.TimeColumn}
}

// keyColumns names those that tell the series in a file apart, also the ones that Where leaves out.
func (r *rowReader) keyColumns() []string {
	return slices.Concat(r.by, slices.Sorted(maps.Keys(r.Where)))
}

// eachTable visits the sheets of a file that have the time column.
func (r *rowReader) eachTable(ctx context.Context, f file, visit func(name string, t *ingest.Table) error) error {
	return sheet.Walk(ctx, []string{f.path}, func(in sheet.File) error {
		isUsed := false
		misfit := errors.New("it is empty")
		err := ingest.EachTable(ctx, r.readerFor(in.Name), in, func(t *ingest.Table) error {
			t, err := t.WithHeader(r.timeNames()...)
			if err != nil {
				misfit = fmt.Errorf("datetime_column: %w", err)
				return nil
			}
			isUsed = true
			return visit(in.Name, t)
		})
		if err == nil && !isUsed {
			err = misfit
		}
		return sheet.Blame(in.Name, err)
	})
}

// readerFor takes a file for CSV unless its extension says otherwise.
func (r *rowReader) readerFor(name string) sheet.Reader {
	text := sheet.NewCSV(r.Separator)
	reader := ingest.ReaderFor(name)
	if reader == nil || reflect.TypeOf(reader) == reflect.TypeOf(text) {
		return text
	}
	return reader
}

// findFields goes by the first table of the first file.
func (r *rowReader) findFields(ctx context.Context, files []file) error {
	err := r.eachTable(ctx, files[0], func(_ string, t *ingest.Table) error {
		if err := r.chooseColumns(ctx, t, files); err != nil {
			return err
		}
		return io.EOF
	})
	if !errors.Is(err, io.EOF) {
		return err
	}
	r.fields, err = r.nameFields(r.own)
	return err
}

// binding is where a table has the columns. Texts has those of the fields first.
type binding struct {
	ingest.Columns
	// keyTexts has, by name, the index in Texts of each of the keyColumns that the file's folders do not give.
	keyTexts map[string]int
}

func (r *rowReader) bind(t *ingest.Table, f file) (b binding, firstErr error) {
	find := func(names ...string) int {
		column, err := t.Column(names...)
		if firstErr == nil {
			firstErr = err
		}
		return column
	}
	addTime := func(names ...string) {
		b.Times = append(b.Times, ingest.TimeColumn{Date: find(names...), Clock: ingest.NoColumn, Format: r.TimeFormat})
	}

	b.Decimal = r.Decimal
	addTime(r.timeNames()...)
	if r.issueColumn != "" {
		addTime(r.issueColumn)
	}
	for _, field := range r.own {
		if field.Kind == store.Text {
			b.Texts = append(b.Texts, find(field.Name))
		} else {
			b.Numbers = append(b.Numbers, find(field.Name))
		}
	}
	b.keyTexts = map[string]int{}
	for _, name := range r.keyColumns() {
		if f.key.Get(name) == "" {
			b.keyTexts[name] = len(b.Texts)
			b.Texts = append(b.Texts, find(name))
		}
	}
	return b, firstErr
}

// noteNewColumns tells of those in a table that the first file did not have.
func (r *rowReader) noteNewColumns(t *ingest.Table) {
	names, _ := r.columnsOf(t)
	for _, name := range names {
		if _, err := findField(r.own, name); err != nil {
			r.note(fmt.Sprintf("left out the column %s, which the first file lacks", name))
		}
	}
}

// read returns the rows of each key, in the order in which the keys first come.
func (r *rowReader) read(ctx context.Context, files []file) ([]*rowSet, error) {
	g := &gathering{rowReader: r, byKey: map[string]*rowSet{}}
	for _, f := range files {
		err := r.eachTable(ctx, f, func(name string, t *ingest.Table) error { return g.addTable(ctx, f, name, t) })
		if err != nil {
			return nil, err
		}
	}
	return g.sets, nil
}

// gathering is the rows of the files that are read together.
type gathering struct {
	*rowReader
	sets  []*rowSet
	byKey map[string]*rowSet
	cells int
}

func (g *gathering) addTable(ctx context.Context, f file, name string, t *ingest.Table) error {
	b, err := g.bind(t, f)
	if err != nil {
		return err
	}
	g.noteNewColumns(t)

	keyTexts := slices.Collect(maps.Values(b.keyTexts))
	firstRows := map[*rowSet]int{} // where this table's rows start
	untimed := 0
	var zoned []bool
	err = t.Parse(ctx, b.Columns, func(rows *ingest.Rows) error {
		zoned = rows.Zoned
		untimed += len(rows.Untimed)
		if err := g.count(rows); err != nil {
			return err
		}
		sets, picks, err := ingest.Split(rows, keyTexts, func(row int) (*rowSet, error) { return g.setOf(f, b, rows, row) })
		for _, set := range sets {
			if set == nil {
				continue
			}
			if _, isStarted := firstRows[set]; !isStarted {
				firstRows[set] = len(set.Stamps)
				set.files = append(set.files, name)
			}
			set.Add(rows, picks[set], len(set.files)-1)
		}
		return err
	})
	if err != nil {
		return err
	}

	if err := g.checkZones(t, b, zoned); err != nil {
		return err
	}
	if untimed > 0 {
		g.note(fmt.Sprintf("%s: left out %s without a time", name, data.Count(untimed, "row")))
	}
	for set, first := range firstRows {
		set.toUTC(first, zoned)
	}
	return nil
}

// count holds the rows to maxCells.
func (g *gathering) count(rows *ingest.Rows) error {
	const ownCells = 2 // a row's stamp and its origin
	g.cells += len(rows.Lines) * (len(g.own) + ownCells)
	if g.cells > maxCells {
		return fmt.Errorf("the source is over the limit of %s values at once; put each key in a folder of its own",
			data.Thousands(maxCells))
	}
	return nil
}

// setOf returns the set of a row's key, or nil for a row that Where leaves out.
func (g *gathering) setOf(f file, b binding, rows *ingest.Rows, row int) (*rowSet, error) {
	text := func(name string) string {
		if at, isInFile := b.keyTexts[name]; isInFile {
			return rows.Texts[at][row]
		}
		return f.key.Get(name)
	}
	for name := range g.Where {
		if len(b.keyTexts) > 0 && !g.wants(name, text(name)) {
			return nil, nil //nolint:nilnil // The row is of no set.
		}
	}

	key := g.keyOf(func(name string) string { return strings.Clone(text(name)) })
	if name := lackingPart(key); name != "" {
		return nil, fmt.Errorf("line %d: %s is empty", rows.Lines[row], name)
	}
	name := key.String()
	if g.byKey[name] == nil {
		g.byKey[name] = g.newSet(key)
		g.sets = append(g.sets, g.byKey[name])
	}
	return g.byKey[name], nil
}

// checkZones asks which clock a file's times are on, if neither they, their column's name nor the source tells.
// They are UTC only in a pipeline that knows of no other zone.
func (r *rowReader) checkZones(t *ingest.Table, b binding, zoned []bool) error {
	for i, hasOffset := range zoned {
		name := t.Header[b.Times[i].Date]
		switch {
		case hasOffset || !r.Timezone.IsZero() || namesUTC.MatchString(name):
		case r.pipelineZone.IsZero():
			r.note(fmt.Sprintf("the times in %s name no zone, and are taken as UTC; "+
				"the source's timezone changes that", name))
		case r.pipelineZone.String() != "UTC":
			return fmt.Errorf("the times in %s name no zone; "+
				"add 'timezone: %v' or 'timezone: UTC' to the source's params", name, r.pipelineZone)
		}
	}
	return nil
}
