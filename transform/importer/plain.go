package importer

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/check"
)

// plainTable is the rows of an import that writes no homes. They stay as they are, on no grid.
type plainTable struct {
	*Import
	path string
	// rows has a column for each variable, and a part for each input.
	rows   ingest.Series
	inputs []*input
	// attributes are the bounds of each variable, by its name.
	attributes map[string]map[string]component.List[float64]

	// columns and tests are what to write. Columns is nil if the file is as it should be.
	columns []store.NamedColumn
	tests   map[string][]data.Test
}

// tableFor returns the one that an input goes to, which may be new.
func (j *job) tableFor(in *input) (*plainTable, error) {
	path := strings.ReplaceAll(string(in.Table), "{name}", stem(in.file.Name))
	for _, t := range j.tables {
		if t.path == path && t.Import == in.Import {
			return t, nil
		}
		if t.path == path {
			return nil, fmt.Errorf("imports %s and %s both write %s", t.Name, in.Name, path)
		}
	}

	t := &plainTable{Import: in.Import, path: path, attributes: map[string]map[string]component.List[float64]{}}
	for _, v := range in.Variables {
		column := &frame.Column{Name: v.Name, Kind: store.Float}
		if v.DType == dtypeText {
			column.Kind = store.Text
		}
		t.rows.Columns = append(t.rows.Columns, column)
		t.attributes[v.Name] = v.Attrs.bounds()
	}
	j.tables = append(j.tables, t)
	return t, nil
}

func (j *job) gatherTable(ctx context.Context, in *input, table *ingest.Table) error {
	t, err := j.tableFor(in)
	if err != nil {
		return err
	}
	t.inputs = append(t.inputs, in)
	for _, f := range in.feeds {
		t.attributes[f.Name] = f.attributes
	}

	first := len(t.rows.Stamps)
	zoned := false
	err = j.parse(ctx, in, table, func(rows *ingest.Rows) error {
		zoned = rows.Zoned[0]
		if len(t.rows.Stamps)+len(rows.Lines) > store.MaxTableRows {
			return fmt.Errorf("a plain table is limited to %s rows", data.Thousands(int64(store.MaxTableRows)))
		}
		variables, err := in.byVariable(rows)
		if err != nil {
			return err
		}
		t.rows.Add(variables, nil, len(t.inputs)-1)
		return nil
	})
	if err != nil {
		return err
	}
	if len(t.rows.Stamps) == first {
		return fmt.Errorf("it has no rows for import %s", in.Name)
	}
	const utc = data.Clock(0)
	for _, row := range in.Time.toClock(t.rows.Stamps[first:], zoned, in.Time.Marks != marksStart, utc) {
		t.adjust(j.report, guessedHour, first+row)
	}
	return nil
}

// byVariable returns a batch that has the converted values of each variable in turn,
// and nil for one that the sheet lacks.
func (in *input) byVariable(rows *ingest.Rows) (*ingest.Rows, error) {
	variables := &ingest.Rows{Lines: rows.Lines, Stamps: rows.Stamps}
	for _, v := range in.Variables {
		at := slices.IndexFunc(in.feeds, func(f feed) bool { return f.Name == v.Name })
		switch {
		case at < 0 && v.DType == dtypeText:
			variables.Texts = append(variables.Texts, nil)
		case at < 0:
			variables.Numbers = append(variables.Numbers, nil)
		case v.DType == dtypeText:
			variables.Texts = append(variables.Texts, rows.Texts[in.feeds[at].column])
		default:
			values, err := in.feeds[at].convert(rows)
			if err != nil {
				return nil, err
			}
			variables.Numbers = append(variables.Numbers, values)
		}
	}
	return variables, nil
}

func (t *plainTable) adjust(report *Report, why reason, row int) {
	origin := t.rows.Origins[row]
	report.adjustRow(why, t.inputs[origin.Part], origin.Line)
}

// prepareTable runs the quality control, and compares the result with what is there.
func (j *job) prepareTable(t *plainTable) error {
	if err := j.checkPath(t.path); err != nil {
		return fmt.Errorf("import %s: %w", t.Name, err)
	}
	checked, err := j.checkTable(t)
	if err != nil {
		return fmt.Errorf("import %s: %w", t.Name, err)
	}
	if err := t.encode(checked); err != nil {
		return fmt.Errorf("import %s: %w", t.Name, err)
	}

	_, err = os.Stat(t.path)
	switch exists := err == nil; {
	case exists && (j.OnConflict == Keep || t.isStored()):
		t.columns = nil
	case exists && j.OnConflict != Replace:
		return fmt.Errorf("%w: %s exists, with other contents", ErrConflict, t.path)
	}
	return nil
}

// checkTable returns the numbers as the rules leave them. Its Rows are those of the table's own that are left.
func (j *job) checkTable(t *plainTable) (*check.Table, error) {
	t.rows.Keep(func(row int) bool {
		isSkipped := t.rows.Stamps[row] == data.NoStamp
		if isSkipped {
			t.adjust(j.report, skippedHour, row)
		}
		return !isSkipped
	})
	table := &check.Table{Stamps: t.rows.Stamps, Rows: count(len(t.rows.Stamps))}
	table.Describe = func(row int32) string {
		origin := t.rows.Origins[row]
		return t.inputs[origin.Part].where(origin.Line)
	}
	for _, c := range t.rows.Columns {
		if c.Kind != store.Text {
			v := &check.Variable{Name: c.Name, Values: c.Values, Attributes: t.attributes[c.Name]}
			table.Variables = append(table.Variables, v)
		}
	}

	if err := table.Run(t.Quality.Managers, withTime(table)...); err != nil {
		return nil, err
	}
	for _, finding := range table.Findings {
		for _, row := range finding.Dropped {
			t.adjust(j.report, failedRule(finding), int(row))
		}
		j.report.addFinding(finding, t.Name)
	}
	return table, nil
}

func withTime(table *check.Table) []*check.Variable {
	return append([]*check.Variable{table.Time()}, table.Variables...)
}

// encode sets the columns to write: the time, the variables and their flags.
func (t *plainTable) encode(checked *check.Table) (err error) {
	t.columns = []store.NamedColumn{{Name: check.TimeName, Column: store.Ints(store.Time, checked.Stamps)}}
	numbers := checked.Variables
	for i, v := range t.Variables {
		var column *store.Column
		switch v.DType {
		case dtypeText:
			column = textColumn(t.rows.Columns[i], checked.Rows)
		case dtypeInt:
			if column, err = intColumn(checked, numbers[0]); err != nil {
				return err
			}
			numbers = numbers[1:]
		default:
			column = store.Floats(numbers[0].Values)
			numbers = numbers[1:]
		}
		t.columns = append(t.columns, store.NamedColumn{Name: v.Name, Column: column})
	}

	t.tests = map[string][]data.Test{}
	for _, v := range withTime(checked) {
		if v.Flags != nil {
			name := data.FlagsPrefix + v.Name
			t.columns = append(t.columns, store.NamedColumn{Name: name, Column: store.Ints(store.Int, v.Flags)})
			t.tests[name] = v.Tests
		}
	}
	return nil
}

// textColumn returns some rows of a column of words.
func textColumn(c *frame.Column, rows []int32) *store.Column {
	texts := make([]string, len(c.Values))
	for row, word := range c.Values {
		if !data.IsNull(word) {
			texts[row] = c.Words[int(word)]
		}
	}
	return store.Texts(texts).Take(rows)
}

func intColumn(table *check.Table, v *check.Variable) (*store.Column, error) {
	const largestExact = 1 << 53 // beyond it, a float64 skips whole numbers
	column := store.Ints(store.Int, make([]int64, len(v.Values)))
	for row, value := range v.Values {
		if !data.IsNull(value) && (value != math.Trunc(value) || math.Abs(value) > largestExact) {
			return nil, fmt.Errorf("%s: %s at %s is not a whole number, and its dtype is int",
				v.Name, data.Exact(value), table.Where(row))
		}
		column.SetNumber(row, value)
	}
	return column, nil
}

// isStored reports whether the table's file has its columns already.
func (t *plainTable) isStored() bool {
	old, err := store.ReadFile(t.path)
	isSame := func(a, b store.NamedColumn) bool { return a.Name == data.Canonical(b.Name) && a.Equal(b.Column) }
	if err != nil || !slices.EqualFunc(old, t.columns, isSame) {
		return false
	}
	file, err := store.Open(t.path)
	return err == nil && (len(t.tests) == 0 || reflect.DeepEqual(file.Rows().Tests(), t.tests))
}

// checkPath refuses a place among the dataset's files, whether or not they exist yet,
// and any file that no import could have written.
func (j *job) checkPath(path string) error {
	var inputs []string
	for _, in := range j.inputs {
		inputs = append(inputs, in.file.Path)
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
	if err := store.MakeFolder(filepath.Dir(t.path)); err != nil {
		return err
	}
	return store.Replace(t.path, func(temporary string) error {
		return store.WriteChunks(temporary, names, chunks, store.Notes{Tests: t.tests})
	})
}
