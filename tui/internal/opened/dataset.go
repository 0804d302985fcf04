// Package opened keeps the dataset open, and assesses its homes in the background.
package opened

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/transform/watch"
	"github.com/etd-explorer/etd/tui/internal/load"
)

// Dataset is the dataset as it was last opened, with the triage of its homes.
type Dataset struct {
	// Audit is nil until a dataset has opened. After that it is the last one that did.
	Audit *audit.Audit

	workspace *pipeline.Workspace
	loop      *load.Loop
	changed   func()

	generation int
	opening    load.Latest[int, *audit.Audit]
	triage     triage

	// Unlike all else, these are also used in the background.
	seen  atomic.Pointer[sight]
	watch atomic.Pointer[watch.Status]
}

// New returns a dataset that is not yet open. Changed is called whenever its homes or their triage change.
func New(ws *pipeline.Workspace, loop *load.Loop, changed func()) *Dataset {
	return &Dataset{workspace: ws, loop: loop, changed: changed}
}

// Reload has the dataset opened again, because its files or the settings may have changed.
func (d *Dataset) Reload() { d.generation++ }

// Generation rises with each [Dataset.Reload].
func (d *Dataset) Generation() int { return d.generation }

// ReloadIfReplaced opens the dataset again if an error says that another process has replaced its files.
func (d *Dataset) ReloadIfReplaced(err error) {
	if d.isSettled() && errors.Is(err, store.ErrChanged) {
		d.Reload()
	}
}

// IsOpening reports whether the dataset is being opened, for the first time or again.
func (d *Dataset) IsOpening() bool { return d.opening.Pending() }

// Err says why the last attempt to open the dataset failed.
func (d *Dataset) Err() error { return d.opening.Err() }

func (d *Dataset) isSettled() bool {
	_, settled := d.opening.Current()
	return settled
}

// Request starts to open the dataset if that is due, and takes one into use that has opened.
func (d *Dataset) Request() {
	ws := *d.workspace
	earlier := d.Audit
	d.opening.Need(d.loop, d.generation, func(context.Context) (*audit.Audit, error) { return d.open(ws, earlier) })

	a, ok := d.opening.Current()
	if !ok || a == d.Audit {
		return
	}
	d.Audit = a
	d.workspace.Options = a.Options
	d.triage.reset(a)
	d.changed()
	d.loop.Go(func(context.Context) load.Change {
		// Reading the widest footers now makes the first plot as quick as the others. That plot reports any error.
		_, _ = a.Holds(data.Calculated, 0)
		_, _ = a.Holds(data.Imputed, 0)
		return nil
	})
}

// open takes over what an earlier audit, which may be nil, has found.
func (d *Dataset) open(ws pipeline.Workspace, earlier *audit.Audit) (*audit.Audit, error) {
	ws, err := ws.Resolve()
	d.seen.Store(sightOf(ws.Options.Folders))
	if err != nil {
		return nil, err
	}
	options := ws.Options
	a, err := audit.Open(options)
	if err != nil || a.Index == nil {
		return a, err
	}
	if earlier != nil {
		a.Inherit(earlier)
	}
	return a, dataset.Record(options.Folders, options.Review)
}
