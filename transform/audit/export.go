package audit

import (
	"context"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
)

// ExportJob says which rows [Export] writes, and where.
type ExportJob struct {
	Query query.Query
	// Path sets the format by its extension. With [export.Stdout], CSV goes to Stdout.
	Path   string
	Stdout io.Writer
	// MayReplace, unless it is nil, can stop the export before anything is written.
	// It gets the columns to be written, and those that are held back because they may be personal.
	MayReplace func(columns, heldBack []string) error
}

// Export writes the answer to a query, and returns notes on how its table was made and whether that is
// out of date. It refuses a table that was made with another method or other bins than the resolved options ask for.
//
// It takes a dataset and not an [Audit], so that an export need not wait for one to open.
func Export(
	ctx context.Context, dataset *query.Dataset, options transform.Options, job ExportJob,
) (rows int64, columns int, notes []string, err error) {
	// Both the status and the scan read every home's footer, so they go side by side.
	var status transform.Status
	var checking errgroup.Group
	checking.Go(func() (err error) {
		status, err = transform.SkimStatus(options, dataset.Index)
		return err
	})
	scan, err := dataset.Scan(job.Query)
	statusErr := checking.Wait()
	if err != nil {
		return 0, 0, nil, err
	}
	if statusErr != nil {
		return 0, 0, nil, statusErr
	}

	table := job.Query.Table
	made, err := transform.OriginOf(dataset, status, table)
	if err != nil {
		return 0, 0, nil, err
	}
	if err := made.Check(options); err != nil {
		return 0, 0, nil, err
	}
	if job.MayReplace != nil {
		if err := job.MayReplace(export.Names(scan.Fields), scan.HeldBack()); err != nil {
			return 0, 0, nil, err
		}
	}

	rows, err = export.Write(ctx, job.Path, job.Stdout, scan.Fields, scan)
	notes = slices.Concat(made.Notes(), status.Caveats(table), dataset.Index.Warnings(), scan.Notes())
	return rows, len(scan.Fields), notes, err
}
