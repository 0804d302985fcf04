package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
)

// build is the state of one call to Run.
type build struct {
	Options
	*Report
	said remarks
	// origins has, by the path of each of the dataset's tables, the fingerprint of what it was made from.
	origins map[string]string
	// fields are the output's columns: the keys, the time and then the frames' own.
	fields []store.Field
	// findings counts those of each of the record's checks.
	findings []int
}

func (b *build) advance(share float64, activity string) {
	if b.OnProgress != nil {
		b.OnProgress(transform.Progress{Fraction: share, Activity: activity})
	}
}

func (b *build) run(ctx context.Context, span frame.Span) error {
	inputs, err := b.fetch(ctx, span)
	if err != nil {
		return err
	}
	b.Record.Stamp(sourcesList)
	// Hashing the inputs needs no more than a spare moment of a core, so it goes on beside the build.
	var hashing sync.WaitGroup
	hashing.Go(b.recordInputs)
	defer hashing.Wait()

	b.spellPartitionKey(inputs)
	b.table, err = newTable(b.Steps, span, inputs, b.PartitionBy)
	if err != nil {
		return err
	}
	b.Keys = b.table.keys
	b.startChecks()
	if err := b.write(ctx); err != nil {
		return err
	}

	b.Notes = b.allNotes()
	b.Record.Metrics["rows"] = float64(b.Rows)
	b.Record.Metrics["columns"] = float64(len(b.Columns))
	b.Record.Metrics["keys"] = float64(b.Frames)
	return nil
}

// spellPartitionKey gives PartitionBy the sources' spelling, if any of them knows it.
func (b *build) spellPartitionKey(inputs []*input) {
	for _, in := range inputs {
		if len(in.Parts) == 0 || b.PartitionBy == "" {
			continue
		}
		if name, err := data.Resolve(b.PartitionBy, keyNames(in.Parts[0].Key)); err == nil {
			b.PartitionBy = name
		}
	}
}

// built is a frame, with the verdict of each validator and its columns as a file has them.
type built struct {
	*frame.Frame
	verdicts []Verdict
	columns  []*store.Column
	chunks   []*store.Chunk
}

func (r *built) inspect(validators []component.Spec[Validator]) {
	for _, validator := range validators {
		r.verdicts = append(r.verdicts, validator.Value.Inspect(r.Frame))
	}
}

// buildOne takes a key through all steps. The result has no frame if the key has no rows.
func (b *build) buildOne(ctx context.Context, i int, finish func(*built)) (r built, err error) {
	r.Frame, err = b.table.join(ctx, i)
	if r.Frame == nil || err != nil {
		return r, err
	}
	r.inspect(b.SourceValidators)
	if b.OnInvalid == Raise && slices.ContainsFunc(r.verdicts, func(v Verdict) bool { return v.Failures != nil }) {
		return r, nil
	}
	if err := b.transform(r.Frame); err != nil {
		return r, err
	}
	r.inspect(b.Validators)
	finish(&r)
	return r, nil
}

// each builds and finishes the frames on all cores, and visits them in order until one is rejected.
// The validators still see the rest, so that one try names all that is wrong.
func (b *build) each(ctx context.Context, finish func(*built), visit func(*built) error) error {
	const (
		// A batch is in memory at once, and these cells take 64 MB.
		batchCells = 8 << 20
		// A few frames for each core even out their sizes. Two keep the work parallel, however large they are.
		framesPerCore = 4
		leastFrames   = 2
	)
	// The first frame goes alone, and leaves in the cache what the others share.
	size := 1
	mostCells := 1
	for from := 0; from < len(b.Keys); {
		batch := make([]built, min(size, len(b.Keys)-from))
		err := parallel.Each(ctx, len(batch), func(i int) (err error) {
			batch[i], err = b.buildOne(ctx, from+i, finish)
			return b.table.blame(from+i, err)
		})
		if err != nil {
			return err
		}
		for i := range batch {
			r := &batch[i]
			if r.Frame == nil {
				continue
			}
			mostCells = max(mostCells, len(r.Rows)*len(r.Columns))
			if err := b.accept(r, visit); err != nil {
				return b.table.blame(from+i, err)
			}
		}

		activity := "building " + cmp.Or(b.Keys[from].String(), "the table")
		from += len(batch)
		b.advance(float64(from)/float64(len(b.Keys)), activity)
		size = min(leastFrames+batchCells/mostCells, framesPerCore*runtime.GOMAXPROCS(0))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return b.conclude()
}

// accept counts a frame's verdicts, and visits it unless the table has been rejected.
func (b *build) accept(r *built, visit func(*built) error) error {
	b.tally(r)
	if b.OnInvalid == Raise && b.Failed() {
		return nil
	}
	b.Frames++
	b.Rows += int64(len(r.Rows))
	if err := b.checkFields(r); err != nil {
		return err
	}
	return visit(r)
}

// conclude returns why the table cannot be kept, once all frames are built.
func (b *build) conclude() error {
	if err := b.endChecks(); err != nil {
		return err
	}
	if b.Frames > 0 {
		return nil
	}
	span := b.table.span
	reasons := []error{fmt.Errorf("the sources have no rows from %v up to %v UTC", span.Start, span.End)}
	for _, note := range b.allNotes() {
		reasons = append(reasons, errors.New(note))
	}
	return errors.Join(reasons...)
}
