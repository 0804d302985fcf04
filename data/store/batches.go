package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
)

// Package ids says what batches are, and package dataset which of them a home has.

// batchSet is where the rows of a household are.
type batchSet struct {
	home    int64
	batches []int64 // nil for all that the home has
}

// batchSets are by household. Folders points to them, so that it stays comparable.
type batchSets map[int64]batchSet

// For returns folders that read only those batches of some households that the index gave them.
func (f Folders) For(households ...data.Household) Folders {
	sets := batchSets{}
	for _, h := range households {
		if h.Metadata[ids.BatchColumn] == "" {
			continue
		}
		set := batchSet{home: ids.HomeOf(h)}
		for text := range strings.SplitSeq(h.Metadata[ids.BatchColumn], ", ") {
			if batch, err := ids.Parse(text); err == nil {
				set.batches = append(set.batches, batch)
			}
		}
		if set.batches != nil {
			sets[h.ID] = set
		}
	}
	f.batchSets = nil
	if len(sets) > 0 {
		f.batchSets = &sets
	}
	return f
}

func (f Folders) batchSetOf(id int64) batchSet {
	if f.batchSets != nil {
		if set, found := (*f.batchSets)[id]; found {
			return set
		}
	}
	return batchSet{home: id}
}

// CheckBatchSteps refuses to join batches whose rows are not equally far apart:
// the longer steps would pass for short ones with gaps between them.
func (f Folders) CheckBatchSteps(id int64) error {
	set := f.batchSetOf(id)
	stored := f.StoredBatches(set.home)
	if set.batches != nil {
		stored = slices.DeleteFunc(stored, func(batch int64) bool { return !slices.Contains(set.batches, batch) })
	}
	if len(stored) < 2 {
		return nil
	}
	var first data.Grid
	var firstBatch int64
	for _, batch := range stored {
		folder := f.batchFolder(set.home, batch)
		reader, err := openGrid(f.batchFiles(set.home, batch))
		if err != nil {
			return err
		}
		reader.Close()
		switch {
		case reader.Grid.Len < 2:
		case first.Len == 0:
			first = reader.Grid
			firstBatch = batch
		case reader.Grid.Step != first.Step:
			return fmt.Errorf("%s: its rows are %s apart, but those of batch %d are %s apart; "+
				"in the index or a review, give a %s another %s or leave it out",
				folder, data.FormatDuration(reader.Grid.Step), firstBatch, data.FormatDuration(first.Step),
				ids.BatchColumn, data.ProjectID)
		}
	}
	return nil
}
