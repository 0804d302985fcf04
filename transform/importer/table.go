package importer

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sort"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/check"
)

// plainTable is the rows of an import that writes no homes. They stay as they are, on no grid.
type plainTable struct {
	*Import
	path  string
	table check.Table
	texts map[string][]string
	// lines has each row's, and starts the first row of each delivery.
	lines      []int32
	deliveries []*delivery
	starts     []int

	columns []store.NamedColumn // nil if the file is as it should be
	tests   map[string][]data.Test
}

func (t *plainTable) deliveryOf(row int32) *delivery {
	return t.deliveries[sort.SearchInts(t.starts, int(row)+1)-1]
}

func (j *job) tableFor(d *delivery) (*plainTable, error) {
	path := strings.ReplaceAll(string(d.Table), "{name}", stem(d.file.Name))
	if at := slices.IndexFunc(j.tables, func(t *plainTable) bool { return t.path == path }); at >= 0 && j.tables[at].Import == d.Import {
		return j.tables[at], nil
	} else if at >= 0 {
		return nil, fmt.Errorf("imports %s and %s both write %s", j.tables[at].Name, d.Name, path)
	}
	t := &plainTable{Import: d.Import, path: path, texts: map[string][]string{}}
	for _, v := range d.Variables {
		if v.DType != "text" {
			t.table.Variables = append(t.table.Variables, &check.Variable{Name: v.Name, Attributes: v.Attrs})
		}
	}
	j.tables = append(j.tables, t)
	return t, nil
}

func (j *job) gatherTable(ctx context.Context, d *delivery, sheet *ingest.Table) error {
	t, err := j.tableFor(d)
	if err != nil {
		return err
	}
	first := len(t.lines)
	zoned := false
	t.deliveries = append(t.deliveries, d)
	t.starts = append(t.starts, first)
	err = sheet.Parse(ctx, d.Columns, func(rows *ingest.Rows) error {
		j.countRows(d, rows)
		before := len(t.lines)
		t.lines = append(t.lines, rows.Lines...)
		t.table.Stamps = append(t.table.Stamps, rows.Stamps[0]...)
		zoned = rows.Zoned[0]
		if len(t.lines) > store.MaxTableRows {
			return fmt.Errorf("a plain table is limited to %s rows", data.Thousands(int64(store.MaxTableRows)))
		}
		for _, f := range d.feeds {
			if f.DType == "text" {
				t.texts[f.Name] = append(padded(t.texts[f.Name], before, ""), rows.Texts[f.column]...)
				continue
			}
			values, err := f.convert(rows.Numbers[f.column])
			if err != nil {
				return err
			}
			v := t.table.Variables[slices.IndexFunc(t.table.Variables, func(v *check.Variable) bool { return v.Name == f.Name })]
			v.Values = append(padded(v.Values, before, data.Null()), values...)
			v.Attributes = f.attributes
		}
		return nil
	})
	if err == nil && len(t.lines) == first {
		return fmt.Errorf("it has no rows for import %s", d.Name)
	}
	for _, row := range d.Time.toClock(t.table.Stamps[first:], zoned, d.Time.Marks != Start, 0) {
		j.report.adjustRow(guessedHour, d, t.lines[first+row], nil, 0)
	}
	return err
}

func padded[T any](values []T, n int, null T) []T {
	return append(values, slices.Repeat([]T{null}, n-len(values))...)
}

// checkPath refuses a place among the dataset's files, whether or not they exist yet, and any file that no import could have written.
func (j *job) checkPath(path string) error {
	var inputs []string
	for _, d := range j.deliveries {
		inputs = append(inputs, d.file.Path)
	}
	if err := j.Folders.CheckExport(path, inputs...); err != nil {
		return err
	}
	target, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	for _, folder := range []string{j.Folders.Mapped, j.Folders.Aggregate, j.Folders.Weather} {
		whole, err := filepath.Abs(folder)
		if err != nil {
			return err
		}
		inside, _ := filepath.Rel(whole, target) // it is empty on another drive
		if folder != "" && (filepath.IsLocal(inside) || store.Within(path, folder)) {
			return fmt.Errorf("%s lies in %s, which belongs to the dataset; write the table somewhere else", path, folder)
		}
	}
	if _, err := os.Stat(path); err == nil && !isPlainTable(path) {
		return fmt.Errorf("%s exists, and is no table that an import wrote; write the table somewhere else", path)
	}
	return nil
}

func isPlainTable(path string) bool {
	file, err := store.Open(path)
	if err != nil {
		return false
	}
	fields := file.Rows().Fields()
	return file.Rows().IsOurs() && len(fields) > 0 && fields[0].Name == check.TimeName
}

// prepareTable runs the quality control, and compares the result with what is there.
func (j *job) prepareTable(t *plainTable) error {
	if err := j.checkPath(t.path); err != nil {
		return fmt.Errorf("import %s: %w", t.Name, err)
	}
	table := &t.table
	table.Rows = count(len(t.lines))
	table.Describe = func(row int32) string { return fmt.Sprintf("%s, line %d", t.deliveryOf(row).name, t.lines[row]) }
	var timed []int
	for row, stamp := range table.Stamps {
		if stamp == data.NoStamp {
			j.report.adjustRow(skippedHour, t.deliveryOf(int32(row)), t.lines[row], nil, 0)
		} else {
			timed = append(timed, row)
		}
	}
	for _, v := range table.Variables {
		v.Values = padded(v.Values, len(t.lines), data.Null())
	}
	table.Keep(timed)
	if err := table.Run(t.Quality.Managers, append([]*check.Variable{table.Time()}, table.Variables...)...); err != nil {
		return fmt.Errorf("import %s: %w", t.Name, err)
	}
	for _, finding := range table.Findings {
		for _, row := range finding.Dropped {
			j.report.adjustRow(reason{Dropped, "failed " + finding.Manager}, t.deliveryOf(row), t.lines[row], nil, 0)
		}
		j.report.addFinding(finding, t.Name)
	}
	if err := t.encode(); err != nil {
		return fmt.Errorf("import %s: %w", t.Name, err)
	}
	if _, err := os.Stat(t.path); err != nil {
		return nil //nolint:nilerr // There is nothing to compare with.
	}
	old, err := store.ReadFile(t.path)
	same := err == nil && slices.EqualFunc(old, t.columns, func(a, b store.NamedColumn) bool { return a.Name == data.Canonical(b.Name) && a.Equal(b.Column) })
	if file, err := store.Open(t.path); same && err == nil && (len(t.tests) == 0 || reflect.DeepEqual(file.Rows().Tests(), t.tests)) || j.OnConflict == Keep {
		t.columns = nil
	} else if j.OnConflict != Replace {
		return fmt.Errorf("%w: %s exists, with other contents", ErrConflict, t.path)
	}
	return nil
}

func (t *plainTable) encode() error {
	table := &t.table
	t.columns = []store.NamedColumn{{Name: check.TimeName, Column: store.Ints(store.Time, table.Stamps)}}
	t.tests = map[string][]data.Test{}
	numbers := table.Variables
	for _, v := range t.Variables {
		column := store.Texts(padded(t.texts[v.Name], len(t.lines), "")).Take(table.Rows)
		if v.DType != "text" {
			column = store.Floats(numbers[0].Values)
			numbers = numbers[1:]
		}
		if v.DType == "int" {
			values := column.Floats()
			column = store.Ints(store.Int, make([]int64, len(values)))
			for row, value := range values {
				column.SetNumber(row, value)
				if !data.IsNull(value) && (value != math.Trunc(value) || math.Abs(value) > 1<<53) {
					return fmt.Errorf("%s: %s at %s is not a whole number, and its dtype is int", v.Name, data.Exact(value), table.Where(row))
				}
			}
		}
		t.columns = append(t.columns, store.NamedColumn{Name: v.Name, Column: column})
	}
	for _, v := range append([]*check.Variable{table.Time()}, table.Variables...) {
		if name := data.FlagsPrefix + v.Name; v.Flags != nil {
			t.columns = append(t.columns, store.NamedColumn{Name: name, Column: store.Ints(store.Int, v.Flags)})
			t.tests[name] = v.Tests
		}
	}
	return nil
}

func (j *job) writeTable(t *plainTable) error {
	if t.columns == nil {
		return nil
	}
	j.report.Written = append(j.report.Written, t.path)
	if j.DryRun {
		return nil
	}
	names := make([]string, len(t.columns))
	chunks := make([]*store.Chunk, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.Name
		chunks[i] = store.Encode(c.Column)
	}
	if err := os.MkdirAll(filepath.Dir(t.path), 0o777); err != nil {
		return err
	}
	return store.Replace(t.path, func(temporary string) error {
		return store.WriteChunks(temporary, names, chunks, store.Notes{Tests: t.tests})
	})
}
