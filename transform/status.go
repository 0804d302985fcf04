package transform

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
	"github.com/etd-explorer/etd/transform/internal/manifest"
)

// Status compares an aggregate folder with its inputs. Stages and Tables give the [Freshness] of
// each, and Reasons says what has changed. Fingerprint identifies the included homes and their content.
type Status = manifest.Status

// Freshness says whether outputs follow from today's inputs and settings.
type Freshness = manifest.Freshness

// The states of a table, or of all those of a stage.
const (
	NotRun    = manifest.NotRun
	UpToDate  = manifest.UpToDate
	OutOfDate = manifest.OutOfDate
	// Foreign outputs have no record of their inputs, because another program made them.
	Foreign = manifest.Foreign
	// Partial is for a stage of which only some outputs are there.
	Partial = manifest.Partial
)

// OpenDataset opens the homes and the outputs that resolved options stand for.
func OpenDataset(options Options) (*query.Dataset, error) {
	opened, err := query.Open(options.Folders, options.Review)
	if err != nil {
		return nil, err
	}
	opened.Clock = *options.Clock
	return opened, opened.KeepSample(options.Sample)
}

// CheckStatus tells which stages a run with these options would change. The index is nil
// if there is no mapped folder. Of the files, it reads those whose size or time has changed.
func CheckStatus(options Options, index *dataset.Index) (Status, error) {
	return checkStatus(options, known(index), manifest.WholeFiles)
}

// SkimStatus is [CheckStatus] for whoever goes on to read the outputs, and must not be kept waiting.
// It takes a copied output for sound by its footer, and gives no fingerprints.
func SkimStatus(options Options, index *dataset.Index) (Status, error) {
	return checkStatus(options, known(index), manifest.Footers)
}

// OpenAndSkim is [OpenDataset] and [SkimStatus]. It reads the index and the manifest side by side.
func OpenAndSkim(options Options) (*query.Dataset, Status, error) {
	var opened *query.Dataset
	var opening errgroup.Group
	opening.Go(func() (err error) {
		opened, err = OpenDataset(options)
		return err
	})
	status, err := checkStatus(options, func() (*dataset.Index, error) {
		if err := opening.Wait(); err != nil {
			return nil, err
		}
		return opened.Index, nil
	}, manifest.Footers)
	err = cmp.Or(opening.Wait(), err)
	return opened, status, err
}

func known(index *dataset.Index) func() (*dataset.Index, error) {
	return func() (*dataset.Index, error) { return index, nil }
}

func checkStatus(options Options, awaitIndex func() (*dataset.Index, error), depth manifest.Depth) (Status, error) {
	options, err := options.Resolve()
	if err != nil {
		return Status{}, err
	}
	m, err := manifest.Read(options.Folders)
	if err != nil {
		return Status{}, err
	}
	index, err := awaitIndex()
	if err != nil {
		return Status{}, err
	}

	ctx := context.Background()
	wanted := manifest.Wanted{Settings: options.Settings(), Intervals: options.request().Intervals}
	if index != nil {
		wanted.Index = index
		// Before the first run there is nothing to compare the homes with.
		if m.Homes != nil || depth == manifest.WholeFiles {
			wanted.Homes, err = fingerprint.OfHomes(ctx, options.Folders, index.Households, m.Homes)
		}
	}
	if err != nil {
		return Status{}, err
	}
	status, err := m.Status(ctx, wanted, depth)
	status.HasLeftRun = engine.HasHandout(options.Folders)
	return status, err
}

// Verify holds the outputs and the homes' tables against the manifest, and takes no shortcut. It
// returns how many outputs it checked, which is 0 without a manifest, and an error for each fault.
func Verify(ctx context.Context, options Options) (checked int, problems []error, err error) {
	m, err := manifest.Parse(options.Folders)
	if err != nil {
		return 0, nil, err
	}
	checked, problems, err = m.VerifyOutputs(ctx)
	if err != nil || m.Homes == nil || !options.Folders.HasIndex() {
		return checked, problems, err
	}
	index, err := engine.ReadIndex(options.Folders, options.Review, options.Sample)
	if err != nil {
		return checked, problems, err
	}
	ofInputs, err := m.VerifyInputs(ctx, index.Households)
	return checked, append(problems, ofInputs...), err
}
