package manifest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// Freshness says whether outputs follow from today's inputs and settings.
type Freshness int

// The states of a table, or of all those of a stage.
const (
	NotRun Freshness = iota
	UpToDate
	OutOfDate
	// Foreign outputs have no record of their inputs, because another program made them.
	Foreign
	// Partial is for a stage of which only some outputs are there.
	Partial
)

func (f Freshness) String() string {
	return [...]string{"not run", "up to date", "out of date", "made elsewhere", "partly made"}[f]
}

// Status compares an aggregate folder with its inputs.
type Status struct {
	Stages  [stage.Count]Freshness
	Written [stage.Count]time.Time
	Tables  map[data.Table]Freshness
	// Methods has the one behind each output, unless another program filled its gaps.
	Methods map[data.Table]fill.Method
	// LaterRuns counts, for each output that etd made, the runs that have written others since.
	LaterRuns map[data.Table]int
	// Runs has the number of the run that made each of those, or that left it out because it was not wanted.
	Runs map[data.Table]int
	// Applied has the corrections and repairs that are in the outputs, by home.
	Applied map[int64][]data.Correction
	// Reasons says what has changed, if anything is out of date.
	Reasons []string

	// Fingerprint is that of the included homes as they are now, and Projects has that of each project.
	// They are empty without a mapped folder, and in a status that was only skimmed.
	Fingerprint string
	Projects    map[int64]string
	// Households has the fingerprint of each included home's table, whenever there is a Fingerprint.
	Households map[int64]string
	// Origins has a fingerprint of the inputs, the settings and the rules behind each output that etd made.
	Origins map[data.Table]string

	// ChangedHomes are those whose table has other content than the last run read.
	ChangedHomes map[int64]bool
	// CorrectedHomes is true for those that have other corrections than the last run applied.
	CorrectedHomes map[int64]bool
	// ChangedProjects are those in which a home was added, left out or changed.
	ChangedProjects map[int64]bool
	// AllChanged says that the settings differ, or that it is not known which projects do.
	AllChanged bool
	// Superseded is one of the Reasons if the user has asked for other values than the
	// outputs have: by other limits or meters, or by running an earlier stage again.
	Superseded string
	// HasForeign says that a run would replace files that another program wrote.
	HasForeign bool
	// HasLeftRun says that a run on a cluster has been neither committed nor cancelled.
	HasLeftRun bool

	// reusable has the tables that only their homes can have made out of date.
	reusable map[data.Table]bool
}

// Caveats tells whoever reads a table that it is out of date, if it is.
func (s Status) Caveats(table data.Table) []string {
	if s.Tables[table] != OutOfDate {
		return nil
	}
	return []string{fmt.Sprintf("%s is out of date: %s", table, strings.Join(s.Reasons, "; "))}
}

// CanReuse reports whether a table's rows still hold for every project that has not changed.
func CanReuse(s Status, table data.Table) bool { return s.reusable[table] }

// Wanted is what a run would make now.
type Wanted struct {
	Settings  settings.Settings
	Intervals []data.Interval
	// Homes describes the included homes of the Index. Both are nil if there is no mapped folder.
	// Homes may also be nil if the manifest has none to compare them with.
	Index *dataset.Index
	Homes fingerprint.Homes
}

// Status is the one judgement of what is out of date. It serves the user, the
// run that has nothing to do, and the run that copies the projects that have not changed.
func (m *Manifest) Status(ctx context.Context, wanted Wanted, depth Depth) (Status, error) {
	damaged, err := m.checkFiles(ctx, depth)
	if err != nil {
		return Status{}, err
	}
	j := judge{manifest: m, wanted: wanted, damaged: damaged}
	j.Tables = map[data.Table]Freshness{}
	j.reusable = map[data.Table]bool{}
	j.Methods = map[data.Table]fill.Method{}
	j.Origins = map[data.Table]string{}
	j.LaterRuns = map[data.Table]int{}
	j.Runs = map[data.Table]int{}
	j.Applied, _ = m.Corrections() // a line that cannot be read makes its home out of date, which a run mends
	for table, output := range m.Outputs {
		j.Methods[table] = output.Method
		j.LaterRuns[table] = m.Run - output.Run
		j.Runs[table] = output.Run
		if output.Inputs != "" {
			j.Origins[table] = fingerprint.Of(output.Inputs, fmt.Sprint(output.Text()), fmt.Sprint(output.Rules))
		}
	}
	if wanted.Homes != nil && depth == WholeFiles {
		j.Fingerprint = wanted.Homes.Whole()
		j.Projects = wanted.Homes.ByProject()
		j.Households = map[int64]string{}
		for id, home := range wanted.Homes {
			j.Households[id] = home.Content
		}
	}

	j.compareHomes()
	for _, s := range stage.All() {
		j.judgeStage(s)
	}
	if len(j.Reasons) == 0 && slices.Contains(j.Stages[:], OutOfDate) {
		j.addReason("the inputs changed after these stages ran")
	}
	if wanted.Index != nil && m.Homes == nil && j.Stages[stage.Combine] == Foreign {
		j.noteDecisions()
	}
	return j.Status, nil
}

// judge is a Status in the making.
type judge struct {
	Status
	manifest *Manifest
	wanted   Wanted
	damaged  map[data.Table]bool
}

func (j *judge) addReason(reason string) {
	if !slices.Contains(j.Reasons, reason) {
		j.Reasons = append(j.Reasons, reason)
	}
}

func (j *judge) compareHomes() {
	j.ChangedHomes = map[int64]bool{}
	j.CorrectedHomes = map[int64]bool{}
	j.ChangedProjects = map[int64]bool{}
	before := j.manifest.Homes
	now := j.wanted.Homes
	if before == nil || now == nil {
		return
	}
	changes := now.Since(before)
	j.ChangedProjects = changes.Projects
	for _, id := range slices.Concat(changes.Changed, changes.Moved) {
		if !now[id].SameContent(before[id]) {
			j.ChangedHomes[id] = true
		}
	}
	for id, home := range now {
		if !slices.Equal(home.Corrections, before[id].Corrections) {
			j.CorrectedHomes[id] = true
		}
	}
	j.addHomes(changes.Changed, "changed")
	j.addHomes(changes.Corrected, "corrected")
	j.addHomes(changes.Moved, "moved to another project")
	j.addHomes(changes.Added, "now included")
	j.addHomes(changes.Gone, "now left out")
}

func (j *judge) addHomes(ids []int64, what string) {
	if len(ids) > 0 {
		j.addReason(NameHomes(ids) + " " + what)
	}
}

// NameHomes lists a few homes and counts the rest.
func NameHomes(ids []int64) string {
	if len(ids) == 1 {
		return fmt.Sprintf("household %d", ids[0])
	}
	return "households " + data.Some(slices.Sorted(slices.Values(ids)))
}

func (j *judge) judgeStage(s stage.Stage) {
	seen := map[Freshness]bool{}
	for _, table := range s.Tables(j.wanted.Intervals) {
		output := j.manifest.Outputs[table]
		_, hasFile := j.manifest.folders.TablePath(table)
		isLacking := output.IsSkipped && j.wanted.Settings.Wants(table)
		if hasFile || output.Run > 0 && !isLacking {
			j.Tables[table] = j.judgeTable(table)
			j.HasForeign = j.HasForeign || output.Run == 0
		}
		if output.Written.After(j.Written[s]) {
			j.Written[s] = output.Written
		}
		seen[j.Tables[table]] = true
	}
	switch {
	case seen[OutOfDate]:
		j.Stages[s] = OutOfDate
	case seen[Foreign]:
		j.Stages[s] = Foreign
	case seen[UpToDate] && seen[NotRun]:
		j.Stages[s] = Partial
	case seen[UpToDate]:
		j.Stages[s] = UpToDate
	}
}

func (j *judge) judgeTable(table data.Table) Freshness {
	output := j.manifest.Outputs[table]
	if j.manifest.IsBehind(table) {
		return j.supersede(table, "the files of an earlier stage were replaced")
	}
	if output.Run == 0 {
		return Foreign
	}

	wanted := j.wanted.Settings
	switch {
	case !maps.Equal(output.Limits, wanted.Limits):
		return j.supersede(table, "the limits changed")
	case table != data.Default && !slices.Equal(output.Imputed(), wanted.Imputed()):
		return j.supersede(table, "the selection of meters changed")
	case output.Rules != Rules:
		return j.outdate(table, "this version of etd has other rules")
	case output.Method != "" && output.Method != wanted.Method:
		return j.outdate(table, "the method changed")
	case stage.Of(table) >= stage.Resample && output.Bins != wanted.Bins:
		return j.outdate(table, "the bins changed")
	case output.Inputs == "":
		return Foreign
	case j.wanted.Index == nil:
		return UpToDate // for all that can be known
	}

	if output.Inputs != j.manifest.Inputs {
		return OutOfDate
	}
	j.reusable[table] = !j.damaged[table]
	if len(j.ChangedProjects) > 0 {
		return OutOfDate
	}
	if j.damaged[table] {
		return j.outdate(table, table.File()+" has changed since it was written")
	}
	if output.Bytes > 0 && output.Layout() != cmp.Or(wanted.Layout, data.SingleFiles) {
		j.addReason("the layout changed")
		return OutOfDate
	}
	return UpToDate
}

// outdate is for a reason that holds for all of a table's projects.
func (j *judge) outdate(table data.Table, reason string) Freshness {
	j.addReason(reason)
	if stage.Of(table) <= stage.Impute {
		j.AllChanged = true
	}
	return OutOfDate
}

// supersede is outdate for a table whose values the user has asked to be replaced.
func (j *judge) supersede(table data.Table, reason string) Freshness {
	j.Superseded = reason
	return j.outdate(table, reason)
}

// noteDecisions marks another program's outputs as out of date, since it knows nothing of the explorer's decisions.
func (j *judge) noteDecisions() {
	file := filepath.Base(j.manifest.folders.DecisionsPath())
	var decided []int64
	for _, h := range j.wanted.Index.Households {
		if h.DecidedIn == file || len(h.Corrections) > 0 {
			decided = append(decided, h.ID)
			j.ChangedProjects[h.Project] = true
		}
	}
	if len(decided) == 0 {
		return
	}
	j.addHomes(decided, "decided on in "+file)
	for s, freshness := range j.Stages {
		if freshness == Foreign {
			j.Stages[s] = OutOfDate
		}
	}
}

// IsBehind reports whether something that a table rests on has since been replaced by other content.
func (m *Manifest) IsBehind(table data.Table) bool {
	for _, source := range stage.Sources(table) {
		was, wasOurs := m.Outputs[table].Sources[source]
		now, isOurs := m.Outputs[source]
		replacedByUs := isOurs && (!wasOurs || was != now.Checksum)
		replacedByOthers := wasOurs && !isOurs && m.foreign[source]
		if replacedByUs || replacedByOthers || m.IsBehind(source) {
			return true
		}
	}
	return false
}
