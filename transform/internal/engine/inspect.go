package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/manifest"
)

// Inspection is what was found in a project's homes, before the user's trust closes any of it.
type Inspection struct {
	Findings []faults.Finding
	// Prints has one for each home.
	Prints []faults.Print
}

// NewInspection judges the sketches of a project's homes.
func NewInspection(project int64, sketches []*faults.Sketch) *Inspection {
	inspection := &Inspection{Findings: faults.Judge(project, sketches)}
	for _, sketch := range sketches {
		own := sketch.Print
		own.Project = project
		inspection.Prints = append(inspection.Prints, own)
	}
	return inspection
}

// inspectHome is the first part of the combine stage. It adds the home's repairs to its corrections.
func (p *projectRun) inspectHome(ctx context.Context, turn parallel.Turn) (*fill.Inspector, error) {
	home := &p.project.Homes[turn.Task]
	rows, err := p.rowsOf(home)
	if err != nil {
		return nil, err
	}
	table, err := home.openStored(rows)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	inspector := p.lanes[turn.Lane].filling.Inspector()
	known := faults.Home{ID: home.ID, Clock: p.pass.Clock, Corrections: home.Corrections}
	sketch, err := inspector.Inspect(ctx, table, known, p.rules)
	if err != nil {
		return nil, err
	}
	home.Corrections = sketch.Corrections
	p.sketches[turn.Task] = sketch
	p.sound[turn.Task] = inspector.Sound()
	return inspector, nil
}

func (p *projectRun) inspectHomes(ctx context.Context) error {
	homes := p.project.Homes
	p.sketches = make([]*faults.Sketch, len(homes))
	inspect := func(ctx context.Context, turn parallel.Turn) (int64, error) {
		_, err := p.inspectHome(ctx, turn)
		return homes[turn.Task].ID, fill.Blame(homes[turn.Task].ID, err)
	}
	return parallel.InOrder(ctx, len(p.lanes), len(homes), inspect, func(_ int, id int64) error {
		return p.give(Piece{Activity: fmt.Sprintf("looking for faults in project %d, household %d", p.project.ID, id)})
	})
}

// inspect judges the project. It first looks at the homes, unless the average stage has done that on its way.
func (p *projectRun) inspect(ctx context.Context) error {
	if p.sketches == nil {
		if err := p.inspectHomes(ctx); err != nil {
			return err
		}
	}
	inspection := NewInspection(p.project.ID, p.sketches)
	p.sketches = nil
	p.findings = inspection.Findings
	return p.give(Piece{Inspection: inspection})
}

// acrossProjects is the key in the findings file of the duplicates, which come last.
const acrossProjects = math.MaxInt64

// storedFindings is a record of the findings file.
type storedFindings struct {
	Project  int64
	Clock    data.Clock
	Findings []faults.Finding
}

// inspections has the side files of a pass that reads the mapped folder.
type inspections struct {
	clock    data.Clock
	findings *sideWriter[storedFindings]
	prints   *sideWriter[[]faults.Print]
	all      Inspection
}

// create must be followed by abandon, also if it fails.
func (i *inspections) create(staging *store.Staging, clock data.Clock, run int) (err error) {
	i.clock = clock
	if i.findings, err = createSide[storedFindings](staging, findingsFile, run); err != nil {
		return err
	}
	i.prints, err = createSide[[]faults.Print](staging, printsFile, run)
	return err
}

func (i *inspections) add(project int64, found *Inspection) error {
	i.all.Findings = append(i.all.Findings, found.Findings...)
	i.all.Prints = append(i.all.Prints, found.Prints...)
	record := storedFindings{Project: project, Clock: i.clock, Findings: found.Findings}
	return errors.Join(i.findings.add(project, record), i.prints.add(project, found.Prints))
}

func (i *inspections) close() error {
	if i.findings == nil {
		return nil
	}
	err := i.add(acrossProjects, &Inspection{Findings: faults.Duplicates(i.all.Prints)})
	return errors.Join(err, i.findings.Close(), i.prints.Close())
}

func (i *inspections) abandon() {
	if i.findings != nil {
		i.findings.Abandon()
	}
	if i.prints != nil {
		i.prints.Abandon()
	}
}

// Found is what the last combine stage found. It has no project if there is no usable record of that.
type Found struct {
	ByProject  map[int64][]faults.Finding
	Duplicates []faults.Finding
}

// All returns the findings of all projects, in no order.
func (f Found) All() []faults.Finding {
	all := slices.Clone(f.Duplicates)
	for _, findings := range f.ByProject {
		all = append(all, findings...)
	}
	return all
}

// ReadFound takes the number of the last run that had the combine stage.
// It gives nothing that was judged by another clock.
func ReadFound(folders store.Folders, run int, clock data.Clock) Found {
	found := Found{ByProject: map[int64][]faults.Finding{}}
	for record, err := range findSide[storedFindings](folders, findingsFile, run).All() {
		switch {
		case err != nil, record.Clock != clock:
			return Found{}
		case record.Project == acrossProjects:
			found.Duplicates = record.Findings
		default:
			found.ByProject[record.Project] = record.Findings
		}
	}
	return found
}

// ReadPrints returns those that the last combine stage took, by project.
func ReadPrints(folders store.Folders, run int) map[int64][]faults.Print {
	byProject := map[int64][]faults.Print{}
	for prints, err := range findSide[[]faults.Print](folders, printsFile, run).All() {
		if err != nil {
			return nil
		}
		if len(prints) > 0 {
			byProject[prints[0].Project] = prints
		}
	}
	return byProject
}

// enterRepairs puts those of a combine stage in the manifest, for the stages that may run later.
func enterRepairs(m *manifest.Manifest, findings []faults.Finding) {
	m.Repairs = nil
	for _, f := range findings {
		if f.State == faults.Repaired {
			m.Repairs = append(m.Repairs, f.Line())
		}
	}
}
