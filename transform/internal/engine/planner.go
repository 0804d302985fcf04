package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// mostHomesInFiles keeps the footer of a single file, which every reader must parse whole, near a gigabyte.
const mostHomesInFiles = 100_000

// planning is a plan, with what only the job needs to know of it.
type planning struct {
	Plan
	survey       *survey
	origin       manifest.Origin  // of the outputs
	source       store.Notes      // of the table that the pass reads
	fingerprints map[int64]string // of the projects, if the pass reads the mapped folder
}

// plan makes that of a range of stages. If tables are bad, the error names all of them.
func (j *Job) plan(ctx context.Context, first, last stage.Stage, intervals []data.Interval) (*planning, error) {
	p := &planning{}
	p.Pass = Pass{
		First:     first,
		Last:      last,
		Settings:  j.request.Settings,
		Intervals: intervals,
		Clock:     j.request.Clock,
		Decisions: j.request.Folders.DecisionsPath(),
	}
	survey := j.surveyIndex
	if first != stage.Combine {
		survey = j.surveySource
	}
	if err := survey(ctx, p); err != nil {
		return nil, err
	}
	p.addOwnSettings()
	if len(p.origin.Meters) > 0 && last >= stage.Average {
		j.notef(NoteOutputs, "only %s averaged and imputed; the other meters keep their original Diffs, gaps included",
			data.List(p.origin.Meters))
	}
	if first == stage.Impute {
		if err := j.findAverages(p); err != nil {
			return nil, err
		}
	}
	if !p.survey.isSound() {
		return nil, p.survey.diagnose(ctx, j.request.Workers)
	}

	p.Pass.Fields = p.survey.fields
	p.Pass.Meters = p.survey.meters()
	p.addProjects()
	p.addTables()
	return p, nil
}

// surveyIndex starts a plan from the mapped folder.
func (j *Job) surveyIndex(ctx context.Context, p *planning) (err error) {
	included, homeless := j.sortIndex()
	indexPath := j.request.Folders.IndexPath()
	if len(included)+len(homeless) == 0 {
		return fmt.Errorf("%s: no household is included (%d left out, %d not reviewed); "+
			"set %s to true in the index or in a review workbook",
			indexPath, j.Result.LeftOut, j.Result.Unreviewed, data.Include)
	}
	if len(included) > mostHomesInFiles && j.request.Settings.Layout != data.Parts {
		return fmt.Errorf("%s: %s homes is over the limit of %s for single files; use --layout parts",
			indexPath, data.Thousands(int64(len(included))), data.Thousands(mostHomesInFiles))
	}
	for _, warning := range j.index.Warnings() {
		j.notef(NoteSelection, "%s", warning)
	}

	p.origin = manifest.Origin{Rules: manifest.Rules, Inputs: j.homes.Whole()}
	p.survey, err = surveyMapped(ctx, j.request.Workers, j.request.Folders, included)
	if err != nil {
		return err
	}
	for _, h := range p.survey.homes {
		h.Input = j.homes[h.ID]
	}
	if len(homeless) > 0 {
		p.survey.problems = append(p.survey.problems,
			fmt.Errorf("%s: %s included without a %s", indexPath, manifest.NameHomes(homeless), data.ProjectID))
	}
	p.fingerprints = j.homes.ByProject()
	return nil
}

// sortIndex returns the included homes, with and without a project, and counts the others.
func (j *Job) sortIndex() (included []data.Household, homeless []int64) {
	for _, h := range j.index.Households {
		switch {
		case h.Status == data.LeftOut:
			j.Result.LeftOut++
		case h.Status == data.Unreviewed:
			j.Result.Unreviewed++
		case h.Project == data.NoProject:
			homeless = append(homeless, h.ID)
		default:
			included = append(included, h)
		}
	}
	return included, homeless
}

// sourceOf returns the table in which a pass finds the homes. A zero step is found from their stamps.
func sourceOf(pass *Pass) (table data.Table, step time.Duration) {
	switch pass.First {
	case stage.Calculate:
		return data.Imputed, 0
	case stage.Resample:
		return data.Calculated, 0
	case stage.Aggregate:
		return pass.Intervals[0].Households(), pass.Intervals[0].Step()
	}
	return data.Default, 0
}

// surveySource starts a plan from the output of an earlier stage.
func (j *Job) surveySource(ctx context.Context, p *planning) (err error) {
	table, step := sourceOf(&p.Pass)
	p.Pass.Source, err = j.needTable(table)
	if err != nil {
		return err
	}
	units, err := store.Folders{}.OpenOutput(p.Pass.Source)
	if err != nil {
		return err
	}
	for _, unit := range units {
		if err := checkSourceColumns(table, unit); err != nil {
			return err
		}
	}

	source := j.manifest.Outputs[table]
	p.origin = source.Origin
	if source.Run == 0 {
		p.origin.Rules = manifest.Rules
	}
	if len(units) > 0 {
		p.source = store.Notes{Method: units[0].Method(), Bins: units[0].Bins()}
	}
	if p.Pass.First == stage.Aggregate && len(units) > 0 {
		p.origin.Bins = p.source.Bins
	}
	p.survey, err = surveyStored(ctx, j.request.Workers, units, step)
	if err != nil || p.Pass.First > stage.Impute {
		return err
	}
	applied, err := j.manifest.Corrections()
	if err != nil {
		return err
	}
	for _, h := range p.survey.homes {
		if source.Run > 0 {
			h.Corrections = applied[h.ID]
		}
		// The outputs can do without a table that is not in the mapped folder any more.
		if mapped, err := j.request.Folders.MappedRows(h.ID); err == nil {
			h.RemovedAtImport = mapped.Removed()
		}
	}
	return nil
}

func checkSourceColumns(table data.Table, unit store.Unit) error {
	madeBy := stage.Of(table)
	if madeBy >= stage.Calculate {
		for _, name := range data.ResampledColumns() {
			if !unit.Has(name) {
				return fmt.Errorf("%s: there is no column %s; run stage %v again", unit.Path(), name, madeBy)
			}
		}
	}
	if unit.Project == data.NoProject || unit.Household == 0 && !unit.Has(data.HouseholdID) {
		return fmt.Errorf("%s: columns %s and %s are needed; run stage %v again",
			unit.Path(), data.ProjectID, data.HouseholdID, madeBy)
	}
	return nil
}

// findAverages is for a pass that imputes with the averages of an earlier run.
func (j *Job) findAverages(p *planning) (err error) {
	p.Pass.Averages, err = j.needTable(data.Averages)
	if err != nil {
		return err
	}
	theirs := j.manifest.Outputs[data.Averages].Inputs
	if theirs == "" {
		p.origin.Inputs = ""
	}
	if p.origin.Inputs != "" && p.origin.Inputs != theirs {
		return fmt.Errorf("%s was made from other households than %s; run stage average too",
			data.Averages.File(), data.Default.File())
	}
	return nil
}

// addOwnSettings puts those in the origin that the pass decides. The others stay as its source has them.
func (p *planning) addOwnSettings() {
	own := p.Pass.Settings
	if p.Pass.First <= stage.Impute {
		p.origin.Limits = own.Limits
		p.origin.Meters = own.Selection()
		p.origin.Method = own.Method
	}
	if p.Pass.First <= stage.Resample {
		p.origin.Bins = own.Bins
	}
}

func (p *planning) addProjects() {
	for _, surveyed := range p.survey.projects {
		project := Project{ID: surveyed.id, Fingerprint: p.fingerprints[surveyed.id], Grid: surveyed.grid}
		for _, h := range surveyed.homes {
			project.Homes = append(project.Homes, h.Home)
		}
		p.Projects = append(p.Projects, project)
	}
}

// addTables gives an interval that no project fits its tables too: etdtransform's loaders need all five.
func (p *planning) addTables() {
	schemas := p.Pass.schemas()
	for _, s := range p.Pass.stages() {
		notes := p.notesFor(s)
		for _, name := range s.Tables(p.Pass.Intervals) {
			if !p.Pass.mustWrite(name) {
				continue
			}
			table := Table{Name: name, Fields: schemas[name], Method: notes.Method, Bins: notes.Bins}
			p.Pass.Tables = append(p.Pass.Tables, table)
		}
	}
}

// mustWrite is true for a table that the user wants, or from which a later pass can go on.
func (p *Pass) mustWrite(table data.Table) bool {
	isSource := func(later data.Table) bool {
		return stage.Of(later) > p.Last && slices.Contains(stage.Sources(later), table)
	}
	return p.Settings.Wants(table) || slices.ContainsFunc(stage.AllTables(), isSource)
}

// notesFor returns what the footers of a stage's outputs say of them.
// What the pass does not decide comes from the footer of its source.
func (p *planning) notesFor(s stage.Stage) (notes store.Notes) {
	if len(p.Projects) == 0 {
		return store.Notes{Method: string(p.origin.Method), Bins: p.origin.Bins}
	}
	if s >= stage.Impute {
		notes.Method = p.source.Method
		if p.Pass.has(stage.Impute) {
			notes.Method = string(p.Pass.Settings.Method)
		}
	}
	if s >= stage.Resample {
		notes.Bins = p.source.Bins
		if p.Pass.has(stage.Resample) {
			notes.Bins = p.Pass.Settings.Bins
		}
	}
	return notes
}

// announce tells the observer and the result what a plan covers, and what it goes without.
func (j *Job) announce(p *planning) error {
	homes := 0
	var rows int64
	for _, h := range p.survey.homes {
		if h.Grid.Len == 0 {
			j.note(Note{Kind: NoteSelection, Household: h.ID, At: data.NoStamp, Text: "left out, because its table has no rows"})
			j.Result.LeftOut++
			continue
		}
		homes++
		rows += int64(h.Grid.Len)
	}
	if homes == 0 && p.Pass.First != stage.Aggregate {
		return fmt.Errorf("stage %v has nothing to work on: no table has any rows", p.Pass.First)
	}
	if homes > j.Result.Homes {
		j.Result.Homes = homes
		j.Result.Projects = len(p.Projects)
		j.Result.Rows = rows
	}

	passes := 1
	if p.Pass.First == stage.Aggregate {
		// On its own, that stage makes a pass for each interval.
		passes = len(j.request.Intervals) - slices.Index(j.request.Intervals, p.Pass.Intervals[0])
	}
	for _, s := range p.Pass.stages() {
		j.observer.Expect(s, homes*passes)
	}

	reasons := p.survey.unreadableFields()
	for _, name := range slices.Sorted(maps.Keys(reasons)) {
		j.notef(NoteOutputs, "the outputs go without a column: %v", reasons[name])
	}
	return nil
}
