// Package engine carries out a run in three steps.
//
//  1. Plan. From footers and stamps it fixes the settings, the schemas, and each project's homes
//     and fingerprint. A [Plan] is plain data, which survives being sent as JSON.
//  2. Run one project. [Worker.Run] needs the plan's [Pass] and one [Project], and gives the project's
//     row groups as values. It has no writer and no callback, and knows of no other project.
//  3. Commit. A [Job] appends those row groups to staged files, or copies them from the
//     last run for a project that has not changed, and replaces the earlier outputs in one step.
package engine

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// Plan is all that is decided before any value is read. It covers one unbroken range of stages.
type Plan struct {
	Pass Pass
	// Projects are in order of id.
	Projects []Project
}

// Pass is the part of a plan that all projects have in common.
type Pass struct {
	First, Last stage.Stage
	Settings    settings.Settings
	Intervals   []data.Interval
	// Clock is that of the stamps, by which findings tell the time of day.
	Clock data.Clock

	// Source is the path of the output of the stage before First. It is empty if the homes have their own files.
	Source string
	// Averages is the path of the average stage's output, for a pass that starts with the impute stage.
	Averages string
	// Decisions is the path of the file in which a home can be left out, for messages.
	Decisions string

	// Fields are the columns of the source, united over all homes.
	Fields []store.Field
	// Meters are those that the outputs have, whether or not they are imputed.
	Meters []data.Meter
	// Tables are the outputs, in the order of the stages.
	Tables []Table
}

// Table is the schema of an output.
type Table struct {
	Name   data.Table
	Fields []store.Field
	// Method and Bins are for its footer, if they have had a part in it.
	Method string    `json:",omitempty"`
	Bins   data.Bins `json:",omitempty"`
}

func (t Table) notes() store.Notes { return store.Notes{Method: t.Method, Bins: t.Bins} }

// Project is one project's part of a plan.
type Project struct {
	ID int64
	// Fingerprint covers which homes it has, and their content. It is empty if the pass has a Source.
	Fingerprint string
	// Grid spans all its homes.
	Grid  data.Grid
	Homes []Home
}

// Home is a home that has rows.
type Home struct {
	ID int64
	// Files are its own in the mapped folder, and Input is their content. Both are empty if the pass has a Source.
	Files []string
	Input fingerprint.Home

	// Corrections are the user's. If the pass has a Source, they are in that already, and include the repairs.
	Corrections []data.Correction

	// Grid is that of its outputs, and Stored that of the table that the pass reads.
	Grid, Stored data.Grid
	// OnGrid says that the stored rows are those of their grid, so the stamps need not be read again.
	OnGrid bool
	// RemovedAtImport is what the import left out of each meter.
	RemovedAtImport map[data.Meter]float64
}

func (h Home) openStored(rows store.Rows) (*store.GridReader, error) {
	if h.OnGrid {
		return rows.OpenPlaced(data.Placement{Grid: h.Stored})
	}
	return rows.OpenGrid(h.Stored.Step)
}

// open returns the table with its corrections.
func (h Home) open(rows store.Rows) (correct.Table, error) {
	stored, err := h.openStored(rows)
	if err != nil || len(h.Files) == 0 {
		return correct.Table{GridReader: stored, Corrections: h.Corrections}, err
	}
	table, err := correct.Apply(stored, h.Corrections)
	if err != nil {
		stored.Close()
	}
	return table, err
}

func (p *Pass) has(s stage.Stage) bool { return p.First <= s && s <= p.Last }

func (p *Pass) stages() []stage.Stage { return stage.Range(p.First, p.Last) }

// imputed lists the meters that the outputs have and the settings select.
func (p *Pass) imputed() []data.Meter { return settings.Selected(p.Meters, p.Settings.Meters) }

// resampled lists the value columns of the resampled tables.
func (p *Pass) resampled() []string {
	names := data.ResampledColumns()
	for _, m := range p.Meters {
		if m.IsOptional() {
			names = append(names, m.Diff())
		}
	}
	return names
}

func (p *Pass) writes(name data.Table) bool {
	_, isWritten := p.table(name)
	return isWritten
}

// table finds an output, if the pass writes it.
func (p *Pass) table(name data.Table) (Table, bool) {
	at := slices.IndexFunc(p.Tables, func(t Table) bool { return t.Name == name })
	if at < 0 {
		return Table{}, false
	}
	return p.Tables[at], true
}
