package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/source"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/web"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/runs"
)

// mostDetails are kept of a validator's findings, and mostNotes of what the sources say.
const (
	mostDetails = 8
	mostNotes   = 24
)

// build is the state of one call to Run.
type build struct {
	Options
	*Report
	mu     sync.Mutex
	files  []string // that the sources read
	fields []store.Field
	// findings counts those of each of the record's checks.
	findings     []int
	hasMoreNotes bool
}

func (b *build) advance(share float64, activity string) {
	if b.OnProgress != nil {
		b.OnProgress(transform.Progress{Fraction: share, Activity: activity})
	}
}

func (b *build) note(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case slices.Contains(b.Notes, text):
	case len(b.Notes) < mostNotes:
		b.Notes = append(b.Notes, text)
	default:
		b.hasMoreNotes = true
	}
}

func (b *build) run(ctx context.Context, span frame.Span) error {
	inputs, err := b.fetch(ctx, span)
	if err != nil {
		return err
	}
	b.Record.Stamp("sources")
	for _, in := range inputs {
		if len(in.Parts) > 0 && b.PartitionBy != "" {
			if name, err := data.Resolve(b.PartitionBy, keyNames(in.Parts[0].Key)); err == nil {
				b.PartitionBy = name
			}
		}
	}
	if b.Table, err = newTable(b.Steps, span, inputs, b.PartitionBy); err != nil {
		return err
	}
	b.Notes = append(b.Notes, b.unmatched()...)
	for _, name := range append(labels("source_validators", b.SourceValidators), labels("validators", b.Validators)...) {
		b.Record.Checks = append(b.Record.Checks, runs.Check{Name: name, Passed: true})
		b.findings = append(b.findings, 0)
	}
	if err := b.write(ctx); err != nil {
		return err
	}
	slices.Sort(b.Notes)
	if b.hasMoreNotes {
		b.Notes = append(b.Notes, "the sources have more notes than these")
	}
	b.Record.Metrics["rows"] = float64(b.Rows)
	b.Record.Metrics["columns"] = float64(len(b.Columns))
	b.Record.Metrics["keys"] = float64(b.Frames)
	return nil
}

func (b *build) fetch(ctx context.Context, span frame.Span) (inputs []*input, err error) {
	dataset := sync.OnceValues(func() (*query.Dataset, error) {
		options, err := b.Dataset.Resolve()
		if err != nil {
			return nil, err
		}
		d, err := query.Open(options.Folders, options.Review)
		if err != nil {
			return nil, err
		}
		status, err := transform.CheckStatus(options, d.Index)
		for _, caveat := range status.Caveats(data.Calculated) {
			b.note(caveat)
		}
		d.Clock = b.Clock
		return d, err
	})
	for i, spec := range b.Transformers {
		if zoned, is := spec.Value.(*Timezone); is {
			if _, err := source.Inherit(zoned.Target, b.Timezone, nil); err != nil {
				return nil, fmt.Errorf("%s: %w", labels("transformers", b.Transformers)[i], err)
			}
		}
	}
	for i, label := range labels("sources", b.Sources) {
		b.advance(0, "fetching "+label)
		series, err := b.Sources[i].Value.Fetch(ctx, &source.Request{
			Span: span, Timezone: b.Timezone, Cache: web.Cache{Folder: b.CacheFolder, Now: b.Now}, Weather: b.Dataset.Folders.Weather, Dataset: dataset,
			Note: func(text string) { b.note(label + ": " + text) }, Input: func(path string) { b.addInput(label, path) },
		})
		if err != nil {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s: %w", label, err))
		}
		inputs = append(inputs, &input{Series: series, label: label})
	}
	return inputs, nil
}

// addInput folds a file's size and time into its source's fingerprint.
func (b *build) addInput(label, path string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if info, err := os.Stat(path); err == nil {
		b.files = append(b.files, path)
		b.Record.Inputs[label] = fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Append(nil, b.Record.Inputs[label], info.Size(), info.ModTime().UnixNano())))
	}
}

// built is a frame, with the verdict of each validator and its columns as a file has them.
type built struct {
	*frame.Frame
	verdicts []Verdict
	columns  []*store.Column
	chunks   []*store.Chunk
}

func (b *build) inspect(r *built, validators []component.Spec[Validator]) {
	for _, validator := range validators {
		r.verdicts = append(r.verdicts, validator.Value.Inspect(r.Frame))
	}
}

func (b *build) buildOne(ctx context.Context, i int, finish func(*built)) (r built, err error) {
	if r.Frame, err = b.join(ctx, i); r.Frame == nil || err != nil {
		return r, err
	}
	b.inspect(&r, b.SourceValidators)
	if b.OnInvalid == Raise && slices.ContainsFunc(r.verdicts, func(v Verdict) bool { return v.Failures != nil }) {
		return r, nil
	} else if err := b.transform(r.Frame); err != nil {
		return r, err
	}
	b.inspect(&r, b.Validators)
	finish(&r)
	return r, nil
}

// each builds the frames on all cores, and visits them in order until one is rejected.
// The validators still see the rest, so that one try names all that is wrong.
func (b *build) each(ctx context.Context, finish func(*built), visit func(*built) error) error {
	const batchCells = 8 << 20
	for from, size, cells := 0, 1, 1; from < b.Len(); from, size = from+size, min(batchCells/cells+2, 4*runtime.GOMAXPROCS(0)) {
		// The first goes alone, and leaves in the cache what the others share.
		batch := make([]built, min(size, b.Len()-from))
		err := parallel.Each(ctx, len(batch), func(i int) (err error) {
			batch[i], err = b.buildOne(ctx, from+i, finish)
			return b.blame(from+i, err)
		})
		for i := 0; i < len(batch) && err == nil; i++ {
			if r := &batch[i]; r.Frame != nil {
				cells = max(cells, len(r.Rows)*len(r.Columns))
				b.tally(r)
				if b.OnInvalid != Raise || !b.Failed() {
					b.Frames = b.Frames + 1
					b.Rows = b.Rows + int64(len(r.Rows))
					if err = b.checkFields(r); err == nil {
						err = visit(r)
					}
					err = b.blame(from+i, err)
				}
			}
		}
		if err != nil {
			return err
		}
		b.advance(float64(from+len(batch))/float64(b.Len()), "building "+cmp.Or(b.Key(from).String(), "the table"))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return b.conclude()
}

func (b *build) tally(r *built) {
	for i, verdict := range r.verdicts {
		check := &b.Record.Checks[i]
		prefix := ""
		if len(r.Key) > 0 {
			prefix = r.Key.String() + ": "
		}
		if check.Passed && verdict.Failures != nil {
			// Failures must not be crowded out by the warnings before them.
			check.Passed = false
			check.Details = check.Details[:min(len(check.Details), mostDetails/4)]
		}
		for n, text := range slices.Concat(verdict.Failures, verdict.Warnings) {
			b.findings[i]++
			if len(check.Details) < mostDetails {
				check.Details = append(check.Details, map[bool]string{false: "warning: "}[n < len(verdict.Failures)]+prefix+text)
			}
		}
	}
}

func (b *build) conclude() (err error) {
	checks := b.Record.Checks
	before := len(b.SourceValidators)
	for i := range checks {
		if more := b.findings[i] - len(checks[i].Details); more > 0 {
			checks[i].Details = append(checks[i].Details, fmt.Sprintf("and %s more", data.Thousands(int64(more))))
		}
	}
	if b.OnInvalid == Raise && slices.ContainsFunc(checks[:before], func(c runs.Check) bool { return !c.Passed }) {
		b.Record.Checks = checks[:before]
	}
	for _, check := range b.Record.Checks {
		for i := 0; i < len(check.Details) && !check.Passed && b.OnInvalid == Raise; i++ {
			err = errors.Join(err, fmt.Errorf("%w by %s: %s", transform.ErrRejected, check.Name, check.Details[i]))
		}
	}
	if err == nil && b.Frames == 0 {
		err = fmt.Errorf("the sources have no rows from %v up to %v UTC", b.span.Start, b.span.End)
		for _, note := range b.Notes {
			err = errors.Join(err, errors.New(note))
		}
	}
	return err
}
