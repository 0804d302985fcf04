package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// ErrCannotReuse says that the earlier outputs turned out to be damaged. A job with Rerun does without them.
var ErrCannotReuse = errors.New("the earlier outputs cannot be read")

func cannotReuse(err error) error {
	if err == nil {
		return nil
	}
	return errors.Join(ErrCannotReuse, err)
}

// earlier is the last run's outputs, from which a pass copies the projects
// that have not changed. No project's rows depend on another's.
type earlier struct {
	pass *Pass
	rows storedRows
	// fingerprints are those that the projects had.
	fingerprints map[int64]string
	quality      *SideFile[*coverage.Household]
	notes        *SideFile[Note]
	found        Found
	prints       map[int64][]faults.Print
}

// openEarlier returns nil unless one run, with today's settings, made all of a pass's tables.
func (j *Job) openEarlier(pass *Pass) *earlier {
	if pass.First != stage.Combine || !pass.has(stage.Impute) {
		return nil
	}
	e := &earlier{
		pass:         pass,
		rows:         storedRows{workers: j.request.Workers, blame: cannotReuse},
		fingerprints: j.manifest.Homes.ByProject(),
	}
	run := j.manifest.Outputs[data.Imputed].Run
	for _, table := range pass.Tables {
		output := j.manifest.Outputs[table.Name]
		if !manifest.CanReuse(j.status, table.Name) || output.Run != run || output.IsSkipped {
			return nil
		}
		path, _ := j.request.Folders.TablePath(table.Name)
		if output.Bytes > 0 && !e.openTable(path, output, table) {
			return nil
		}
	}
	e.quality = findSide[*coverage.Household](j.request.Folders, qualityFile, run)
	e.notes = findSide[Note](j.request.Folders, notesFile, run)
	if e.quality == nil || e.notes == nil {
		return nil
	}
	e.found = ReadFound(j.request.Folders, run, pass.Clock)
	e.prints = ReadPrints(j.request.Folders, run)
	return e
}

// openTable reports whether an output is sound, and its chunks fit a table.
func (e *earlier) openTable(path string, written manifest.Output, table Table) bool {
	stored := storedTable{Table: table, parts: linksIn(path, table.Name, written.Parts, written.Run)}
	example := path
	if written.Layout() == data.Parts {
		example = stored.parts[written.Parts[0].Project][0].Path // all have the same columns
	}
	file, err := store.Open(example)
	if err != nil {
		return false
	}
	isSame := slices.Equal(file.Rows().Fields(), table.Fields)
	if !isSame && !e.fits(file.Rows(), table) {
		return false
	}
	stored.canLink = isSame && e.pass.Settings.Layout == data.Parts
	if written.Layout() == data.SingleFiles {
		stored.groups, err = file.GroupsByProject()
	}
	e.rows.tables = append(e.rows.tables, stored)
	// A link is as sound as the file was, but a copy would give a damaged footer a new checksum.
	isLinked := stored.canLink && written.Layout() == data.Parts
	return err == nil && (isLinked || written.HasFooter(path))
}

// fits allows columns to come and go with the homes that changed, but not to change their kind.
func (e *earlier) fits(rows store.Rows, table Table) bool {
	// A meter's columns are not all null in a home that lacks it, so they cannot simply be added.
	// Only the first table shows whether they are.
	comesOrGoes := func(m data.Meter) bool { return rows.Has(m.Diff()) != slices.Contains(e.pass.Meters, m) }
	if !e.pass.mustWrite(data.Default) || table.Name == data.Default && slices.ContainsFunc(data.Meters(), comesOrGoes) {
		return false
	}
	for _, field := range table.Fields {
		if old, found := rows.Field(field.Name); found && old != field {
			return false
		}
	}
	return true
}

// has reports whether a project can be copied. The earlier outputs may be nil.
func (e *earlier) has(project Project) bool {
	if e == nil || e.fingerprints[project.ID] != project.Fingerprint {
		return false
	}
	_, isInspected := e.found.ByProject[project.ID]
	return isInspected && len(e.prints[project.ID]) > 0
}

// results gives those of a project as [Worker.Run] would.
func (e *earlier) results(ctx context.Context, project Project) iter.Seq2[Piece, error] {
	return sequence(func(give func(Piece) error) error {
		activity := fmt.Sprintf("copying project %d, which has not changed", project.ID)
		if err := give(Piece{Activity: activity}); err != nil {
			return err
		}
		if err := e.rows.give(ctx, project.ID, give); err != nil {
			return err
		}
		if err := e.giveQualities(project, activity, give); err != nil {
			return err
		}
		for note, err := range e.notes.Of(project.ID) {
			if err != nil {
				return cannotReuse(err)
			}
			if err := give(Piece{Notes: []Note{note}}); err != nil {
				return err
			}
		}
		return give(Piece{Inspection: &Inspection{Findings: e.found.ByProject[project.ID], Prints: e.prints[project.ID]}})
	})
}

func (e *earlier) giveQualities(project Project, activity string, give func(Piece) error) error {
	homes := 0
	for quality, err := range e.quality.Of(project.ID) {
		if err != nil {
			return cannotReuse(err)
		}
		if err := give(Piece{Quality: quality, Done: e.pass.stages(), Activity: activity}); err != nil {
			return err
		}
		homes++
	}
	if homes != len(project.Homes) {
		return ErrCannotReuse
	}
	return nil
}
