package features

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

// keyKind is Int if every value of a key is a whole number as it stands.
func (b *build) keyKind(name string) store.Kind {
	for _, key := range b.Keys {
		if kind, _ := store.Parse(key.Get(name)); kind != store.Int {
			return store.Text
		}
	}
	return store.Int
}

// findFields takes them from the first frame with rows. A partition's key is in its folder's name alone.
func (b *build) findFields(ctx context.Context) (keys int, err error) {
	f, err := b.firstFrame(ctx)
	if f == nil || err != nil {
		// Going through all frames tells why, and lets the sources' validators speak first.
		if reason := b.check(ctx); reason != nil {
			return 0, reason
		}
		return 0, err
	}
	for _, part := range f.Key {
		if part.Name != b.PartitionBy {
			b.fields = append(b.fields, store.Field{Name: part.Name, Kind: b.keyKind(part.Name)})
		}
	}
	keys = len(b.fields)
	b.fields = append(b.fields, store.Field{Name: f.Time, Kind: store.Time})
	for _, c := range f.Columns {
		b.fields = append(b.fields, store.Field{Name: c.Name, Kind: c.Kind})
	}
	for _, field := range b.fields {
		b.Columns = append(b.Columns, field.Name)
	}
	return keys, nil
}

func (b *build) firstFrame(ctx context.Context) (*frame.Frame, error) {
	for i := range b.Keys {
		if f, err := b.Frame(ctx, i); f != nil || err != nil {
			return f, err
		}
	}
	return nil, nil //nolint:nilnil // No key may have rows in the span.
}

// check builds every frame for the validators alone.
func (b *build) check(ctx context.Context) error {
	return b.each(ctx, func(*built) {}, func(*built) error { return nil })
}

// checkFields refuses a frame that does not fit the output, once that has its fields.
func (b *build) checkFields(r *built) error {
	if b.fields == nil {
		return nil
	}
	names := append([]string{r.Time}, r.Names()...)
	if keys := len(b.Columns) - len(names); keys < 0 || !slices.Equal(b.Columns[keys:], names) {
		return errors.New("it has other columns than the keys before it")
	}
	return nil
}

// stream is the table as a source for package export.
type stream struct {
	*build
	keyFields []store.Field
}

// stored returns the columns that a frame has in a file, each through a function.
// Those that frames share go through it once.
func stored[T any](s stream, f *frame.Frame, convert func(*store.Column) T) (all []T) {
	once := func(key any, column func() *store.Column) T {
		return frame.Once(f, key, f.Rows, func() (T, int) { return convert(column()), 8 * len(f.Rows) })
	}
	for _, field := range s.keyFields {
		column := &store.Column{}
		column.Repeat(field.Kind, f.Key.Get(field.Name), len(f.Rows))
		all = append(all, convert(column))
	}
	all = append(all, once("rows", func() *store.Column { return store.Ints(store.Time, f.Rows) }))
	for i, c := range f.Columns {
		column := func() *store.Column {
			// A key without one of the sources lacks what would have kept a column whole.
			cast := *c
			if n := len(s.keyFields) + 1 + i; n < len(s.fields) && c.IsNumber() {
				cast.Kind = s.fields[n].Kind
			}
			return f.Stored(&cast)
		}
		if c.Shared {
			all = append(all, once(c, column))
		} else {
			all = append(all, convert(column()))
		}
	}
	return all
}

// Each implements export.Source.
func (s stream) Each(ctx context.Context, visit func([]*store.Column) error) error {
	return s.each(ctx, func(r *built) {
		r.columns = stored(s, r.Frame, func(c *store.Column) *store.Column { return c })
	}, func(r *built) error { return visit(r.columns) })
}

// EachEncoded implements export.Source.
func (s stream) EachEncoded(ctx context.Context, visit func([]*store.Chunk) error) error {
	return s.each(ctx, s.encode, func(r *built) error { return visit(r.chunks) })
}

func (s stream) encode(r *built) { r.chunks = stored(s, r.Frame, store.Encode) }

// write builds the table, to wherever it is to go.
func (b *build) write(ctx context.Context) error {
	if err := b.checkPartitionKey(); err != nil {
		return err
	}
	keys, err := b.findFields(ctx)
	if err != nil {
		return err
	}
	if b.Out == "" {
		return b.check(ctx)
	}
	if b.Out != export.Stdout {
		if err := b.checkOut(); err != nil {
			return err
		}
	}

	rows := stream{build: b, keyFields: b.fields[:keys]}
	if b.PartitionBy != "" {
		return rows.writePartitions(ctx)
	}
	if b.CheckReplace != nil {
		if err := b.CheckReplace(b.Columns, b.said.heldBack); err != nil {
			return err
		}
	}
	_, err = export.Write(ctx, b.Out, b.Stdout, b.fields, rows)
	return err
}

func (b *build) checkPartitionKey() error {
	names := keyNames(b.Keys[0])
	switch {
	case b.PartitionBy == "", slices.Contains(names, b.PartitionBy):
		return nil
	case len(names) == 0:
		return fmt.Errorf("the table has no key %s to partition by; a source's by gives it one", b.PartitionBy)
	default:
		return fmt.Errorf("no such key to partition by: %w", data.Unknown(b.PartitionBy, names))
	}
}
