package engine

import (
	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// outputs is the staged tables and side files of a pass.
type outputs struct {
	tables      tableWriters
	quality     *sideWriter[*coverage.Household]
	inspections inspections
}

// create starts the files. Also if it fails, it must be followed by abandon.
func (o *outputs) create(staging *store.Staging, pass *Pass, run int) (err error) {
	o.tables = newTableWriters(staging.Path(""), pass.Tables, pass.Settings.Layout, run)
	if pass.has(stage.Combine) {
		if err := o.inspections.create(staging, pass.Clock, run); err != nil {
			return err
		}
	}
	if pass.has(stage.Impute) {
		o.quality, err = createSide[*coverage.Household](staging, qualityFile, run)
	}
	return err
}

// close waits until all files are on disk.
func (o *outputs) close() error {
	var closing errgroup.Group
	closing.Go(o.tables.close)
	if o.quality != nil {
		closing.Go(o.quality.Close)
	}
	closing.Go(o.inspections.close)
	return closing.Wait()
}

// abandon releases the files. It does nothing after close.
func (o *outputs) abandon() {
	o.tables.abandon()
	if o.quality != nil {
		o.quality.Abandon()
	}
	o.inspections.abandon()
}

// Qualities is what a run has measured of each home.
type Qualities = SideFile[*coverage.Household]

// FindQualities takes the number of the last run that had the impute stage.
func FindQualities(folders store.Folders, run int) *Qualities {
	return findSide[*coverage.Household](folders, qualityFile, run)
}
