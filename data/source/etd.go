package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
)

// etdSource is a query on the workspace's dataset. It has a part for each home or project.
type etdSource struct {
	Table string `yaml:"table"`
	// Columns are by default the energy that the resampled tables have.
	Columns      component.List[string] `yaml:"columns,omitempty,flow"`
	Where        string                 `yaml:"where,omitempty"`
	WithMetadata bool                   `yaml:"with_metadata,omitempty"`
	WithWeather  bool                   `yaml:"with_weather,omitempty"`
	// Unit is kWh per step, or kW for its mean power.
	Unit   string            `yaml:"unit,omitempty"`
	Rename map[string]string `yaml:"rename,omitempty"`
	Prefix string            `yaml:"prefix,omitempty"`
}

// Validate implements the loader's check.
func (s *etdSource) Validate() error {
	if !slices.Contains([]string{"", "kwh", "kw"}, strings.ToLower(s.Unit)) {
		return errors.New("the unit is kWh or kW")
	}
	_, err := query.ParseTable(s.Table)
	return err
}

// Fetch implements Source.
func (s *etdSource) Fetch(_ context.Context, r *Request) (Series, error) {
	d, err := r.Dataset()
	if err != nil {
		return Series{}, err
	}
	q, err := s.queryFor(r.Span, d.Clock)
	if err != nil {
		return Series{}, err
	}
	scan, err := d.Scan(q)
	if err != nil {
		return Series{}, err
	}
	if scan.Empty() {
		return Series{}, fmt.Errorf("%s has no rows from %v to %v that match", q.Table, r.Start, r.End)
	}
	for _, note := range scan.Notes() {
		r.Note(note)
	}
	r.HoldBack(scan.HeldBack()...)
	path, _ := d.Folders.TablePath(q.Table)
	if q.Table == query.Mapped {
		path = d.Folders.IndexPath()
	}
	r.Input(path)

	reader := &etdReader{etdSource: s, dataset: d, table: q.Table, scan: scan}
	if err := reader.findFields(); err != nil {
		return Series{}, err
	}
	series := Series{Fields: reader.fields}
	for i, home := range scan.Homes() {
		key := projectKey(home.Project)
		id := home.Project
		if !query.IsProjectTable(q.Table) {
			key = append(key, frame.KeyPart{Name: data.HouseholdID, Value: strconv.FormatInt(home.ID, 10)})
			id = home.ID
		}
		load := func(context.Context) ([]*frame.Column, error) { return reader.load(i, id) }
		series.Parts = append(series.Parts, Part{Key: key, Load: load})
	}
	return series, nil
}

func projectKey(project int64) frame.Key {
	return frame.Key{{Name: data.ProjectID, Value: strconv.FormatInt(project, 10)}}
}

func (s *etdSource) queryFor(span frame.Span, clock data.Clock) (query.Query, error) {
	table, err := query.ParseTable(s.Table)
	if table == query.Fine {
		err = fmt.Errorf("the table %s has no steps, so a feature table cannot join it", table)
	}
	q := query.Query{Table: table, Columns: s.Columns, Where: s.Where, Metadata: s.WithMetadata, Weather: s.WithWeather}
	if table == data.Calculated && q.Columns == nil {
		q.Columns = data.ResampledColumns()
	}
	// A stamp may be up to a step after the start of its period, and the longest step is an hour.
	offset := time.Duration(clock)
	q.Period = data.Period{First: span.Start.Add(offset), Last: span.End.Add(offset + time.Hour)}
	return q, err
}

// etdReader turns the homes or the projects of a scan into columns.
type etdReader struct {
	*etdSource
	dataset *query.Dataset
	table   data.Table
	scan    *query.Scan
	// stored are the scan's columns without the keys, and fields what each of them becomes.
	stored []store.Field
	fields []*frame.Column
}

func (r *etdReader) findFields() error {
	r.stored = slices.DeleteFunc(slices.Clone(r.scan.Fields), func(f store.Field) bool { return data.IsKey(f.Name) })
	names, err := renamed(r.stored, r.Rename)
	if err != nil {
		return err
	}
	for i, field := range r.stored {
		c := &frame.Column{Name: prefixed(r.Prefix, names[i]), Kind: kindOf(field.Kind)}
		if data.Describe(field.Name).PerStep() && !r.inPower(field.Name) {
			c.Nature = frame.Amount
		}
		r.fields = append(r.fields, c)
	}
	return nil
}

// load reads one of the scan's homes or projects, by its place in the scan and its id.
func (r *etdReader) load(place int, id int64) ([]*frame.Column, error) {
	read, err := r.scan.Read(place, append([]store.Field{{Name: data.ReadingDate, Kind: store.Time}}, r.stored...))
	if err != nil {
		return nil, err
	}
	selection, err := r.dataset.Select(r.table, id)
	if err != nil {
		return nil, err
	}

	// The resampled tables have the starts of their periods, and the others the ends.
	step := selection.Grid.Step
	toStart := -step
	if _, resampled := query.IntervalOf(r.table); resampled {
		toStart = query.IntervalOffset(step, selection.Bins())
	}
	shift := toStart - time.Duration(r.dataset.Clock)
	stamps := read[0].Stamps()
	for row := range stamps {
		stamps[row] = stamps[row].Add(shift)
		if row > 0 && stamps[row] <= stamps[row-1] {
			return nil, fmt.Errorf("%s is not in order of time at row %d; the combine stage makes a table that is",
				r.table, row+1)
		}
	}

	var columns []*frame.Column
	for i, from := range read[1:] {
		c := *r.fields[i]
		c.Stamps = stamps
		c.Step = step
		c.Values, c.Words = valuesOf(from, c.Kind)
		if r.inPower(r.stored[i].Name) {
			perHour := 1 / step.Hours()
			for row, amount := range c.Values {
				c.Values[row] = data.Round12(amount * perHour)
			}
		}
		columns = append(columns, &c)
	}
	return columns, nil
}

func (s *etdSource) inPower(name string) bool {
	v := data.Describe(name)
	return strings.EqualFold(s.Unit, "kW") && v.PerStep() && v.Unit == data.KWh
}

// renamed returns the fields' names, with some replaced.
func renamed(fields []store.Field, rename map[string]string) (names []string, err error) {
	for _, field := range fields {
		names = append(names, field.Name)
	}
	old := slices.Clone(names)
	for from, to := range rename {
		at, err := (&ingest.Table{Header: old}).Column(from, data.Canonical(from))
		if err != nil {
			return old, fmt.Errorf("rename: %w", err)
		}
		names[at] = to
	}
	return names, nil
}

// valuesOf returns a stored column's cells as a frame's column of a kind holds them. Floats keep their memory.
func valuesOf(stored *store.Column, kind store.Kind) (values []float64, texts []string) {
	if stored.Kind == store.Float {
		return stored.Floats(), nil
	}
	values = data.Nulls(stored.Len())
	var seen words
	for row := range values {
		switch {
		case stored.IsNull(row):
		case kind == store.Text:
			values[row] = seen.number(stored.Text(row))
		case kind == store.Time:
			values[row] = frame.Seconds(stored.Stamps()[row])
		default:
			values[row] = float64(stored.Ints()[row])
		}
	}
	return values, seen.list
}
