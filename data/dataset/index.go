package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/store"
)

// MaxHouseholds is the most rows that an index or a review may have.
const MaxHouseholds = 1_000_000

// Index is the dataset's homes, in order of project and id.
type Index struct {
	Households []data.Household
	// Columns names the metadata, in the file's order.
	Columns []string
	// Strays lists homes that the review or the decisions name and the index does not, unless they were removed.
	Strays []int64
	// renumbered tells of the decisions that have followed their home to another number.
	renumbered []string

	// These name batches, for the warnings.
	unreadBatches, unlistedBatches, strayBatches []string
}

// ReadIndex reads the index, and lays over it the review, if a path is given, and then the decisions.
func ReadIndex(f store.Folders, review string) (*Index, error) {
	listed, entries, err := readListed(f)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; a mapped folder holds index.parquet and a household_<id>_table.parquet "+
			"for each home, and 'etd import FILE' makes one", err)
	}
	if err != nil {
		return nil, err
	}
	if review == "" && !listed.has(data.Include) {
		return nil, fmt.Errorf("%s: there is no column %s to say which homes to use", listed.path, data.Include)
	}
	reviewed, overrides, err := readOverrides(f, review, entries)
	if err != nil {
		return nil, err
	}

	index := &Index{Columns: slices.DeleteFunc(slices.Clone(listed.header), isEntryColumn)}
	homes := listByHome(entries)
	if listed.has(ids.BatchColumn) || reviewed.has(ids.BatchColumn) {
		index.unlistedBatches = homes.matchShards(f)
	}
	index.Strays, index.strayBatches = homes.review(overrides)
	for _, home := range slices.Sorted(maps.Keys(homes)) {
		if err := index.addHome(f, homes[home]); err != nil {
			return nil, err
		}
	}
	if err := index.checkIDs(listed.path); err != nil {
		return nil, err
	}

	if err := applyDecisions(f, index); err != nil {
		return nil, err
	}
	removed, err := ReadRemoved(f)
	if err != nil {
		return nil, err
	}
	index.Strays = slices.DeleteFunc(index.Strays, removed.Has)
	slices.SortFunc(index.Households, func(a, b data.Household) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.ID, b.ID))
	})
	return index, nil
}

// readListed reads the index as it is stored.
func readListed(f store.Folders) (*register, []entry, error) {
	listed, err := readIndexRegister(f.IndexPath())
	if err != nil {
		return nil, nil, err
	}
	entries, err := listed.entries()
	return listed, entries, err
}

// checkIDs makes sure that the id of a home in a further project is not another home's.
func (index *Index) checkIDs(path string) error {
	homes := make(map[int64]int64, len(index.Households))
	for _, h := range index.Households {
		if other, taken := homes[h.ID]; taken {
			return fmt.Errorf("%s: households %d and %d would both be %d, since one is in two projects; "+
				"give its batches one %s", path, other, ids.HomeOf(h), h.ID, data.ProjectID)
		}
		homes[h.ID] = ids.HomeOf(h)
	}
	return nil
}

// override applies the decisions. A home that is left out is so in its further projects too,
// unless there is a decision on that id.
func (index *Index) override(s *register) error {
	entries, err := s.entries()
	if err != nil {
		return err
	}
	decided := make(map[int64]entry, len(entries))
	for _, e := range entries {
		decided[e.ID] = e
	}
	known := make(map[int64]bool, len(index.Households))
	for i := range index.Households {
		h := &index.Households[i]
		known[h.ID] = true
		if e, found := decided[h.ID]; found {
			overrule(h, e)
		} else if e := decided[ids.HomeOf(*h)]; e.Status == data.LeftOut {
			overrule(h, e)
		}
	}
	for _, e := range entries {
		if !known[e.ID] {
			index.Strays = append(index.Strays, e.ID)
		}
	}
	return nil
}

// overrule takes over what a row says. A blank cell says nothing.
func overrule(h *data.Household, e entry) {
	if e.Project != data.NoProject {
		h.Project = e.Project
	}
	if e.Status != data.Unreviewed {
		h.Status = e.Status
		h.DecidedIn = e.DecidedIn
		h.Note = cmp.Or(e.Note, h.Note)
	}
}

// Warnings names the strays, and the batches that are not simply their home's. The index may be nil.
func (index *Index) Warnings() (warnings []string) {
	if index == nil {
		return nil
	}
	if len(index.Strays) > 0 {
		warnings = append(warnings, fmt.Sprintf("the review or the decisions name %s that the index does not have: %s",
			data.Count(len(index.Strays), "household"), data.Some(index.Strays)))
	}
	return slices.Concat(warnings, index.renumbered, index.batchWarnings())
}
