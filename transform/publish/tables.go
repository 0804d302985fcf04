package publish

import (
	"cmp"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
)

// inFileOrder has the places of the columns as the pipeline's tables order them: the meters, and then the totals.
func (all columns) inFileOrder() []int {
	rank := func(c column) int {
		if c.Role == data.RoleDerived {
			return data.NumMeters + int(c.Derived)
		}
		return int(c.Meter)
	}
	places := make([]int, len(all))
	for c := range places {
		places[c] = c
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Compare(rank(all[a]), rank(all[b])) })
	return places
}

func (all columns) fields() (fields []store.Field) {
	for _, c := range all.inFileOrder() {
		fields = append(fields, store.Field{Name: all[c].Name, Kind: store.Float})
	}
	return fields
}

// writeTable writes a row group for each of some parts. A part without columns is passed over.
func (p *publication) writeTable(
	name string, fields []store.Field, parts int, part func(i int) ([]*store.Column, error),
) error {
	w, err := store.Create(p.path(name), fields)
	if err != nil {
		return err
	}
	defer w.Abandon()
	options := p.audit.Options
	if err := w.SetNotes(store.Notes{Method: string(options.Method), Bins: options.Bins}); err != nil {
		return err
	}
	for i := range parts {
		columns, err := part(i)
		if err != nil {
			return err
		}
		if len(columns) == 0 || columns[0].Len() == 0 {
			continue
		}
		chunks := make([]*store.Chunk, len(columns))
		err = parallel.Each(p.ctx, len(columns), func(c int) error {
			chunks[c] = store.Encode(columns[c])
			return nil
		})
		if err != nil {
			return err
		}
		if err := w.Append(chunks); err != nil {
			return err
		}
	}
	return w.Close()
}

func (p *publication) writeProjectTables() error {
	fields := slices.Concat(
		[]store.Field{{Name: data.ProjectID, Kind: store.Int}, {Name: data.ReadingDate, Kind: store.Time}},
		p.columns.fields(),
		[]store.Field{{Name: data.HouseholdCount, Kind: store.Int}})
	for _, interval := range p.intervals {
		rowsOf := func(i int) ([]*store.Column, error) { return p.projectRows(p.projects[i], interval) }
		if err := p.writeTable(interval.Projects().File(), fields, len(p.projects), rowsOf); err != nil {
			return err
		}
	}
	return nil
}

// means is a project's rows of one table.
type means struct {
	*query.Selection
	// open has the columns that may go out in each row.
	open []columnSet
}

// meansOf is nil if the project's step is too long for an interval.
func (p *publication) meansOf(project *project, interval data.Interval) (*means, error) {
	held, err := p.audit.Holds(interval.Projects(), project.id)
	if err != nil || !held {
		return nil, err
	}
	rows, err := p.audit.Select(interval.Projects(), project.id)
	if err != nil {
		return nil, err
	}
	m := &means{Selection: rows, open: make([]columnSet, rows.Grid.Len)}
	for row := range m.open {
		m.open[row] = project.openIn(rows.Grid.At(row), interval.Step())
	}
	return m, nil
}

// published returns a column with nulls where it may not go out.
func (m *means) published(c int, name string) (values []float64, counted count, err error) {
	stored, err := m.Series(name)
	values = slices.Clone(stored)
	for row, v := range values {
		if data.IsNull(v) {
			continue
		}
		counted.values++
		if !m.open[row].has(c) {
			values[row] = data.Null()
			counted.withheld++
		}
	}
	return values, counted, err
}

// projectRows leaves out the rows of too few homes, whose number alone would tell when one of them began.
func (p *publication) projectRows(project *project, interval data.Interval) ([]*store.Column, error) {
	m, err := p.meansOf(project, interval)
	if m == nil {
		return nil, err
	}
	homes, err := m.Series(data.HouseholdCount)
	if err != nil {
		return nil, err
	}
	var kept []int
	var stamps []data.Stamp
	var counts []int64
	for row, n := range homes {
		if n >= float64(p.MinHomes) {
			kept = append(kept, row)
			stamps = append(stamps, m.Grid.At(row))
			counts = append(counts, int64(n))
		}
	}

	ids := slices.Repeat([]int64{project.id}, len(kept))
	columns := []*store.Column{store.Ints(store.Int, ids), store.Ints(store.Time, stamps)}
	counted := make([]count, len(p.columns))
	for _, c := range p.columns.inFileOrder() {
		var values []float64
		if values, counted[c], err = m.published(c, p.columns[c].Name); err != nil {
			return nil, err
		}
		for at, row := range kept {
			values[at] = values[row]
		}
		columns = append(columns, store.Floats(values[:len(kept)]))
	}
	if project.finest == "" {
		project.finest = interval
		project.counts = counted
	}
	return append(columns, store.Ints(store.Int, counts)), nil
}
