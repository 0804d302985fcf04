// Package exporting writes what a screen shows to a file, and gives the command that repeats it.
package exporting

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// ErrNotReady is a screen's answer while what it shows is still loading.
var ErrNotReady = errors.New("there is nothing to export yet")

// Source is a screen that can be exported.
type Source interface {
	PlanExport() (Plan, error)
}

// Plan is how a view goes to a file, here and from the command line.
type Plan struct {
	// What completes the sentence "Writes …".
	What string
	// Name is the file name to offer, without an extension.
	Name string
	// Command has the words between "etd" and the workspace, and Flags those that choose the view.
	Command []string
	Flags   Flags
	// CheckPath refuses a path of the wrong format. Nil accepts the formats of tables.
	CheckPath func(path string) error
	// Write is called in the background. Its notes are shown afterwards.
	Write func(ctx context.Context, path string) (notes []string, err error)
}

// Flags are words of a command line.
type Flags []string

// Add adds a flag, unless its value is empty.
func (f *Flags) Add(name, value string) { f.AddUnless(name, value, "") }

// AddUnless adds a flag, unless its value is empty or the one that the command would use anyway.
func (f *Flags) AddUnless(name, value, usual string) {
	if value != "" && value != usual {
		*f = append(*f, name, value)
	}
}

// AddSwitch adds a flag that takes no value, if it is on.
func (f *Flags) AddSwitch(name string, on bool) {
	if on {
		*f = append(*f, name)
	}
}

// OfQuery plans the export of some rows and columns of a table.
func OfQuery(a *audit.Audit, q query.Query, what, name string) Plan {
	var flags Flags
	flags.Add("--table", string(q.Table))
	flags.Add("--where", q.Where)
	flags.Add("--columns", strings.Join(q.Columns, ","))
	if q.Period.First != 0 {
		flags.Add("--from", q.Period.First.String())
	}
	if q.Period.Last != 0 {
		flags.Add("--to", q.Period.Last.String())
	}
	write := func(ctx context.Context, path string) ([]string, error) {
		_, _, notes, err := audit.Export(ctx, a.Dataset, a.Options, audit.ExportJob{Query: q, Path: path})
		return notes, err
	}
	return Plan{What: what, Name: name, Command: []string{"export"}, Flags: flags, Write: write}
}

// commandLine is the command that writes the same file from the same dataset, with the same settings.
func (p Plan) commandLine(ws *pipeline.Workspace, path string) []string {
	return slices.Concat([]string{"etd"}, p.Command, datasetFlags(ws, p.Command[0]), p.Flags, []string{"--out", path})
}

// datasetFlags name the workspace, and what a command would not find in it by itself.
func datasetFlags(ws *pipeline.Workspace, command string) Flags {
	given := ws.Given
	folders := ws.Options.Folders
	flags, usual := locate(ws)
	flags.Add("--env", given.Environment)
	flags.AddUnless("--mapped", folders.Mapped, usual.Mapped)
	flags.AddUnless("--aggregate", folders.Aggregate, usual.Aggregate)

	// Settings that were not given are in the pipeline file or with the outputs, where the command finds them too.
	flags.AddSwitch("--defaults", given.Defaults)
	flags.Add("--review", given.Review)
	for _, meter := range slices.Sorted(maps.Keys(given.Limits)) {
		flags.Add("--limit", fmt.Sprintf("%v=%v", meter, given.Limits[meter]))
	}
	flags.Add("--meters", strings.Join(data.Texts(given.Meters), ","))
	if command == "backtest" {
		return flags // it uses every method, and no weather
	}
	flags.Add("--method", string(given.Method))
	flags.Add("--bins", string(given.Bins))
	if command == "faults" {
		return flags // it uses no metadata
	}
	flags.AddUnless("--stations", folders.Stations, usual.Stations)
	if command == "summary" {
		return flags // it uses no weather
	}
	flags.AddUnless("--weather", folders.Weather, usual.Weather)
	if given.Clock != nil {
		flags.Add("--clock", given.Clock.String())
	}
	return flags
}

// locate returns the words that name the workspace, and the folders that a command takes from those.
func locate(ws *pipeline.Workspace) (Flags, store.Folders) {
	if ws.File != nil && ws.File.Exists {
		own, _ := ws.File.Options(ws.Given.Environment) // the explorer was opened with them
		return Flags{"--pipeline", ws.File.Path}, own.Folders
	}
	root := filepath.Dir(ws.Options.Folders.Aggregate)
	if ws.File != nil {
		root = filepath.Dir(ws.File.Path) // the aggregate folder may lie in another workspace, with other settings
	}
	return Flags{root}, query.Locate(root)
}
