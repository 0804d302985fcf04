package transform

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Freshness says whether a stage's outputs follow from today's inputs.
type Freshness int

// The states of a stage's outputs.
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
	Stages  [NumStages]Freshness
	Written [NumStages]time.Time
	Tables  map[data.Table]Freshness
	// Methods has the one behind each output, unless another program filled its gaps.
	Methods map[data.Table]Method
	// Reasons says what has changed, if anything is out of date.
	Reasons []string
	// ChangedProjects are those in which a household was added, left out or changed.
	ChangedProjects map[int64]bool
	// AllChanged says that the settings differ, or that it is not known which projects do.
	AllChanged bool
	// Superseded is one of the Reasons if the user has asked for other values than the
	// outputs have: by other limits or meters, or by running an earlier stage again.
	Superseded string
	// HasForeign says that a run would replace files that another program wrote.
	HasForeign bool
}

// CheckStatus tells which stages a run with these options would change. The
// index is nil if there is no mapped folder.
func CheckStatus(options Options, index *store.Index) (Status, error) {
	options, err := options.Resolve()
	if err != nil {
		return Status{}, err
	}
	m, err := readManifest(options.Folders)
	if err != nil {
		return Status{}, err
	}
	return m.status(options.withDefaults(), index), nil
}

func (m *manifest) status(options Options, index *store.Index) Status {
	status := Status{Tables: map[data.Table]Freshness{}, ChangedProjects: map[int64]bool{}}
	current := ""
	status.Methods = map[data.Table]Method{}
	for table, r := range m.Outputs {
		status.Methods[table] = r.Method
	}
	if index != nil {
		inputs := currentInputs(options.Folders, index)
		current = digest(inputs)
		if m.Households != nil {
			status.compareInputs(m.Households, inputs)
		}
	}
	for _, stage := range Stages() {
		var states []Freshness
		for _, table := range stage.Tables(options.Intervals) {
			if _, found := options.Folders.TablePath(table); found || m.Outputs[table].Run > 0 {
				status.Tables[table] = status.judge(stage, table, m, options, current)
			}
			states = append(states, status.Tables[table])
		}
		status.Stages[stage] = sumUp(states)
	}
	if len(status.Reasons) == 0 && slices.Contains(status.Stages[:], OutOfDate) {
		status.Reasons = append(status.Reasons, "the inputs changed after these stages ran")
	}
	if index != nil && m.Households == nil && status.Stages[Combine] == Foreign {
		status.noteDecisions(index, filepath.Base(options.Folders.DecisionsPath()))
	}
	return status
}

// sumUp gives the state of a stage from those of its tables.
func sumUp(tables []Freshness) Freshness {
	switch has := func(f Freshness) bool { return slices.Contains(tables, f) }; {
	case has(OutOfDate):
		return OutOfDate
	case has(Foreign):
		return Foreign
	case has(UpToDate) && has(NotRun):
		return Partial
	}
	return tables[0]
}

// noteDecisions marks another program's outputs as out of date, since it knows nothing of the explorer's decisions.
func (s *Status) noteDecisions(index *store.Index, file string) {
	var decided []int64
	for _, h := range index.Households {
		if h.DecidedIn == file {
			decided = append(decided, h.ID)
			s.ChangedProjects[h.Project] = true
		}
	}
	if len(decided) == 0 {
		return
	}
	s.Reasons = append(s.Reasons, nameHouseholds(decided)+" decided on in "+file)
	for stage, freshness := range s.Stages {
		if freshness == Foreign {
			s.Stages[stage] = OutOfDate
		}
	}
}

func (s *Status) judge(stage Stage, table data.Table, m *manifest, options Options, currentDigest string) Freshness {
	r := m.Outputs[table]
	reason := ""
	if r.Written.After(s.Written[stage]) {
		s.Written[stage] = r.Written
	}
	s.HasForeign = s.HasForeign || r.Run == 0
	freshness := OutOfDate
	switch {
	case m.isBehind(table):
		reason = "the files of an earlier stage were replaced"
		s.Superseded = reason
	case r.Run == 0:
		freshness = Foreign
	case !maps.Equal(r.Limits, options.Limits):
		reason = "the limits changed"
		s.Superseded = reason
	case stage != Combine && !slices.Equal(selected(data.Meters(), r.Meters), options.Meters):
		reason = "the selection of meters changed"
		s.Superseded = reason
	case r.Rules != rulesVersion:
		reason = "this version of etd has other rules"
	case r.Method != "" && r.Method != options.Method:
		reason = "the method changed"
	case stage >= Resample && r.Bins != options.Bins:
		reason = "the bins changed"
	case r.Inputs == "":
		freshness = Foreign
	case r.Inputs == currentDigest && !m.isIntact(options.Folders, table):
		reason = table.File() + " has changed since it was written"
	case currentDigest == "" || r.Inputs == currentDigest:
		freshness = UpToDate
	}
	if reason != "" && !slices.Contains(s.Reasons, reason) {
		s.Reasons = append(s.Reasons, reason)
	}
	s.AllChanged = s.AllChanged || reason != "" && stage <= Impute
	return freshness
}

func (s *Status) compareInputs(before, now map[int64]input) {
	changes := map[string][]int64{}
	for id, old := range before {
		if _, included := now[id]; !included {
			changes["now left out"] = append(changes["now left out"], id)
			s.ChangedProjects[old.Project] = true
		}
	}
	for id, in := range now {
		old, known := before[id]
		change := "changed"
		switch {
		case !known:
			change = "now included"
			old = in
		case old.Project != in.Project:
			change = "moved to another project"
		case old.Bytes == in.Bytes && old.Modified.Equal(in.Modified):
			continue
		}
		changes[change] = append(changes[change], id)
		s.ChangedProjects[old.Project] = true
		s.ChangedProjects[in.Project] = true
	}
	for _, change := range slices.Sorted(maps.Keys(changes)) {
		s.Reasons = append(s.Reasons, fmt.Sprintf("%s %s", nameHouseholds(changes[change]), change))
	}
}

// nameHouseholds lists a few households and counts the rest.
func nameHouseholds(ids []int64) string {
	if len(ids) == 1 {
		return fmt.Sprintf("household %d", ids[0])
	}
	return "households " + data.Some(slices.Sorted(slices.Values(ids)))
}

// Caveats tells whoever reads a table that it is out of date, if it is.
func (s Status) Caveats(table data.Table) []string {
	if s.Tables[table] != OutOfDate {
		return nil
	}
	return []string{fmt.Sprintf("%s is out of date: %s", table, strings.Join(s.Reasons, "; "))}
}
