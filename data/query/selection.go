package query

import (
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Selection is one household's or project's rows of a table, on their grid.
type Selection struct {
	data.Placement
	// Fields are the table's columns, less the keys.
	Fields []store.Field

	key   selectionKey
	rows  store.Rows
	cache *Cache
}

type selectionKey struct {
	table data.Table
	id    int64
}

// Select returns a household's rows or, from a project table, a project's.
func (d *Dataset) Select(table data.Table, id int64) (*Selection, error) {
	key := selectionKey{table, id}
	return Cached(d.Cache, key, func() (*Selection, int, error) {
		rows, err := d.rows(table, id)
		if err != nil {
			return nil, 0, err
		}
		var step time.Duration
		if interval, ok := IntervalOf(table); ok {
			step = interval.Step()
		}
		if step == 0 && rows.Len() == 1 {
			step = d.stepOfNeighbours(table, id)
		}
		frame, err := rows.OpenGrid(step)
		if err != nil && step == 0 && table != Mapped {
			// The rows of a sample are too far apart to show their step.
			frame, err = rows.OpenGrid(data.BaseStep)
		}
		if err != nil {
			return nil, 0, err
		}
		frame.Close()
		if frame.Grid.Len == 0 {
			return nil, 0, fmt.Errorf("%s: the table has no rows", rows.Path())
		}
		fields := slices.DeleteFunc(rows.Fields(), func(f store.Field) bool {
			return data.IsKey(f.Name) || data.IsScratch(f.Name) || f.Kind == store.List
		})
		const bytesPerField = 200 // in the footer that rows keeps
		return &Selection{Placement: frame.Placement, Fields: fields, key: key, rows: rows, cache: d.Cache}, 4*len(frame.Source) + bytesPerField*len(fields), nil
	})
}

// stepOfNeighbours is the step that a run gives a household with a single row, or 0.
func (d *Dataset) stepOfNeighbours(table data.Table, id int64) time.Duration {
	households, _ := d.Households()
	at := slices.IndexFunc(households, func(h data.Household) bool { return h.ID == id })
	for _, h := range households {
		if at < 0 || h.Project != households[at].Project || h.Status != data.Included || slices.Contains(ProjectTables(), table) {
			continue
		}
		if rows, err := d.rows(table, h.ID); err == nil && rows.Len() > 1 {
			if neighbour, err := d.Select(table, h.ID); err == nil {
				return neighbour.Grid.Step
			}
		}
	}
	return 0
}

func (d *Dataset) rows(table data.Table, id int64) (store.Rows, error) {
	if !d.Has(table) {
		return store.Rows{}, fmt.Errorf("there is no %s yet", table)
	}
	if table == Mapped {
		return d.Folders.MappedRows(id)
	}
	units, err := d.units[table]()
	unit, found := units[id]
	if err == nil && !found {
		what := "household"
		if slices.Contains(ProjectTables(), table) {
			what = "project"
		}
		err = fmt.Errorf("%s %d is not in %s", what, id, table)
	}
	return unit.Rows, err
}

// Has reports whether the table has a column.
func (s *Selection) Has(name string) bool { return s.rows.Has(name) }

// Bins are those of a resampled table.
func (s *Selection) Bins() data.Bins { return s.rows.Bins() }

// AllNull reports whether the footer shows that a column has no values.
func (s *Selection) AllNull(name string) bool { return s.rows.AllNull(name) }

// SurelyPositive reports whether the footers prove that a column has a value above 0.
func (s *Selection) SurelyPositive(name string) bool { return s.rows.SurelyPositive(name) }

// Open gives uncached access to the rows. Close the frame after use.
func (s *Selection) Open() (*store.GridReader, error) { return s.rows.OpenPlaced(s.Placement) }

// Column returns a column as its own kind. It is shared, and must not be changed.
func (s *Selection) Column(name string) (*store.Column, error) {
	field, found := s.rows.Field(name)
	if !found {
		return nil, fmt.Errorf("%s has no column %s", s.key.table, name)
	}
	return s.read(field)
}

// Series returns a numeric column, or nulls if the table lacks it. It is shared, and must not be changed.
func (s *Selection) Series(name string) ([]float64, error) {
	column, err := s.read(store.Field{Name: name, Kind: store.Float})
	if err != nil {
		return nil, err
	}
	return column.Floats(), nil
}

func (s *Selection) read(field store.Field) (*store.Column, error) {
	type columnKey struct {
		selectionKey
		store.Field
	}
	return Cached(s.cache, columnKey{s.key, field}, func() (*store.Column, int, error) {
		frame, err := s.Open()
		if err != nil {
			return nil, 0, err
		}
		defer frame.Close()
		column := &store.Column{}
		err = frame.Read(field, column)
		return column, column.Bytes(), err
	})
}
