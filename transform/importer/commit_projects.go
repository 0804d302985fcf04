package importer

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
)

// projectKey tells a supplier's homes apart by their step too, since a project has one.
type projectKey struct {
	homeKey
	step time.Duration
}

// stepOf is 0 for a home without rows.
func (x *index) stepOf(row int) time.Duration {
	id, _ := x.id(data.HouseholdID, row)
	if h := x.inHand[id]; h != nil && h.grid.Len > 0 {
		return h.grid.Step
	}
	table, err := x.job.openStored(id)
	if err != nil {
		return 0 // a run reports it
	}
	defer table.Close()
	if table.Grid.Len == 0 {
		return 0
	}
	return table.Grid.Step
}

func (x *index) projectKeyOf(row int, step time.Duration) projectKey {
	return projectKey{homeKey: keyOf(x.get(data.Supplier, row), x.get(data.SupplierProjectID, row)), step: step}
}

// findProjects notes each project under its step, and under 0 for the homes that have none yet.
func (x *index) findProjects() {
	if x.projects != nil {
		return
	}
	x.projects = map[projectKey]int64{}
	seen := map[int64]bool{}
	for row := range x.rows {
		if project, has := x.id(data.ProjectID, row); has && !seen[project] {
			step := x.stepOf(row)
			seen[project] = step > 0
			x.lastProject = max(x.lastProject, project)
			for _, key := range []projectKey{x.projectKeyOf(row, step), x.projectKeyOf(row, 0)} {
				x.projects[key] = cmp.Or(x.projects[key], project)
			}
		}
	}
}

// join puts a home in the project that its supplier's project id and its step stand for.
func (x *index) join(row int) { x.joinAs(row, x.projectKeyOf(row, x.stepOf(row))) }

func (x *index) joinAs(row int, key projectKey) {
	anyStep := projectKey{homeKey: key.homeKey}
	if _, known := x.projects[key]; !known {
		x.lastProject++
		x.projects[key] = x.lastProject
		x.projects[anyStep] = cmp.Or(x.projects[anyStep], x.lastProject)
	}
	x.set(data.ProjectID, row, strconv.FormatInt(x.projects[key], 10))
}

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
			note := fmt.Sprintf("moves from project %d to project %d, since a project has one step", was, now)
			x.job.report.note(h, note)
		}
	}
}
