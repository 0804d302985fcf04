package features

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/source"
)

// sharedBytes holds what the frames have in common: some hundreds of hourly columns of a year.
const sharedBytes = 96 << 20

// table is sources that have been found, and are joined one key at a time. It is safe for concurrent use.
type table struct {
	Steps
	span   frame.Span
	inputs []*input
	keys   []frame.Key
	cache  *cache.Cache
}

// input is a source's series.
type input struct {
	source.Series
	label string
	// names are those of its keys. Its parts are by key, with the values in that order.
	names []string
	parts map[string]loader
	// leads says that it has all of the table's keys, and so decides which frames there are.
	leads bool
}

// loader returns the columns of a source's part.
type loader func(context.Context) ([]*frame.Column, error)

func keyNames(key frame.Key) (names []string) {
	for _, part := range key {
		names = append(names, part.Name)
	}
	return names
}

// narrow returns the part of a key that has some names, in their order.
func narrow(key frame.Key, names []string) (part frame.Key) {
	for _, name := range names {
		part = append(part, frame.KeyPart{Name: name, Value: key.Get(name)})
	}
	return part
}

// newTable orders the keys by their values, and before that by those of one name if it is given.
func newTable(steps Steps, span frame.Span, inputs []*input, firstBy string) (*table, error) {
	for _, in := range inputs {
		if len(in.Parts) == 0 {
			return nil, fmt.Errorf("%s has no rows that fit", in.label)
		}
		in.names = keyNames(in.Parts[0].Key)
	}
	finest := slices.MaxFunc(inputs, func(a, b *input) int { return len(a.names) - len(b.names) })

	t := &table{Steps: steps, span: span, inputs: inputs, cache: cache.New(sharedBytes)}
	seen := map[string]bool{}
	for _, in := range inputs {
		if slices.ContainsFunc(in.names, func(name string) bool { return !slices.Contains(finest.names, name) }) {
			return nil, fmt.Errorf("%s goes by %v and %s by %v, so they cannot be joined",
				in.label, in.names, finest.label, finest.names)
		}
		in.leads = len(in.names) == len(finest.names)
		in.parts = map[string]loader{}
		for _, part := range in.Parts {
			in.parts[part.Key.String()] = t.loaderOf(part.Load, !in.leads)
			if key := narrow(part.Key, finest.names); in.leads && !seen[key.String()] {
				t.keys = append(t.keys, key)
				seen[key.String()] = true
			}
		}
	}
	slices.SortFunc(t.keys, func(a, b frame.Key) int { return compareKeys(a, b, firstBy) })
	return t, nil
}

func compareKeys(a, b frame.Key, firstBy string) int {
	byValue := func(x, y frame.KeyPart) int { return expr.Compare(x.Value, y.Value) }
	return cmp.Or(
		expr.Compare(a.Get(firstBy), b.Get(firstBy)),
		// As numbers 1 and 01 are equal, but each has a partition of its own.
		cmp.Compare(a.Get(firstBy), b.Get(firstBy)),
		slices.CompareFunc(a, b, byValue),
	)
}

// unmatched tells which keys each source lacks.
func (t *table) unmatched() (notes []string) {
	for _, in := range t.inputs {
		var lacking []string
		for _, key := range t.keys {
			if name := narrow(key, in.names).String(); in.parts[name] == nil {
				lacking = append(lacking, name)
			}
		}
		if lacking != nil {
			notes = append(notes, fmt.Sprintf("%s has nothing for %s", in.label, data.Some(slices.Compact(lacking))))
		}
	}
	return notes
}

// loaderOf cuts a part to the span. One that frames share is loaded once.
func (t *table) loaderOf(load loader, shared bool) loader {
	var mu sync.Mutex
	var kept []*frame.Column
	return func(ctx context.Context) (columns []*frame.Column, err error) {
		if shared {
			mu.Lock()
			defer mu.Unlock()
			if kept != nil {
				return kept, nil
			}
		}
		loaded, err := load(ctx)
		for _, c := range loaded {
			c = c.During(t.span.Start, t.span.End)
			c.Shared = shared
			columns = append(columns, c)
		}
		if shared && err == nil {
			kept = columns
		}
		return columns, err
	}
}

// frame builds a key's rows. It is nil if there are none.
func (t *table) frame(ctx context.Context, i int) (*frame.Frame, error) {
	f, err := t.join(ctx, i)
	if f != nil && err == nil {
		err = t.transform(f)
	}
	return f, t.blame(i, err)
}

// blame names a key in an error, which may be nil.
func (t *table) blame(i int, err error) error {
	if err != nil && len(t.keys[i]) > 0 {
		return fmt.Errorf("%v: %w", t.keys[i], err)
	}
	return err
}

func (t *table) join(ctx context.Context, i int) (*frame.Frame, error) {
	var all []*frame.Column
	hasRows := false
	for _, in := range t.inputs {
		columns := in.Fields
		if load := in.parts[narrow(t.keys[i], in.names).String()]; load != nil {
			var err error
			if columns, err = load(ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", in.label, err)
			}
		}
		all = append(all, columns...)
		if in.leads && slices.ContainsFunc(columns, func(c *frame.Column) bool { return len(c.Stamps) > 0 }) {
			hasRows = true
		}
	}
	if !hasRows {
		return nil, nil //nolint:nilnil // A home may have no rows in the span.
	}
	return frame.Join(t.span, t.keys[i], t.cache, all...)
}

// transform takes a frame through the transformers.
func (s Steps) transform(f *frame.Frame) error {
	for i, spec := range s.Transformers {
		if err := spec.Value.Transform(f); err != nil {
			return fmt.Errorf("%s: %w", labels(transformersList, s.Transformers)[i], err)
		}
	}
	return nil
}
