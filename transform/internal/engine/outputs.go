package engine

import (
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// outputs is the staged files of a pass. Each is written behind the computation, one row group at a time.
type outputs struct {
	files       map[data.Table]*output
	quality     *sideWriter[*coverage.Household]
	inspections inspections
}

type output struct {
	path    string
	writer  *store.Writer
	writing errgroup.Group
}

// create starts the files. Also if it fails, it must be followed by abandon.
func (o *outputs) create(staging *store.Staging, pass *Pass, run int) (err error) {
	o.files = map[data.Table]*output{}
	for _, table := range pass.Tables {
		file := &output{path: staging.TablePath(table.Name)}
		file.writer, err = store.Create(file.path, table.Fields)
		if err != nil {
			return err
		}
		o.files[table.Name] = file
		if err := file.writer.SetNotes(table.notes()); err != nil {
			return err
		}
	}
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

// append waits for the table's previous row group, and starts on this one.
func (o *outputs) append(group RowGroup) error {
	file := o.files[group.Table]
	if err := file.writing.Wait(); err != nil {
		return err
	}
	file.writing.Go(func() error { return file.writer.Append(group.Chunks) })
	return nil
}

// close waits until all files are on disk.
func (o *outputs) close() error {
	var closing errgroup.Group
	for _, file := range o.files {
		closing.Go(func() error {
			if err := file.writing.Wait(); err != nil {
				return err
			}
			return file.writer.Close()
		})
	}
	if o.quality != nil {
		closing.Go(o.quality.Close)
	}
	closing.Go(o.inspections.close)
	return closing.Wait()
}

// abandon releases the files. It does nothing after close.
func (o *outputs) abandon() {
	for _, file := range o.files {
		_ = file.writing.Wait()
		file.writer.Abandon()
	}
	if o.quality != nil {
		o.quality.Abandon()
	}
	o.inspections.abandon()
}

// describe identifies a file that is closed.
func (file *output) describe() (described manifest.File, err error) {
	info, err := os.Stat(file.path)
	if err != nil {
		return described, err
	}
	described.Written = info.ModTime().UTC()
	described.Bytes, described.Checksum = file.writer.Written()
	described.Footer, err = store.FooterChecksum(file.path)
	return described, err
}
