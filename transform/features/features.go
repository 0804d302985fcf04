// Package features builds tables to analyse or to train on. It joins sources on
// time, and takes each home, project or other key through transformers and validators.
//
// The keys are built side by side and written in order, so memory does not depend on their number.
package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/source"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/runs"
)

// A Transformer changes a frame's rows, or its list of columns. It never changes a column, which other
// frames may share, and gives each frame the same names. It is called for several frames at the same time.
type Transformer interface {
	Transform(f *frame.Frame) error
}

// A Validator judges a frame. It is called for several at the same time.
type Validator interface {
	Inspect(f *frame.Frame) Verdict
}

// Verdict has a sentence for each thing that is wrong, and for each that is only odd.
type Verdict struct{ Failures, Warnings []string }

// Steps is the part of a pipeline file that describes a table.
type Steps struct {
	OnInvalid Policy                          `yaml:"on_invalid,omitempty"`
	Sources   []component.Spec[source.Source] `yaml:"sources,omitempty"`
	// SourceValidators see the joined sources, and Validators what the Transformers made of them.
	SourceValidators []component.Spec[Validator]   `yaml:"source_validators,omitempty"`
	Transformers     []component.Spec[Transformer] `yaml:"transformers,omitempty"`
	Validators       []component.Spec[Validator]   `yaml:"validators,omitempty"`
}

// Policy says what a validator's failure does. Empty means Warn.
type Policy string

// The policies. With Raise nothing is written.
const (
	Warn  Policy = "warn"
	Raise Policy = "raise"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Policy) UnmarshalText(text []byte) error {
	if data.OneOf(p, text, Warn, Raise) != nil {
		return fmt.Errorf("%q is neither warn nor raise", text)
	}
	return nil
}

// Options describes a build.
type Options struct {
	Steps
	// From and To are the first and the last date or moment, both included, as a [data.Calendar] reads them.
	From, To string
	// Start and End may take their place. They differ in one thing: an End with a time of day is not included.
	Start, End string
	// Timezone is where days begin. Without one, that is in UTC.
	Timezone data.Zone
	// Now is when today is. If it is zero, the machine's time tells.
	Now time.Time

	// Dataset says where the homes and the weather are, and where the record goes.
	Dataset transform.Options
	// Clock is that of the dataset's stamps.
	Clock data.Clock
	// CacheFolder keeps the services' answers. If it is empty none are kept, and the weather folder gets no new files.
	CacheFolder string
	// File is the pipeline file, if there is one. Like all else that the build reads, Out must not touch it.
	File string

	// Out is a file as for package export, whose "-" goes to Stdout, or with PartitionBy a folder.
	// Empty writes nothing, and leaves no record.
	Out         string
	Stdout      io.Writer
	PartitionBy string
	// CheckReplace, if set, may refuse to write Out once the columns are known. See [export.CheckReplace].
	CheckReplace func(columns, heldBack []string) error
	// Settings describes the steps in the record.
	Settings map[string]string
	// OnProgress, if set, is called from one goroutine at a time.
	OnProgress func(transform.Progress)
}

// Validate reports options that no data could be built with.
func (o Options) Validate() error {
	if _, err := o.parseSpan(); err != nil {
		return err
	}
	switch {
	case o.PartitionBy != "" && (o.Out == "" || export.CheckPath(o.Out) == nil):
		return errors.New("partitions go in a folder, and the output names none")
	case o.PartitionBy == "" && o.Out != "":
		return export.CheckPath(o.Out)
	}
	return nil
}

// ErrNoSources is what [Run] returns for options without any.
var ErrNoSources = errors.New("the pipeline file has no sources; " +
	"to start with, add the line 'sources: [EtdSource]', or see examples/hourly.yaml in the manual")

// Run builds the table. An earlier output is replaced only if it succeeds.
func Run(ctx context.Context, options Options) (*Report, error) {
	options.Now = cmp.Or(options.Now, time.Now())
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if len(options.Sources) == 0 {
		return nil, ErrNoSources
	}
	span, _ := options.parseSpan() // Validate has tried it.

	b := &build{Options: options, Report: &Report{Record: newRecord(options, span), out: options.Out}}
	err := b.run(ctx, span)
	var recordIn store.Folders
	if options.Out != "" {
		recordIn = options.Dataset.Folders
	}
	if problem := b.Record.End(recordIn, err); problem != nil {
		b.Notes = append(b.Notes, "the run could not be recorded: "+problem.Error())
	}
	if err != nil {
		return nil, err
	}
	return b.Report, nil
}

func newRecord(options Options, span frame.Span) *runs.Record {
	record := runs.New("features", options.Dataset.Environment, transform.Version())
	maps.Copy(record.Settings, options.Settings)
	record.Settings["start"] = span.Start.String() + " UTC"
	record.Settings["end"] = span.End.String() + " UTC"
	record.Settings["timezone"] = span.Zone.String()
	record.Settings["out"] = filepath.ToSlash(options.Out)
	if options.PartitionBy != "" {
		record.Settings["partition_by"] = options.PartitionBy
	}
	return record
}
