package publish

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
)

// project is one that has enough homes, with what may go out of it at each time.
type project struct {
	id    int64
	homes []data.Household
	// stretches are in order. Nothing may go out before the first, or in the last.
	stretches []stretch

	// finest is the shortest interval that it has a table of, and counts has that table's values per column.
	finest data.Interval
	counts []count
}

// stretch lasts until the next one starts. No home changes its state in it.
type stretch struct {
	from data.Stamp
	open columnSet
	// regrouped has the columns whose mean is of other homes than in the stretch before.
	regrouped columnSet
}

type count struct{ values, withheld int }

// judgeProjects finds the columns of the project tables, and when each may go out.
func (p *publication) judgeProjects() error {
	scan, err := p.audit.Scan(query.Query{Table: p.intervals[len(p.intervals)-1].Projects()})
	if err != nil {
		return err
	}
	p.columns = columnsAmong(export.Names(scan.Fields))
	findings, err := p.audit.Findings(p.ctx)
	if err != nil {
		return err
	}
	for _, id := range p.audit.ProjectIDs {
		homes := p.audit.Included(id)
		if len(homes) < p.MinHomes {
			continue
		}
		changes := make([][]change, len(homes))
		err := parallel.Each(p.ctx, len(homes), func(i int) (err error) {
			changes[i], err = p.changesOf(homes[i].ID, findings)
			return err
		})
		if err != nil {
			return err
		}
		stretches := p.columns.stretchesOf(slices.Concat(changes...), p.MinHomes)
		p.projects = append(p.projects, &project{id: id, homes: homes, stretches: stretches})
	}
	return nil
}

// stretchesOf follows the changes of all of a project's homes through time.
func (all columns) stretchesOf(changes []change, minHomes int) (stretches []stretch) {
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	homes := map[state]int{}
	known := map[string]columnSet{}
	var regrouped columnSet
	for i, c := range changes {
		homes[c.from]--
		homes[c.to]++
		if homes[c.from] == 0 {
			delete(homes, c.from)
		}
		regrouped |= c.from.in ^ c.to.in
		if i+1 < len(changes) && changes[i+1].at == c.at {
			continue
		}

		classes := classesOf(homes)
		for i := range classes {
			classes[i].homes = min(classes[i].homes, minHomes) // more change nothing, and would be judged anew
		}
		key := fmt.Sprint(classes)
		if _, isKnown := known[key]; !isKnown {
			known[key] = all.open(classes, minHomes)
		}
		stretches = append(stretches, stretch{from: c.at, open: known[key], regrouped: regrouped})
		regrouped = 0
	}
	return stretches
}

// openIn returns the columns that may go out for an interval: those that may in each of its steps, and are of the
// same homes throughout. An hour is then just the sum of its quarters, and taking one from the other tells nothing.
func (p *project) openIn(label data.Stamp, length time.Duration) columnSet {
	next := sort.Search(len(p.stretches), func(i int) bool { return p.stretches[i].from > label })
	if next == 0 {
		return 0
	}
	open := p.stretches[next-1].open
	for _, s := range p.stretches[next:] {
		if s.from >= label.Add(length) {
			break
		}
		open &= s.open &^ s.regrouped
	}
	return open
}
