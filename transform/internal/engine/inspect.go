package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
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
func (p *projectRun) inspectHome(ctx context.Context, place int) error {
	home := &p.project.Homes[place]
	table, err := home.openStored(p.rows[place])
	if err != nil {
		return err
	}
	defer table.Close()
	known := faults.Home{ID: home.ID, Clock: p.pass.Clock, Corrections: home.Corrections}
	sketch, err := p.inspector.Inspect(ctx, table, known, p.rules)
	if err != nil {
		return err
	}
	home.Corrections = sketch.Corrections
	p.sketches = append(p.sketches, sketch)
	return nil
}

// inspect judges the project. It first looks at the homes, unless the average stage has done that on its way.
func (p *projectRun) inspect(ctx context.Context) error {
	for place := len(p.sketches); place < len(p.project.Homes); place++ {
		id := p.project.Homes[place].ID
		if err := p.inspectHome(ctx, place); err != nil {
			return fill.Blame(id, err)
		}
		activity := fmt.Sprintf("looking for faults in project %d, household %d", p.project.ID, id)
		if err := p.give(Piece{Activity: activity}); err != nil {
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

// ReadFound gives nothing that was judged by another clock.
func ReadFound(folders store.Folders, clock data.Clock) Found {
	found := Found{ByProject: map[int64][]faults.Finding{}}
	for _, record := range readSide[storedFindings](folders, findingsFile, data.Default) {
		switch {
		case record.Clock != clock:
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
func ReadPrints(folders store.Folders) map[int64][]faults.Print {
	byProject := map[int64][]faults.Print{}
	for _, prints := range readSide[[]faults.Print](folders, printsFile, data.Default) {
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
