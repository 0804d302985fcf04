package query

import (
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/store"
)

// Selection reads one home's or project's columns of a table, on their grid and through the dataset's cache.
// It holds no values itself.
type Selection struct {
	data.Placement
	// Rows are those that are stored. They answer from the footers, as Has and AllNull do.
	store.Rows
	// Fields are the table's columns, less the keys.
	Fields []store.Field

	key   selectionKey
	cache *cache.Cache
	// open is set if the rows are edited.
	open func() (*store.GridReader, error)
}

type selectionKey struct {
	table data.Table
	id    int64
	edit  string
}

// Select returns a home's rows or, from a project table, a project's.
func (d *Dataset) Select(table data.Table, id int64) (*Selection, error) {
	key := selectionKey{table: table, id: id}
	return cache.Get(d.Cache, key, func() (*Selection, int, error) {
		rows, err := d.rows(table, id)
		if err != nil {
			return nil, 0, err
		}
		placement, err := d.place(rows, key)
		if err != nil {
			return nil, 0, err
		}
		fields := slices.DeleteFunc(rows.Fields(), func(f store.Field) bool {
			return data.IsKey(f.Name) || data.IsScratch(f.Name) || f.Kind == store.List
		})

		const (
			bytesPerRow   = 4   // of a table that is not on its grid already
			bytesPerField = 200 // in the footer that rows keeps
		)
		bytes := bytesPerRow*len(placement.Source) + bytesPerField*len(fields)
		return &Selection{Placement: placement, Rows: rows, Fields: fields, key: key, cache: d.Cache}, bytes, nil
	})
}

// place reads the stamps of some rows, to put them on their grid.
func (d *Dataset) place(rows store.Rows, key selectionKey) (data.Placement, error) {
	var step time.Duration
	if interval, resampled := IntervalOf(key.table); resampled {
		step = interval.Step()
	} else if rows.Len() == 1 {
		step = d.stepOfNeighbours(key.table, key.id)
	}
	reader, err := rows.OpenGrid(step)
	if err != nil && step == 0 && key.table != Mapped {
		// The rows of a sample are too far apart to show their step.
		reader, err = rows.OpenGrid(data.BaseStep)
	}
	if err != nil {
		return data.Placement{}, err
	}
	reader.Close()
	if reader.Grid.Len == 0 {
		return data.Placement{}, fmt.Errorf("%s: the table has no rows", rows.Path())
	}
	return reader.Placement, nil
}

// stepOfNeighbours is the step that a run gives a home with a single row, or 0.
func (d *Dataset) stepOfNeighbours(table data.Table, id int64) time.Duration {
	households, _ := d.Households()
	at := slices.IndexFunc(households, func(h data.Household) bool { return h.ID == id })
	if at < 0 || IsProjectTable(table) {
		return 0
	}
	for _, h := range households {
		if h.Project != households[at].Project || h.Status != data.Included {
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
	if table == Fine {
		return store.Rows{}, errOffGrid
	}
	if !d.Has(table) {
		return store.Rows{}, fmt.Errorf("there is no %s yet", table)
	}
	if table == Mapped {
		return d.Folders.MappedRows(id)
	}
	if unit, found, err := d.unit(table, id); found || err != nil {
		return unit.Rows, err
	}
	if IsProjectTable(table) {
		return store.Rows{}, fmt.Errorf("project %d is not in %s", id, table)
	}
	return store.Rows{}, fmt.Errorf("household %d is not in %s", id, table)
}

// Open gives uncached access to the rows. Close the reader after use.
func (s *Selection) Open() (*store.GridReader, error) {
	if s.open != nil {
		return s.open()
	}
	return s.OpenPlaced(s.Placement)
}

// Edited returns the selection as another reader shows it, on a grid. The name tells that edit from others.
func (s *Selection) Edited(name string, grid data.Grid, open func() (*store.GridReader, error)) *Selection {
	edited := *s
	edited.key.edit = name
	edited.Placement = data.Placement{Grid: grid}
	edited.open = open
	return &edited
}

// Column returns a column as its own kind. It is shared, and must not be changed.
func (s *Selection) Column(name string) (*store.Column, error) {
	field, found := s.Field(name)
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
	return cache.Get(s.cache, columnKey{selectionKey: s.key, Field: field}, func() (*store.Column, int, error) {
		reader, err := s.Open()
		if err != nil {
			return nil, 0, err
		}
		defer reader.Close()
		column := &store.Column{}
		err = reader.Read(field, column)
		return column, column.Bytes(), err
	})
}

// AllNull reports whether the footer says that a column has no value. It cannot tell of rows that are edited.
func (s *Selection) AllNull(name string) bool { return s.open == nil && s.Rows.AllNull(name) }
