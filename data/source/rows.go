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

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
)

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
