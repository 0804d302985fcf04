package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// ErrCannotReuse says that the earlier outputs turned out to be damaged. A job with Rerun does without them.
var ErrCannotReuse = errors.New("the earlier outputs cannot be read")

// earlier is the last run's outputs, from which a pass copies the projects
// that have not changed. No project's rows depend on another's.
type earlier struct {
	pass    *Pass
	workers int
	// fingerprints are those that the projects had.
	fingerprints map[int64]string
	groups       map[data.Table]map[int64][]store.Rows // per project
	quality      *sideReader[*coverage.Household]
	notes        *sideReader[Note]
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
		workers:      j.request.Workers,
		fingerprints: j.manifest.Homes.ByProject(),
		groups:       map[data.Table]map[int64][]store.Rows{},
	}
	run := j.manifest.Outputs[data.Imputed].Run
	for _, table := range pass.Tables {
		output := j.manifest.Outputs[table.Name]
		if !manifest.CanReuse(j.status, table.Name) || output.Run != run {
			return nil
		}
		path, _ := j.request.Folders.TablePath(table.Name)
		if output.Bytes > 0 && !e.openTable(path, output.File, table) {
			return nil
		}
	}
	e.quality = openSide[*coverage.Household](j.request.Folders, qualityFile, run)
	e.notes = openSide[Note](j.request.Folders, notesFile, run)
	if e.quality == nil || e.notes == nil {
		e.close()
		return nil
	}
	e.found = ReadFound(j.request.Folders, pass.Clock)
	e.prints = ReadPrints(j.request.Folders)
	return e
}

// openTable reports whether a file is sound, and its chunks fit a table.
func (e *earlier) openTable(path string, written manifest.File, table Table) bool {
	if !written.HasFooter(path) {
		return false
	}
	file, err := store.Open(path)
	if err != nil || !e.fits(file.Rows(), table) {
		return false
	}
	e.groups[table.Name], err = file.GroupsByProject()
	return err == nil
}

// fits allows columns to come and go with the homes that changed, but not to change their kind.
func (e *earlier) fits(rows store.Rows, table Table) bool {
	// A meter's columns are not all null in a home that lacks it, so they cannot simply be added.
	comesOrGoes := func(m data.Meter) bool { return rows.Has(m.Diff()) != slices.Contains(e.pass.Meters, m) }
	if table.Name == data.Default && slices.ContainsFunc(data.Meters(), comesOrGoes) {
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
	return isInspected && len(e.prints[project.ID]) > 0 && len(e.groups[data.Default][project.ID]) > 0
}

func (e *earlier) close() {
	if e != nil {
		e.quality.close()
		e.notes.close()
	}
}

// copy gives a project's results as [Worker.Run] would. Projects must be copied in order.
func (e *earlier) copy(ctx context.Context, project Project) iter.Seq2[Piece, error] {
	return pieces(func(give func(Piece) error) error {
		notes, err := e.notes.read(project.ID, project.ID)
		if err != nil {
			return errors.Join(ErrCannotReuse, err)
		}
		qualities, err := e.quality.read(project.ID, project.ID)
		if err != nil {
			return errors.Join(ErrCannotReuse, err)
		}
		homes := len(project.Homes)
		isWhole := len(qualities) == homes && !slices.Contains(qualities, nil)
		if !isWhole || len(e.groups[data.Default][project.ID]) != homes {
			return ErrCannotReuse
		}

		// No table has more row groups than the project has homes.
		for i, quality := range qualities {
			groups, err := e.readGroups(ctx, project.ID, i)
			if err != nil {
				return err
			}
			activity := fmt.Sprintf("copying project %d, which has not changed", project.ID)
			if err := give(Piece{Groups: groups, Quality: quality, Done: e.pass.stages(), Activity: activity}); err != nil {
				return err
			}
		}
		inspection := &Inspection{Findings: e.found.ByProject[project.ID], Prints: e.prints[project.ID]}
		return give(Piece{Notes: notes, Inspection: inspection})
	})
}

// readGroups returns one of a project's row groups, by its place, from each table that has so many.
func (e *earlier) readGroups(ctx context.Context, project int64, place int) ([]RowGroup, error) {
	tables := slices.DeleteFunc(slices.Clone(e.pass.Tables), func(table Table) bool {
		return place >= len(e.groups[table.Name][project])
	})
	groups := make([]RowGroup, len(tables))
	err := parallel.ForEach(ctx, e.workers, len(tables), func(_, i int) error {
		table := tables[i]
		chunks, err := e.groups[table.Name][project][place].CarryGroup(table.Fields)
		if err != nil {
			return errors.Join(ErrCannotReuse, err)
		}
		groups[i] = RowGroup{Table: table.Name, Chunks: chunks}
		return nil
	})
	return groups, err
}
