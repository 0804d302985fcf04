package query

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
)

// Each visits the rows that match, a home or project at a time and in stored order, with a column per field.
// The columns' memory is reused for the next visit.
func (s *Scan) Each(ctx context.Context, visit func(columns []*store.Column) error) error {
	read := func(u *openUnit, field store.Field, _, earlier *store.Column) (*store.Column, error) {
		column := cmp.Or(earlier, &store.Column{})
		return column, u.readKept(field.Name, column)
	}
	return eachUnit(ctx, s, read, visit)
}

// EachEncoded is Each for writing Parquet. Where all of a home's rows match, its chunks are copied undecoded.
func (s *Scan) EachEncoded(ctx context.Context, visit func(chunks []*store.Chunk) error) error {
	var stamps store.StampChunks
	encode := func(u *openUnit, field store.Field, scratch *store.Column, _ *store.Chunk) (*store.Chunk, error) {
		allMatch := u.rows == u.whole.Reader && u.kept == nil
		if allMatch && s.available[field.Name].origin == fromTable {
			return u.whole.Carry(field, nil)
		}
		if field.Name == data.ReadingDate && u.grid.Len > 0 && u.kept == nil {
			return stamps.Of(u.grid), nil
		}
		if err := u.readKept(field.Name, scratch); err != nil {
			return nil, err
		}
		return store.EncodeNamed(field.Name, scratch), nil
	}
	// The visitor may still be writing its chunks while the next ones are made.
	return eachUnit(ctx, s, encode, func(chunks []*store.Chunk) error { return visit(slices.Clone(chunks)) })
}

// Read returns some fields of the rows that match for one of the Homes, in new memory. It is safe for concurrent use.
func (s *Scan) Read(home int, fields []store.Field) ([]*store.Column, error) {
	u := &openUnit{Scan: s, scanUnit: s.units[home]}
	defer u.close()
	if err := u.open(&store.Column{}); err != nil {
		return nil, err
	}
	columns := make([]*store.Column, len(fields))
	for i, field := range fields {
		columns[i] = &store.Column{Kind: field.Kind}
		if u.rows == nil {
			continue
		}
		if err := u.readKept(field.Name, columns[i]); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

const (
	// batchCells bounds what is read side by side to 16 MB, unless one home has more.
	batchCells = 2 << 20
	// unitsPerWorker is enough for small homes to keep all cores busy. So is one of enoughCells.
	unitsPerWorker = 4
	enoughCells    = 1 << 17
)

// producer makes something of a unit's field. It gets scratch memory,
// and what it made for the same place in the batch before.
type producer[T any] func(u *openUnit, field store.Field, scratch *store.Column, earlier T) (T, error)

// eachUnit produces each field of a few units at a time, on all cores, and visits the units in order.
func eachUnit[T any](ctx context.Context, s *Scan, produce producer[T], visit func([]T) error) error {
	scratch := make([]store.Column, runtime.GOMAXPROCS(0))
	mostUnits := unitsPerWorker * len(scratch)
	fields := len(s.Fields)
	made := make([]T, mostUnits*fields)

	var batch []*openUnit
	for units := s.units; len(units) > 0; {
		batch = s.nextBatch(units, len(scratch), shareRead(batch))
		units = units[len(batch):]
		if err := produceBatch(ctx, batch, produce, scratch, made); err != nil {
			return err
		}
		for i, u := range batch {
			if u.rows == nil {
				continue
			}
			u.noteJoined()
			if err := visit(made[i*fields:][:fields]); err != nil {
				return err
			}
		}
	}
	return nil
}

// shareRead is the part of some units' rows that lay between their first and their last match. It is 1 without any.
func shareRead(units []*openUnit) float64 {
	var read, stored int
	for _, u := range units {
		if u.rows != nil {
			read += u.rows.Len()
			stored += u.Rows.Len()
		}
	}
	return float64(read+1) / float64(stored+1)
}

// nextBatch takes the first of some units, and as many more as fit. It expects to read a share of their rows.
func (s *Scan) nextBatch(units []scanUnit, workers int, share float64) (batch []*openUnit) {
	cells := 0
	for _, unit := range units {
		isEnough := len(batch) >= workers && share*float64(cells) >= float64(workers*enoughCells)
		if isEnough || len(batch) == workers*unitsPerWorker || cells >= batchCells {
			break
		}
		batch = append(batch, &openUnit{Scan: s, scanUnit: unit})
		cells += unit.Len() * len(s.Fields)
	}
	return batch
}

// produceBatch fills made, unit by unit and field by field. It leaves no file open.
func produceBatch[T any](
	ctx context.Context, batch []*openUnit, produce producer[T], scratch []store.Column, made []T,
) error {
	defer func() {
		for _, u := range batch {
			u.close()
		}
	}()
	err := parallel.ForEach(ctx, len(scratch), len(batch), func(worker, i int) error {
		return batch[i].open(&scratch[worker])
	})
	if err != nil {
		return err
	}
	fields := batch[0].Fields
	return parallel.ForEach(ctx, len(scratch), len(batch)*len(fields), func(worker, i int) (err error) {
		if u := batch[i/len(fields)]; u.rows != nil {
			made[i], err = produce(u, fields[i%len(fields)], &scratch[worker], made[i])
		}
		return err
	})
}
