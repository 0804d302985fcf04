// Package features builds tables to analyse or to train on. It joins sources on
// time, and takes each household, project or other key through transformers and validators.
//
// The keys are built side by side and written in order, so memory does not depend on their number.
package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/source"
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
	*p = Policy(strings.ToLower(string(text)))
	if *p != Warn && *p != Raise {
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

	// Dataset says where the homes and the weather are, and whose records the build joins. Clock is that of its stamps.
	Dataset transform.Options
	Clock   data.Clock
	// CacheFolder keeps the services' answers. Empty means that none are kept.
	CacheFolder string
	// File is the pipeline file, if there is one. Like all else that the build reads, Out must not touch it.
	File string

	// Out is a file as for package export, whose "-" goes to Stdout, or with PartitionBy a folder. Empty writes nothing, and leaves no record.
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
	_, err := o.parseSpan()
	if o.Out != "" && o.PartitionBy == "" {
		err = cmp.Or(err, export.CheckPath(o.Out))
	} else if o.PartitionBy != "" && (o.Out == "" || export.CheckPath(o.Out) == nil) {
		err = cmp.Or(err, errors.New("partitions go in a folder, and the output names none"))
	}
	return err
}

// Report is the outcome of a build.
type Report struct {
	// Table can build any of its frames again.
	*Table
	Frames  int
	Rows    int64
	Columns []string
	// Partitions names those that were replaced.
	Partitions []string
	Notes      []string
	// Record has the validators' results, also if it was not saved.
	Record *runs.Record
	out    string
}

// ErrNoSources is what [Run] returns for options without any.
var ErrNoSources = errors.New("the pipeline file has no sources; to start with, add the line 'sources: [EtdSource]', or see examples/hourly.yaml in the manual")

// Run builds the table. An earlier output is replaced only if it succeeds.
func Run(ctx context.Context, options Options) (*Report, error) {
	options.Now = cmp.Or(options.Now, time.Now())
	if err := options.Validate(); err != nil {
		return nil, err
	} else if len(options.Sources) == 0 {
		return nil, ErrNoSources
	}
	span, _ := options.parseSpan()
	b := &build{Options: options, Report: &Report{out: options.Out, Record: runs.New("features", options.Dataset.Environment, transform.Version())}}
	record := b.Record
	for name, text := range options.Settings {
		record.Settings[name] = text
	}
	record.Settings["start"] = span.Start.String() + " UTC"
	record.Settings["end"] = span.End.String() + " UTC"
	record.Settings["timezone"] = span.Zone.String()
	record.Settings["out"] = filepath.ToSlash(options.Out)
	if options.PartitionBy != "" {
		record.Settings["partition_by"] = options.PartitionBy
	}
	err := b.run(ctx, span)
	if err != nil {
		transform.Conclude(record, err)
	}
	record.Stamp(runs.Total)
	if options.Out != "" && options.Dataset.Folders.Aggregate != "" {
		if problem := record.Write(options.Dataset.Folders); problem != nil {
			record.Number = 0
			b.Notes = append(b.Notes, "the run could not be recorded: "+problem.Error())
		}
	}
	if err != nil {
		return nil, err
	}
	return b.Report, nil
}

// Summary tells in some lines what was made, and what the validators said.
func (r *Report) Summary() (lines []string) {
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	for _, check := range r.Record.Checks {
		lines = append(lines, check.Name+" "+map[bool]string{true: "passed", false: "FAILED"}[check.Passed])
		for _, detail := range check.Details {
			lines = append(lines, "  "+detail)
		}
	}
	if r.Record.Number > 0 {
		lines = append(lines, "recorded as run "+r.Record.ID())
	}
	text := fmt.Sprintf("%s of %s", data.Count(int(r.Rows), "row"), data.Count(len(r.Columns), "column"))
	if key := r.Key(0); len(key) > 0 {
		text += fmt.Sprintf(", for %s of %s", data.Count(r.Frames, "value"), key[len(key)-1].Name)
	}
	switch {
	case r.Partitions != nil:
		text = fmt.Sprintf("wrote %s, to %s in %s", text, data.Count(len(r.Partitions), "partition"), r.out)
	case r.out == "" || r.out == export.Stdout:
		text = "built " + text
	default:
		text = fmt.Sprintf("wrote %s, to %s", text, r.out)
	}
	return append(lines, fmt.Sprintf("%s in %.2f s", text, r.Record.Seconds[runs.Total]))
}

// Failed reports whether any validator did.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Record.Checks, func(c runs.Check) bool { return !c.Passed })
}

// labels names components by their list and class, and numbers the second of a class.
func labels[K any](list string, specs []component.Spec[K]) (names []string) {
	counts := map[string]int{}
	for _, spec := range specs {
		name := list + "." + cmp.Or(spec.Class, fmt.Sprintf("%T", spec.Value))
		counts[name]++
		if counts[name] > 1 {
			name += fmt.Sprint("#", counts[name])
		}
		names = append(names, name)
	}
	return names
}
