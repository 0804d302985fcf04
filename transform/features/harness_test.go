package features_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// bench is a workspace in the current folder, in which no service has its real address.
type bench struct {
	*testing.T
	start, end, out, partitionBy string
	now                          time.Time
	report                       *features.Report
}

func newBench(t *testing.T, start, end string) *bench {
	t.Chdir(t.TempDir())
	for _, service := range []string{"ENTSOE", "OPENMETEO", "KNMI"} {
		t.Setenv("ETD_"+service+"_URL", "none")
	}
	t.Setenv("ENTSOE_API_KEY", secret)
	return &bench{T: t, start: start, end: end, out: "-", now: time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)}
}

func (b *bench) write(name, content string) {
	storetest.Must(b, os.MkdirAll(filepath.Dir(name), 0o777))
	storetest.Must(b, os.WriteFile(name, []byte(content), 0o666))
}

func (b *bench) read(path string) string {
	content, err := os.ReadFile(path)
	storetest.Must(b, err)
	return string(content)
}

// series writes a.csv, with a column v that has some values at a step from a moment in UTC. A dash is an empty cell.
func (b *bench) series(from string, step time.Duration, values string) {
	at, err := time.Parse("2006-01-02 15:04", from)
	storetest.Must(b, err)
	text := []byte("time_utc,v\n")
	for value := range strings.FieldsSeq(values) {
		text = fmt.Appendf(text, "%s,%s\n", at.Format(time.DateTime), value)
		at = at.Add(step)
	}
	b.write("a.csv", string(text))
}

const fromFile = "sources: [{class: CsvSource, params: {file_path: a.csv}}]\n"

// sheet is a table as CSV has it, by column.
type sheet struct {
	*testing.T
	names []string
	cells map[string][]string
}

func (b *bench) try(config string) (*sheet, error) {
	b.write(pipeline.FileName, config)
	file, err := pipeline.Open(".")
	if err != nil {
		return nil, err
	}
	dataset, err := file.Options("")
	storetest.Must(b, err)
	options, err := file.FeatureOptions(dataset)
	storetest.Must(b, err)
	var out strings.Builder
	options.Start = b.start
	options.End = b.end
	options.Out = b.out
	options.PartitionBy = b.partitionBy
	options.Stdout = &out
	options.Now = b.now
	if b.report, err = features.Run(b.Context(), options); err != nil || out.Len() == 0 {
		return nil, err
	}
	return parseSheet(b.T, out.String()), nil
}

func parseSheet(t *testing.T, text string) *sheet {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	storetest.Must(t, err)
	s := &sheet{t, rows[0], map[string][]string{}}
	for _, row := range rows[1:] {
		for i, cell := range row {
			s.cells[s.names[i]] = append(s.cells[s.names[i]], cell)
		}
	}
	return s
}

func (b *bench) build(config string) *sheet {
	b.Helper()
	s, err := b.try(config)
	storetest.Must(b, err)
	return s
}

func (b *bench) refuses(config string, texts ...string) {
	b.Helper()
	_, err := b.try(config)
	b.wantText(fmt.Sprint(err), texts...)
}

func (b *bench) reports(texts ...string) {
	b.Helper()
	b.wantText(strings.Join(b.report.Summary(), "\n"), texts...)
}

func (b *bench) wantText(got string, texts ...string) {
	b.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) || strings.Contains(got, secret) {
			b.Errorf("want %q, and no key, in:\n%s", text, got)
		}
	}
}

func (s *sheet) numbers(name string) (values []float64) {
	s.Helper()
	if s.cells[name] == nil {
		s.Fatalf("%s is not among %v", name, s.names)
	}
	for _, cell := range s.cells[name] {
		v, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			v = data.Null()
		}
		values = append(values, v)
	}
	return values
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 || data.IsNull(a) && data.IsNull(b) }

// has checks a column's numbers. A dash is a null.
func (s *sheet) has(name, values string) *sheet {
	s.Helper()
	want := (&sheet{s.T, nil, map[string][]string{name: strings.Fields(values)}}).numbers(name)
	if got := s.numbers(name); !slices.EqualFunc(got, want, near) {
		s.Errorf("%s is %v, want %v", name, got, want)
	}
	return s
}

// at checks some cells, each given as name=text, in the first row that has a time.
func (s *sheet) at(stamp string, cells ...string) *sheet {
	s.Helper()
	row := -1
	for i := 0; i < len(s.names) && row < 0; i++ {
		row = slices.Index(s.cells[s.names[i]], stamp+":00")
	}
	for _, cell := range cells {
		name, want, _ := strings.Cut(cell, "=")
		if row < 0 || s.cells[name] == nil || strings.TrimSuffix(s.cells[name][row], ".0") != want {
			s.Errorf("want %s at %s, which is row %d of %.300v", cell, stamp, row,
				fmt.Sprint(s.cells[name][max(row, 0):]))
		}
	}
	return s
}

func (s *sheet) rows(want int) *sheet {
	s.Helper()
	if got := len(s.cells[s.names[0]]); got != want {
		s.Errorf("there are %d rows, want %d", got, want)
	}
	return s
}
