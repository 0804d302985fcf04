package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/runs"
)

// History is the recorded runs of a workspace, in all its environments.
type History struct {
	file *File
	// folders has each environment's. That of none is under the empty name.
	folders map[string]store.Folders
}

// History returns the records of all environments. Flags may have changed the folder of the current one.
func (w Workspace) History() History {
	h := History{file: w.File, folders: map[string]store.Folders{}}
	for _, name := range append(w.File.environmentNames(), "") {
		h.folders[name] = store.Folders{Aggregate: w.File.aggregateOf(name)}
	}
	h.folders[w.Options.Environment] = w.Options.Folders
	return h
}

// Of leaves only the runs of one environment.
func (h History) Of(environment string) History {
	return History{file: h.file, folders: map[string]store.Folders{environment: h.folders[environment]}}
}

// List returns up to a number of the latest runs, newest first. It comes with an error if some cannot be read.
func (h History) List(most int) ([]*runs.Record, error) {
	var records []*runs.Record
	var problems []error
	for name, folders := range h.folders {
		for _, series := range []runs.Series{runs.Runs, runs.Imports} {
			left := most
			err := series.Newest(folders, func(r *runs.Record) bool {
				r.Environment = name
				records = append(records, r)
				left--
				return left > 0
			})
			problems = append(problems, err)
		}
	}
	slices.SortFunc(records, func(a, b *runs.Record) int {
		return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(a.Environment, b.Environment), b.Number-a.Number)
	})
	return records[:min(most, len(records))], errors.Join(problems...)
}

// Find returns the run with an id.
func (h History) Find(id string) (*runs.Record, error) {
	missing := fmt.Errorf("there is no run %s; 'etd runs' lists them", id)
	hyphen := strings.LastIndex(id, "-")
	environment := id[:max(hyphen, 0)]
	series := runs.Runs
	digits, isImport := strings.CutPrefix(id[hyphen+1:], string(runs.Imports))
	if isImport {
		series = runs.Imports
	}
	number, err := strconv.Atoi(digits)
	folders, isKnown := h.folders[environment]
	if err != nil || !isKnown {
		return nil, missing
	}
	r, err := series.Read(folders, number)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missing
	}
	if err != nil {
		return nil, err
	}
	r.Environment = environment
	return r, nil
}

// pinnedTo lists the environments in which a run's settings are in force.
func (h History) pinnedTo(r *runs.Record) (names []string) {
	id := r.ID()
	for name := range h.file.Environments {
		if h.file.Pinned(name) == id {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// fact is a column in a list of runs. Its value is nil or empty for a run that lacks it.
type fact struct {
	column export.Column
	of     func(*runs.Record) any
}

func textFact(heading string, of func(*runs.Record) string) fact {
	return fact{column: export.Column{Name: heading}, of: func(r *runs.Record) any { return of(r) }}
}

func numberFact(heading, format string, of func(*runs.Record) map[string]float64, name string) fact {
	return fact{
		column: export.Column{Name: heading, Format: func(v float64) string { return fmt.Sprintf(format, v) }},
		of: func(r *runs.Record) any {
			if v, isMeasured := of(r)[name]; isMeasured {
				return v
			}
			return nil
		},
	}
}

func (h History) facts() []fact {
	metrics := func(r *runs.Record) map[string]float64 { return r.Metrics }
	seconds := func(r *runs.Record) map[string]float64 { return r.Seconds }
	return []fact{
		textFact("Run", (*runs.Record).ID),
		textFact("Started (UTC)", func(r *runs.Record) string { return r.Started.UTC().Format("2006-01-02 15:04") }),
		textFact("Outcome", func(r *runs.Record) string { return string(r.Outcome) }),
		textFact("What", func(r *runs.Record) string { return cmp.Or(r.Settings[settings.Method], r.Command) }),
		numberFact("Homes", "%.0f", metrics, "homes"),
		numberFact("Imputed", "%.1f%%", metrics, "imputed"),
		numberFact("Time", "%.1f s", seconds, runs.Total),
		textFact("Pinned to", func(r *runs.Record) string { return strings.Join(h.pinnedTo(r), ", ") }),
		numberFact("Duration error", "%.1f%%", metrics, "backtest_duration_error"),
		numberFact("Peak kept", "%.2f", metrics, "backtest_peak_kept"),
	}
}

// Table has a row for each run, with the facts that tell runs apart at a glance, less those that none of them has.
func (h History) Table(records []*runs.Record) *export.ResultTable {
	facts := slices.DeleteFunc(h.facts(), func(f fact) bool {
		hasIt := func(r *runs.Record) bool { return f.of(r) != nil && f.of(r) != "" }
		return !slices.ContainsFunc(records, hasIt)
	})
	table := &export.ResultTable{Name: "runs"}
	for _, f := range facts {
		table.Columns = append(table.Columns, f.column)
	}
	for _, r := range records {
		cells := make([]any, len(facts))
		for i, f := range facts {
			cells[i] = f.of(r)
		}
		table.Add(cells...)
	}
	return table
}
