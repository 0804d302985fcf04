package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/runs"
)

// History is the recorded runs of a workspace, in all its environments.
type History struct {
	file *File
	// folders has each environment's. That of none is under the empty name.
	folders map[string]store.Folders
}

// History takes the records of one environment from the folders that some options have, which flags may have changed.
func (f *File) History(current transform.Options) History {
	h := History{f, map[string]store.Folders{}}
	for _, name := range append(f.environmentNames(), "") {
		h.folders[name] = store.Folders{Aggregate: f.aggregateOf(name)}
	}
	h.folders[current.Environment] = current.Folders
	return h
}

// Of leaves only the runs of one environment.
func (h History) Of(environment string) History {
	return History{h.file, map[string]store.Folders{environment: h.folders[environment]}}
}

// List returns up to a number of the latest runs, newest first. It comes with an error if some cannot be read.
func (h History) List(most int) (records []*runs.Record, err error) {
	for name, folders := range h.folders {
		left := most
		err = errors.Join(err, runs.Newest(folders, func(r *runs.Record) bool {
			r.Environment, records, left = name, append(records, r), left-1
			return left > 0
		}))
	}
	slices.SortFunc(records, func(a, b *runs.Record) int {
		return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(a.Environment, b.Environment), b.Number-a.Number)
	})
	return records[:min(most, len(records))], err
}

// Find returns the run with an id.
func (h History) Find(id string) (*runs.Record, error) {
	cut := strings.LastIndex(id, "-")
	name := id[:max(cut, 0)]
	number, notNumber := strconv.Atoi(id[cut+1:])
	if folders, known := h.folders[name]; known && notNumber == nil {
		r, err := runs.Read(folders, number)
		if err == nil {
			r.Environment = name
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return r, err
		}
	}
	return nil, fmt.Errorf("there is no run %s; 'etd runs' lists them", id)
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

// Column is one column of a list of runs.
type Column struct {
	Title    string
	Cells    []string
	IsNumber bool
}

// Columns has the facts that tell runs apart at a glance, less those that none of them has.
func (h History) Columns(records []*runs.Record) (columns []Column) {
	add := func(title string, isNumber bool, text func(*runs.Record) string) {
		c := Column{Title: title, IsNumber: isNumber}
		for _, r := range records {
			c.Cells = append(c.Cells, text(r))
		}
		if cmp.Or(c.Cells...) != "" {
			columns = append(columns, c)
		}
	}
	metric := func(title, name, format string) {
		add(title, true, func(r *runs.Record) string {
			if v, measured := r.Metrics[name]; measured {
				return fmt.Sprintf(format, v)
			}
			return ""
		})
	}
	add("Run", false, (*runs.Record).ID)
	add("Started (UTC)", false, func(r *runs.Record) string { return r.Started.UTC().Format("2006-01-02 15:04") })
	add("Outcome", false, func(r *runs.Record) string { return string(r.Outcome) })
	add("What", false, func(r *runs.Record) string { return cmp.Or(r.Settings["method"], r.Command) })
	metric("Homes", "homes", "%.0f")
	metric("Imputed", "imputed", "%.1f%%")
	add("Time", true, func(r *runs.Record) string { return fmt.Sprintf("%.1f s", r.Seconds[runs.Total]) })
	add("Pinned to", false, func(r *runs.Record) string { return strings.Join(h.pinnedTo(r), ", ") })
	metric("Duration error", "backtest_duration_error", "%.1f%%")
	metric("Peak kept", "backtest_peak_kept", "%.2f")
	return columns
}
