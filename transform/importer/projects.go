package importer

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// The index's columns of the ETD's 2026 model: a home's step, and the delivery that a row is about.
const (
	frequencyColumn = "Gegevensfrequentie"
	batchColumn     = "HuisBatchIdBSV"
)

// moveRefined keeps each project on one step. A home that got a finer one joins its supplier's homes that have
// that step, or starts a project for them. Homes that all change at once keep theirs.
func (x *index) moveRefined(homes []*home) {
	former := map[*home]int64{}
	for _, h := range homes {
		if !h.wasCoarser {
			continue
		}
		if project, has := x.id(data.ProjectID, x.byID[h.id]); has {
			former[h] = project
			x.lastProject = max(x.lastProject, project)
			x.set(data.ProjectID, x.byID[h.id], "")
		}
	}
	if len(former) == 0 {
		return
	}
	x.findProjects()
	inUse := map[int64]bool{}
	for row := range x.rows {
		if project, has := x.id(data.ProjectID, row); has {
			inUse[project] = true
		}
	}
	for _, h := range homes {
		was, moves := former[h]
		if !moves {
			continue
		}
		row := x.byID[h.id]
		key := x.projectKeyOf(row, h.grid.Step)
		// Without the supplier's id of a project, only its own tells who the neighbours are.
		key.name = cmp.Or(key.name, "#"+strconv.FormatInt(was, 10))
		if _, known := x.projects[key]; !known && !inUse[was] {
			x.projects[key] = was
			inUse[was] = true
		}
		x.joinAs(row, key)
		if now := x.projects[key]; now != was {
			x.report.note(h, fmt.Sprintf("moves from project %d to project %d, since a project has one step", was, now))
		}
	}
}

// fillFrequencies notes the step of each home, spelled as etdmap does. Its default is for a home without rows.
func (x *index) fillFrequencies() {
	x.need(frequencyColumn, store.Text)
	for id, row := range x.byID {
		h := x.inHand[id]
		if x.get(frequencyColumn, row) == "" || h != nil && h.changed && (h.wasCoarser || h.wasEmpty) {
			x.set(frequencyColumn, row, data.FormatDuration(cmp.Or(x.stepOf(row), data.BaseStep)))
		}
	}
}

// fillBatches gives the rows from some row on a batch of their own, in an index that has batches.
func (x *index) fillBatches(first int) {
	if x.column(batchColumn) == nil {
		return
	}
	var last int64
	for row := range x.rows {
		if row >= first {
			x.set(batchColumn, row, strconv.FormatInt(last+1, 10))
		}
		batch, _ := x.id(batchColumn, row)
		last = max(last, batch)
	}
}
