package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/store"
)

// Package ids says what batches are. This file turns the rows of an index that has them into households.

// startColumn is the one piece of metadata that comes from a household's first batch, and not from its last.
const startColumn = "Startdatum"

// listing is the rows of an index, by home and in order of batch.
type listing map[int64][]entry

func listByHome(entries []entry) listing {
	homes := listing{}
	for _, e := range entries {
		homes[e.ID] = append(homes[e.ID], e)
	}
	for _, rows := range homes {
		slices.SortFunc(rows, byBatch)
	}
	return homes
}

func byBatch(a, b entry) int { return cmp.Compare(a.batch, b.batch) }

// matchShards lets a row without a batch stand for the home's stored batches that have no row.
// It returns the stored batches that no row stands for.
func (homes listing) matchShards(f store.Folders) (unlisted []string) {
	for _, home := range slices.Sorted(maps.Keys(homes)) {
		rows := homes[home]
		stored := slices.DeleteFunc(f.StoredBatches(home), func(batch int64) bool {
			return slices.ContainsFunc(rows, func(e entry) bool { return e.batch == batch })
		})
		if rows[0].batch != ids.NoBatch || len(stored) == 0 {
			for _, batch := range stored {
				unlisted = append(unlisted, nameBatch(home, batch))
			}
			continue
		}
		for _, batch := range stored {
			row := rows[0]
			row.batch = batch
			rows = append(rows, row)
		}
		homes[home] = slices.SortedFunc(slices.Values(rows[1:]), byBatch)
	}
	return unlisted
}

func nameBatch(home, batch int64) string { return fmt.Sprintf("batch %d of household %d", batch, home) }

// review lays a review's rows over the index's. It returns the homes and the batches that the index lacks.
func (homes listing) review(reviewed []entry) (strayHomes []int64, strayBatches []string) {
	// What is said of a whole home comes first, since a word on one batch is more exact.
	for _, e := range slices.SortedStableFunc(slices.Values(reviewed), byBatch) {
		rows := homes[e.ID]
		if rows == nil {
			strayHomes = append(strayHomes, e.ID)
			continue
		}
		if e.batch == ids.NoBatch {
			overruleHome(rows, e)
			continue
		}
		at := slices.IndexFunc(rows, func(row entry) bool { return row.batch == e.batch })
		if at < 0 && rows[0].batch == ids.NoBatch {
			// The home's only table is this batch, for all we know.
			row := rows[0]
			row.batch = e.batch
			homes[e.ID] = append(rows, row)
			at = len(rows)
		}
		if at < 0 {
			strayBatches = append(strayBatches, nameBatch(e.ID, e.batch))
			continue
		}
		overrule(&homes[e.ID][at].Household, e)
	}
	for home, rows := range homes {
		if len(rows) > 1 && rows[0].batch == ids.NoBatch {
			homes[home] = rows[1:]
		}
	}
	return strayHomes, strayBatches
}

// overruleHome applies a row about a whole home. To include a home does not bring back one batch that was left out.
func overruleHome(rows []entry, e entry) {
	allLeftOut := !slices.ContainsFunc(rows, func(row entry) bool { return row.Status != data.LeftOut })
	for i := range rows {
		if rows[i].Status != data.LeftOut || allLeftOut {
			overrule(&rows[i].Household, e)
		}
	}
}

// addHome adds a household for each project in which a home has batches to read.
func (index *Index) addHome(f store.Folders, rows []entry) error {
	home := rows[0].ID
	if len(rows) == 1 && rows[0].batch == ids.NoBatch {
		index.Households = append(index.Households, rows[0].Household)
		return nil
	}
	differs := func(e entry) bool { return e.Project != rows[0].Project || e.Status != rows[0].Status }
	if slices.ContainsFunc(rows, differs) && len(f.StoredBatches(home)) == 0 {
		return fmt.Errorf("%s: the batches of household %d differ in %s or %s, but its table does not tell them apart",
			f.HouseholdPath(home), home, data.ProjectID, data.Include)
	}
	var projects [][]entry
	status := bestStatus(rows)
	for _, row := range rows {
		if row.Status != status {
			index.unreadBatches = append(index.unreadBatches, nameBatch(home, row.batch))
			continue
		}
		at := slices.IndexFunc(projects, func(batches []entry) bool { return batches[0].Project == row.Project })
		if at < 0 {
			at = len(projects)
			projects = append(projects, nil)
		}
		projects[at] = append(projects[at], row)
	}
	for i, batches := range projects {
		h := joinBatches(batches)
		if i > 0 {
			if home >= ids.MaxWithParts {
				return fmt.Errorf("%s: household %d is in two projects, and its id is too large for that",
					f.IndexPath(), home)
			}
			h.ID = ids.OfPart(home, batches[0].batch)
			h.Metadata[ids.PartOfColumn] = strconv.FormatInt(home, 10)
			index.addColumn(ids.PartOfColumn)
		}
		index.addColumn(ids.BatchColumn)
		index.Households = append(index.Households, h)
	}
	return nil
}

// bestStatus is that of the batches to read. A home that is not included can still be looked at.
func bestStatus(rows []entry) data.Status {
	for _, status := range []data.Status{data.Included, data.Unreviewed} {
		if slices.ContainsFunc(rows, func(e entry) bool { return e.Status == status }) {
			return status
		}
	}
	return data.LeftOut
}

func joinBatches(batches []entry) data.Household {
	h := batches[0].Household
	h.Metadata = map[string]string{}
	var numbers []int64
	for _, e := range batches {
		maps.Copy(h.Metadata, e.Metadata)
		h.Note = cmp.Or(e.Note, h.Note)
		numbers = append(numbers, e.batch)
	}
	if start, found := batches[0].Metadata[startColumn]; found {
		h.Metadata[startColumn] = start
	}
	h.Metadata[ids.BatchColumn] = data.List(numbers)
	return h
}

func (index *Index) addColumn(name string) {
	if !slices.Contains(index.Columns, name) {
		index.Columns = append(index.Columns, name)
	}
}

// batchWarnings tells what became of the batches that are not simply their home's.
func (index *Index) batchWarnings() (warnings []string) {
	add := func(what string, cases []string) {
		if len(cases) > 0 {
			warnings = append(warnings, what+": "+data.Some(cases))
		}
	}
	var parts []string
	for _, h := range index.Households {
		if home := ids.HomeOf(h); home != h.ID {
			parts = append(parts, fmt.Sprintf("household %d is %d in project %d", home, h.ID, h.Project))
		}
	}
	add("a home with batches in several projects has an id in each", parts)
	add("not read, since it is left out or not reviewed", index.unreadBatches)
	add("not read, since the index does not list it", index.unlistedBatches)
	add("the review names a batch that the index does not have", index.strayBatches)
	return warnings
}
