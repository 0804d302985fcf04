package transform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

// errCannotReuse makes a run start over without the earlier outputs, which turned out to be damaged.
var errCannotReuse = errors.New("the earlier outputs cannot be read")

// earlier is the last run's outputs, from which a pass copies the projects
// that have not changed. No project's rows depend on another's.
type earlier struct {
	pass    *pass
	changed map[int64]bool
	groups  map[data.Table]map[int64][]store.Rows
	quality *sideReader[*coverage.Household]
	notes   *sideReader[Note]
}

// openEarlier returns nil unless one run, with today's settings, made all of
// the pass's tables from the inputs given.
func (p *pass) openEarlier(inputs map[int64]input) *earlier {
	if p.Rerun || p.first != Combine || !p.has(Impute) {
		return nil
	}
	want := p.manifest.Outputs[data.Imputed]
	if want.Inputs != digest(inputs) || want.Rules != rulesVersion || want.Method != p.origin.Method ||
		!maps.Equal(want.Limits, p.origin.Limits) || !slices.Equal(want.Meters, p.origin.Meters) {
		return nil
	}
	changes := Status{ChangedProjects: map[int64]bool{}}
	changes.compareInputs(inputs, p.manifest.Households)
	e := &earlier{pass: p, changed: changes.ChangedProjects, groups: map[data.Table]map[int64][]store.Rows{}}
	schemas := p.schemas()
	for stage := p.first; stage <= p.last; stage++ {
		for _, table := range stage.Tables(p.intervals) {
			r := p.manifest.Outputs[table]
			if r.Run != want.Run || stage >= Resample && r.Bins != p.Bins {
				return nil
			}
			if r.Bytes > 0 && !e.openTable(table, schemas[table]) {
				return nil
			}
		}
	}
	e.quality = openSide[*coverage.Household](p.Folders, qualityFile, want.Run)
	e.notes = openSide[Note](p.Folders, notesFile, want.Run)
	if e.quality == nil || e.notes == nil {
		e.close()
		return nil
	}
	return e
}

// openTable reports whether the table is sound and its chunks fit a schema. Columns may come
// and go with the households that changed, but may not change kind.
func (e *earlier) openTable(table data.Table, fields schema) bool {
	path, _ := e.pass.Folders.TablePath(table)
	m := e.pass.manifest
	if sum, err := store.FooterChecksum(path); err != nil || sum != m.Outputs[table].Footer || !m.isIntact(e.pass.Folders, table) {
		return false
	}
	file, err := store.Open(path)
	if err != nil {
		return false
	}
	rows := file.Rows()
	for _, m := range data.Meters() {
		// A meter's columns are not all null in a home that lacks it, so they cannot simply be added.
		if table == data.Default && rows.Has(m.Diff()) != slices.Contains(e.pass.meters, m) {
			return false
		}
	}
	for _, field := range fields {
		if old, found := rows.Field(field.Name); found && old != field {
			return false
		}
	}
	e.groups[table], err = file.GroupsByProject()
	return err == nil
}

func (e *earlier) has(project int64) bool {
	return e != nil && !e.changed[project] && len(e.groups[data.Default][project]) > 0
}

func (e *earlier) close() {
	if e != nil {
		e.quality.close()
		e.notes.close()
	}
}

// copyProject appends a project's row groups to every output, a household's worth at a time.
func (e *earlier) copyProject(ctx context.Context, project *project) error {
	p := e.pass
	stages := slices.DeleteFunc(Stages(), func(s Stage) bool { return !p.has(s) })
	if len(e.groups[data.Default][project.id]) != len(project.homes) {
		return errCannotReuse
	}
	// No table has more row groups than the project has homes.
	for i := range project.homes {
		err := parallel.ForEach(ctx, p.Workers, len(p.outputs.order), func(_, task int) error {
			table := p.outputs.order[task]
			groups := e.groups[table][project.id]
			file := p.outputs.files[table]
			if i >= len(groups) {
				return nil
			}
			chunks, err := groups[i].CarryGroup(file.fields)
			if err != nil {
				return errors.Join(errCannotReuse, err)
			}
			return file.append(chunks)
		})
		if err != nil {
			return err
		}
		p.advance(fmt.Sprintf("copying project %d, which has not changed", project.id), stages...)
	}
	p.report.Copied++
	var written error
	read := errors.Join(
		e.notes.each(project.id, project.id, func(n Note) { p.note(n) }),
		e.quality.each(project.id, project.id, func(h *coverage.Household) { written = cmp.Or(written, p.addQuality(project.id, h)) }),
	)
	if read != nil {
		return errors.Join(errCannotReuse, read)
	}
	return written
}
