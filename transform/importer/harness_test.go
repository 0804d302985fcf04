package importer_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
)

var (
	high     = data.ImportHigh.String()
	highDiff = data.ImportHigh.Diff()
	null     = data.Null()
)

// desk is a workspace in the current folder.
type desk struct {
	*testing.T
	folders    store.Folders
	onConflict importer.Policy
	// answers are given to the next imports, by flag.
	answers map[string]string
}

func newDesk(t *testing.T, config string) *desk {
	t.Chdir(t.TempDir())
	d := &desk{T: t, folders: store.Workspace(".")}
	d.write(pipeline.FileName, config)
	return d
}

// oneMeter is an import of the columns t and v.
func oneMeter(timeKeys, variableKeys string, more ...string) string {
	const config = `imports:
- name: s
  home: {name: h}
  time: {column: t, %s}
  variables: [{name: %s, column: v, %s}]
  %s
`
	return fmt.Sprintf(config, timeKeys, high, variableKeys, strings.Join(more, "\n  "))
}

func (d *desk) write(name, content string) string {
	storetest.Must(d, os.MkdirAll(filepath.Dir(name), 0o777))
	storetest.Must(d, os.WriteFile(name, []byte(content), 0o666))
	return name
}

// rows writes a file of the columns t and v. Each row is a time of day on a date, and a value.
func (d *desk) rows(name, date, rows string) string {
	text := "t,v\n"
	for row := range strings.FieldsSeq(rows) {
		text += date + " " + strings.Replace(row, "=", ",", 1) + "\n"
	}
	return d.write(name, text)
}

func (d *desk) try(files ...string) (*importer.Report, error) {
	file, err := pipeline.Open(".")
	if err != nil {
		return nil, err
	}
	options := file.ImportOptions(files...)
	options.OnConflict = d.onConflict
	for flag, text := range d.answers {
		storetest.Must(d, options.Answer(flag, text))
	}
	return importer.Run(d.Context(), options)
}

// imports checks that the report has some texts.
func (d *desk) imports(file string, texts ...string) *importer.Report {
	d.Helper()
	report, err := d.try(file)
	storetest.Must(d, err)
	d.wantText(strings.Join(report.Summary(), "\n"), texts)
	return report
}

// refuses checks the error, and that the mapped folder is as it was.
func (d *desk) refuses(file string, texts ...string) {
	d.Helper()
	before := d.state()
	_, err := d.try(file)
	if err == nil {
		d.Errorf("%s was imported", file)
		return
	}
	d.wantText(err.Error(), texts)
	if d.state() != before {
		d.Errorf("refusing %s changed the mapped folder", file)
	}
}

func (d *desk) state() string {
	if _, err := os.Stat("mapped"); err != nil {
		return "no folder"
	}
	return fmt.Sprint(storetest.Checksums(d, "mapped", "*"))
}

func (d *desk) wantText(got string, texts []string) {
	d.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			d.Errorf("want %q in:\n%s", text, got)
		}
	}
}

func (d *desk) table(id int64) *storetest.Table {
	return storetest.Read(d, d.folders.HouseholdPath(id))
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 || data.IsNull(a) && data.IsNull(b) }

// has checks a column of household 1, and its first stamp.
func (d *desk) has(column, start string, want ...float64) {
	d.Helper()
	table := d.table(1)
	first, _ := table.Cells[data.ReadingDate][0].(int64)
	got := table.Floats(column)
	at := time.Unix(0, first).UTC().Format("2006-01-02 15:04")
	if !strings.HasSuffix(at, start) || !slices.EqualFunc(got, want, near) {
		d.Errorf("%s is %v from %s, want %v from %s", column, got, at, want, start)
	}
}

// run runs the pipeline, and reads one of its tables.
func (d *desk) run(table data.Table) *storetest.Table {
	d.Helper()
	_, err := transform.Run(d.Context(), transform.Options{Folders: d.folders})
	storetest.Must(d, err)
	path, _ := d.folders.TablePath(table)
	return storetest.Read(d, path)
}

func sum(values []float64) float64 {
	total, _ := data.Sum(values)
	return total
}

// monday is a midnight in June.
var monday = time.Date(2024, 6, 3, 0, 0, 0, 0, time.UTC)

const quarter = 15 * time.Minute

// series writes a file with a header, and a row for each step from a start on. Cells gives those after the time.
func (d *desk) series(
	name, header string, start time.Time, step time.Duration, rows int, cells func(row int, at time.Time) any,
) string {
	text := []byte(header + "\n")
	for row := range rows {
		at := start.Add(time.Duration(row) * step)
		text = fmt.Appendf(text, "%s,%v\n", at.Format(time.DateTime), cells(row, at))
	}
	return d.write(name, string(text))
}

// totals checks the sum of a column of household 1.
func (d *desk) totals(column string, want float64) {
	d.Helper()
	if got := sum(d.table(1).Floats(column)); !near(got, want) {
		d.Errorf("%s adds up to %v, want %v", column, got, want)
	}
}

// hasRemoved checks what household 1's table says that the imports left out of the high tariff.
func (d *desk) hasRemoved(want float64) {
	d.Helper()
	rows, err := d.folders.MappedRows(1)
	storetest.Must(d, err)
	if got := rows.Removed()[data.ImportHigh]; !near(got, want) {
		d.Errorf("%v kWh is noted as removed, want %v", got, want)
	}
}

func milli(v float64) float64 { return math.Round(v*1000) / 1000 }
