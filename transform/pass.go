package transform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
)

// pass runs an unbroken range of stages, project by project, from the files of the stage before.
type pass struct {
	*run
	*plan
	first, last Stage
	intervals   []data.Interval
	origin      record // of the outputs
	// meters are those that the outputs have, and imputed those of them that are selected.
	meters, imputed []data.Meter
	resampled       []string // the value columns of the resampled tables

	outputs  outputs
	averager averager
	stored   map[int64]store.Unit // the averages per project, if they are read and not computed
	totals   projectTotals
	house    household
	// stamps are those of the homes, and labels those of their intervals.
	stamps, labels stampChunks
	// These are for the analog method.
	filling  Filling
	averages ProjectAverages

	scratch []scratch // per worker
}

func (p *pass) has(stage Stage) bool { return p.first <= stage && stage <= p.last }

func (p *pass) borrows() bool { return p.has(Impute) && p.Method == Analog }

func (r *run) runPass(ctx context.Context, first, last Stage, intervals []data.Interval, index *store.Index) error {
	p := &pass{run: r, first: first, last: last, intervals: intervals, scratch: make([]scratch, r.Workers)}
	p.stamps = stampChunks{}
	p.labels = stampChunks{}
	previousInputs := r.manifest.Households
	r.advance("reading the tables' footers and stamps")
	if err := p.prepare(ctx, index); err != nil {
		return err
	}
	if !p.isSound() {
		return p.diagnose(ctx, p.Workers)
	}
	if err := p.countHomes(); err != nil {
		return err
	}
	p.noteUnreadable()
	earlier := p.openEarlier(previousInputs)
	defer earlier.close()
	defer p.outputs.abandon()
	if err := p.createOutputs(); err != nil {
		return err
	}
	for _, project := range p.projects {
		work := p.runProject
		r.project = project.id
		if earlier.has(project.id) {
			work = earlier.copyProject
		}
		if err := work(ctx, project); err != nil {
			if _, badTable := errors.AsType[*homeError](err); badTable {
				r.advance("looking for other bad tables")
				return cmp.Or(p.diagnose(ctx, p.Workers), err)
			}
			return err
		}
	}
	r.project = noProject
	r.advance("writing to disk")
	if err := p.outputs.close(); err != nil {
		return err
	}
	return p.recordOutputs()
}

// prepare makes the plan, and notes where the outputs will stem from.
func (p *pass) prepare(ctx context.Context, index *store.Index) (err error) {
	if p.first == Combine {
		err = p.planFromIndex(ctx, index)
	} else {
		err = p.planFromTable(ctx)
	}
	if p.first == Combine || p.origin.Run == 0 {
		p.origin.Rules = rulesVersion
	}
	if p.first <= Impute {
		p.origin.Limits = p.Limits
		p.origin.Meters = nil
		if len(p.Meters) < data.NumMeters {
			p.origin.Meters = p.Meters
		}
		p.origin.Method = p.Method
	}
	if p.first <= Resample {
		p.origin.Bins = p.Bins
	}
	if err != nil {
		return err
	}
	p.chooseColumns()
	if len(p.origin.Meters) > 0 && p.last >= Average {
		p.note(runNote(NoteOutputs, "only %s averaged and imputed; the other meters keep their original Diffs, gaps included", data.List(p.origin.Meters)))
	}
	if p.first == Impute {
		return p.openStoredAverages()
	}
	return nil
}

func (p *pass) chooseColumns() {
	p.meters = p.plan.meters()
	p.imputed = selected(slices.Clone(p.meters), p.Meters)
	p.resampled = data.ResampledColumns()
	for _, m := range p.meters {
		if m.IsSingleTariff() {
			p.resampled = append(p.resampled, m.Diff())
		}
	}
}

// notesFor returns what an output's footer says of it. What the pass does not decide comes from its source.
func (p *pass) notesFor(stage Stage) (notes store.Notes) {
	if len(p.projects) == 0 {
		return store.Notes{Method: string(p.origin.Method), Bins: p.origin.Bins}
	}
	source := p.projects[0].homes[0].Rows
	switch {
	case stage < Impute:
	case p.has(Impute):
		notes.Method = string(p.Method)
	default:
		notes.Method = source.Method()
	}
	switch {
	case stage < Resample:
	case p.has(Resample):
		notes.Bins = p.Bins
	default:
		notes.Bins = source.Bins()
	}
	return notes
}

func (p *pass) planFromIndex(ctx context.Context, index *store.Index) (err error) {
	var included []data.Household
	var homeless []int64
	for _, h := range index.Households {
		switch {
		case h.Status == data.LeftOut:
			p.report.LeftOut++
		case h.Status == data.Unreviewed:
			p.report.Unreviewed++
		case h.Project == data.NoProject:
			homeless = append(homeless, h.ID)
		default:
			included = append(included, h)
		}
	}
	if len(included)+len(homeless) == 0 {
		return fmt.Errorf("%s: no household is included (%d left out, %d not reviewed); set %s to true in the index or in a review workbook",
			p.Folders.IndexPath(), p.report.LeftOut, p.report.Unreviewed, data.Include)
	}
	for _, warning := range index.Warnings() {
		p.note(runNote(NoteSelection, "%s", warning))
	}
	p.manifest.Review = p.Review
	p.manifest.Households = currentInputs(p.Folders, index)
	p.origin.Inputs = digest(p.manifest.Households)
	if p.plan, err = makePlan(ctx, p.Workers, mappedHomes(included), &p.Folders, 0); err != nil {
		return err
	}
	if len(homeless) > 0 {
		p.problems = append(p.problems, fmt.Errorf("%s: %s included without a %s", p.Folders.IndexPath(), nameHouseholds(homeless), data.ProjectID))
	}
	return nil
}

func (p *pass) planFromTable(ctx context.Context) error {
	table := data.Default
	madeBy := Combine
	step := time.Duration(0)
	var needed []string
	switch p.first {
	case Calculate:
		table = data.Imputed
		madeBy = Impute
	case Resample:
		table = data.Calculated
		madeBy = Calculate
		needed = data.ResampledColumns()
	case Aggregate:
		table = p.intervals[0].Households()
		madeBy = Resample
		needed = data.ResampledColumns()
		step = p.intervals[0].Step()
	}
	units, err := p.openTable(table, madeBy)
	if err != nil {
		return err
	}
	homes := make([]*home, len(units))
	for i, unit := range units {
		homes[i] = &home{Unit: unit}
		for _, name := range needed {
			if !unit.Has(name) {
				return fmt.Errorf("%s: there is no column %s; run stage %v again", unit.Path(), name, madeBy)
			}
		}
		if unit.Project == data.NoProject || unit.Household == 0 && !unit.Has(data.HouseholdID) {
			return fmt.Errorf("%s: columns %s and %s are needed; run stage %v again", unit.Path(), data.ProjectID, data.HouseholdID, madeBy)
		}
	}
	p.origin = p.manifest.Outputs[table]
	if p.first == Aggregate && len(units) > 0 {
		p.origin.Bins = units[0].Bins()
	}
	p.plan, err = makePlan(ctx, p.Workers, homes, nil, step)
	return err
}

func (p *pass) openTable(table data.Table, madeBy Stage) ([]store.Unit, error) {
	path, found := p.tablePath(table)
	if !found {
		return nil, p.missingInput(table, madeBy)
	}
	return store.OpenTable(path)
}

func (p *pass) openStoredAverages() error {
	units, err := p.openTable(data.Averages, Average)
	if err != nil {
		return err
	}
	if theirs := p.manifest.Outputs[data.Averages].Inputs; theirs == "" {
		p.origin.Inputs = ""
	} else if p.origin.Inputs != "" && theirs != p.origin.Inputs {
		return fmt.Errorf("%s was made from other households than %s; run stage average too", data.Averages.File(), data.Default.File())
	}
	p.stored = map[int64]store.Unit{}
	for _, unit := range units {
		p.stored[unit.Project] = unit
	}
	return nil
}

// noteUnreadable names the columns that the outputs go without.
func (p *pass) noteUnreadable() {
	reasons := p.unreadableFields()
	for _, name := range slices.Sorted(maps.Keys(reasons)) {
		p.note(runNote(NoteOutputs, "the outputs go without a column: %v", reasons[name]))
	}
}

func (p *pass) countHomes() error {
	var homes int
	var rows int64
	for _, h := range p.homes {
		rows += int64(h.grid.Len)
		if h.grid.Len > 0 {
			homes++
		} else {
			p.note(Note{Kind: NoteSelection, Household: h.Household, At: data.NoStamp, Text: "left out, because its table has no rows"})
			p.report.LeftOut++
		}
	}
	if homes == 0 && p.first != Aggregate {
		return fmt.Errorf("stage %v has nothing to work on: no table has any rows", p.first)
	}
	if homes > p.report.Households {
		p.report.Households = homes
		p.report.Projects = len(p.projects)
		p.report.Rows = rows
	}
	for stage := p.first; stage <= p.last; stage++ {
		p.progress.Stages[stage].Total = p.progress.Stages[stage].Done + homes
	}
	if p.first == Aggregate {
		// Each interval is a pass of its own.
		p.progress.Stages[Aggregate].Total += homes * (len(p.Intervals) - 1 - slices.Index(p.Intervals, p.intervals[0]))
	}
	return nil
}

func (p *pass) runProject(ctx context.Context, project *project) error {
	if p.has(Average) {
		if err := p.averageProject(ctx, project); err != nil {
			return err
		}
	} else if p.has(Impute) {
		if err := p.readAverages(ctx, project); err != nil {
			return err
		}
	}
	if p.borrows() {
		if err := p.countNeighbours(ctx, project); err != nil {
			return err
		}
	}
	stages := slices.DeleteFunc(Stages(), func(s Stage) bool { return s == Average || !p.has(s) })
	if len(stages) == 0 {
		return nil
	}
	p.startTotals(project)
	for _, h := range project.homes {
		if err := p.runHousehold(ctx, project, h); err != nil {
			return err
		}
		p.advance(fmt.Sprintf("project %d, household %d", project.id, h.Household), stages...)
	}
	return p.writeTotals(ctx, project)
}

func (p *pass) recordOutputs() error {
	for stage := p.first; stage <= p.last; stage++ {
		for _, table := range stage.Tables(p.intervals) {
			if err := p.recordFile(table); err != nil {
				return err
			}
		}
	}
	for _, interval := range p.intervals {
		fits := func(pr *project) bool { return p.fits(pr, interval) }
		wasAskedFor := len(p.Intervals) < len(data.Intervals())
		if p.has(Resample) && wasAskedFor && !slices.ContainsFunc(p.projects, fits) {
			p.note(runNote(NoteOutputs, "the tables of %s have no rows: no project has a step that fits it", interval))
		}
	}
	return nil
}

func (p *pass) recordFile(table data.Table) error {
	path := p.staging.TablePath(table)
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	file := record{Written: info.ModTime().UTC()}
	file.Bytes, file.Checksum = p.outputs.files[table].writer.Written()
	file.Footer, err = store.FooterChecksum(path)
	p.record(table, p.origin, file)
	p.report.Tables = append(p.report.Tables, table)
	p.report.Bytes = p.report.Bytes + file.Bytes
	return err
}

// tasks runs jobs that each get a worker's buffers.
func (p *pass) tasks(ctx context.Context, jobs []func(*scratch) error) error {
	return parallel.ForEach(ctx, p.Workers, len(jobs), func(worker, i int) error { return jobs[i](&p.scratch[worker]) })
}
