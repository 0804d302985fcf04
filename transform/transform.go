// Package transform runs the ETD pipeline: it turns a mapped folder, with a
// table of readings per home, into the 19 files of an aggregate folder.
//
// [Options] say what to do, [Run] does it, and [CheckStatus] tells what a run would change.
// A run takes one home at a time and spreads its columns over all cores, so memory does
// not depend on the number of homes, nor results on the number of workers.
package transform

import (
	"runtime/debug"

	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// Stage is one step of the pipeline. It reads and writes itself as text, by name.
type Stage = stage.Stage

// The stages, in order.
const (
	Combine   = stage.Combine
	Average   = stage.Average
	Impute    = stage.Impute
	Calculate = stage.Calculate
	Resample  = stage.Resample
	Aggregate = stage.Aggregate

	NumStages = stage.Count
)

// Stages returns all stages in order.
func Stages() []Stage { return stage.All() }

// Method is how gaps are filled. It is a name, such as "analog".
type Method = fill.Method

const (
	// ETD is the published method, which shapes a gap like the project's average.
	ETD = fill.ETD
	// Analog borrows from the home's own history, and keeps its peaks.
	Analog = fill.Analog
)

// Finding is one cause of wrong or missing data. It has a Kind, the Homes, the Meters and the Period that it is
// about, the KWh at stake, the evidence in Why, and a State. Its Line is the correction for the decisions file.
type Finding = faults.Finding

// FindingState says what has been done about a finding.
type FindingState = faults.State

// The states of a finding.
const (
	// Open findings are in the outputs as they were delivered.
	Open = faults.Open
	// Repaired ones are proven, and a run applies their correction unasked.
	Repaired = faults.Repaired
	// Mended ones are dealt with by the rules for counting and filling.
	Mended = faults.Mended
)

// Note is a warning about something that a run found or changed. It has a Kind and a Text, and
// the Household, the Column and the stamp At that it is about. Its String puts that on one line.
type Note = engine.Note

// NoHousehold is the Household of a note about a project or the whole run.
const NoHousehold = engine.NoHousehold

// NoteKind groups a run's warnings.
type NoteKind = engine.NoteKind

// The kinds of warnings, most serious first.
const (
	NoteOutputs          = engine.NoteOutputs
	NoteSelection        = engine.NoteSelection
	NoteProjectImputed   = engine.NoteProjectImputed
	NoteHouseholdImputed = engine.NoteHouseholdImputed
	NoteSuspiciousJump   = engine.NoteSuspiciousJump
	NoteOverLimit        = engine.NoteOverLimit
	NoteReset            = engine.NoteReset
	NoteRaisedLimit      = engine.NoteRaisedLimit
	NoteOutlier          = engine.NoteOutlier
	NoteBlanked          = engine.NoteBlanked
	NoteCounting         = engine.NoteCounting

	NumNoteKinds = engine.NumNoteKinds
)

// version is set by the linker for a release.
var version string

// Version returns that of the release, or else of this program's module.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
