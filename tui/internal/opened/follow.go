package opened

import (
	"reflect"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/watch"
	"github.com/etd-explorer/etd/tui/internal/load"
)

// sight is how the folders were just before the dataset was last opened.
type sight struct {
	folders         store.Folders
	mapped, outputs string
}

func sightOf(folders store.Folders) *sight {
	return &sight{folders: folders, mapped: folders.MappedVersion(), outputs: folders.OutputsVersion()}
}

// Watch is the status of the workspace's watch, as it was at the last [Dataset.Look].
func (d *Dataset) Watch() watch.Status {
	if status := d.watch.Load(); status != nil {
		return *status
	}
	return watch.Status{}
}

// Look is for the background. It returns nil unless another process has changed the folders or the watch's status.
// For the folders, the change calls follow with whether there are new outputs. It does so again until that reloads.
func (d *Dataset) Look(follow func(hasNewOutputs bool)) load.Change {
	seen := d.seen.Load()
	if seen == nil {
		return nil
	}
	var change load.Change
	if status, err := watch.ReadStatus(seen.folders); err == nil && !reflect.DeepEqual(status, d.Watch()) {
		change = func() {} // any change draws the screen again
		d.watch.Store(&status)
	}
	now := sightOf(seen.folders)
	if now.mapped == seen.mapped && now.outputs == seen.outputs {
		return change
	}
	return func() {
		if d.seen.Load() == seen && !d.IsOpening() {
			follow(now.outputs != seen.outputs)
		}
	}
}
