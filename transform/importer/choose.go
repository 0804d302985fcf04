package importer

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
)

//go:embed builtin.yaml
var builtInText []byte

var builtIn = sync.OnceValue(func() (imports []Import) {
	if _, err := component.Load(builtInText, "", &imports); err != nil {
		panic(err) // the file is part of the program
	}
	own := Import{Name: "ETD", Time: Time{Column: Names{data.ReadingDate}}, Home: Source{Column: Names{data.SupplierHouseholdID, supplierHome, data.HouseholdID}},
		Project: Source{Column: Names{data.SupplierProjectID, supplierProject, data.ProjectID}}}
	for _, name := range data.DeliveredColumns() {
		own.Variables = append(own.Variables, Variable{Name: name})
	}
	imports = append(imports, own)
	for i := range imports {
		imports[i].builtIn = true
	}
	return imports
})

// triggered returns the first import whose triggers match a path, or nil.
func (j *job) triggered(name string) *Import {
	for i := range j.Imports {
		if slices.ContainsFunc(j.Imports[i].Triggers, func(p Pattern) bool { return p.MatchString(name) }) {
			return &j.Imports[i]
		}
	}
	return nil
}

// candidates returns the imports that a file may be for, best first.
func (j *job) candidates(name string) (imports []*Import) {
	if found := j.triggered(name); found != nil {
		return []*Import{found}
	}
	for _, list := range [][]Import{j.Imports, builtIn()} {
		for i := range list {
			if list[i].Triggers == nil {
				imports = append(imports, &list[i])
			}
		}
	}
	return imports
}

func (j *job) readFile(ctx context.Context, file sheet.File, asked bool) error {
	candidates, reader := j.candidates(file.Name), ingest.ReaderFor(file.Name)
	if own := candidates[0].Reader; !own.IsZero() && (candidates[0].Triggers != nil || reader == nil && asked) {
		reader = own.Value
	}
	if reader == nil && (asked || candidates[0].Triggers != nil) {
		return fmt.Errorf("%s: etd reads files that end in %s, and archives of those; any other needs an import with a reader", file.Name, ingest.Extensions)
	} else if reader == nil {
		j.report.PassedOver = append(j.report.PassedOver, file.Name)
		return nil
	}
	var used int
	var unused []string
	var misfit error
	err := reader.Read(ctx, file, func(s *sheet.Sheet) error {
		table, err := ingest.Open(s)
		if err != nil {
			return err
		}
		defer table.Close()
		d := &delivery{file: file, name: file.Name}
		if s.Name != "" {
			d.name += ", " + s.Name
		}
		if err = j.readSheet(ctx, d, table, candidates); errors.Is(err, errMisfit) {
			if len(table.Top) > 0 {
				misfit, unused = cmp.Or(misfit, err), append(unused, d.name)
			}
			return nil
		} else if used++; err != nil && s.Name != "" {
			return sheet.Blame(s.Name, err)
		}
		return err
	})
	// Text that comes along with the data is rather a note about it.
	if isNote := !asked && candidates[0].Triggers == nil && strings.EqualFold(path.Ext(file.Name), ".txt"); err == nil && used == 0 && !isNote {
		err = cmp.Or(misfit, errors.New("it is empty"))
	}
	j.report.PassedOver = append(j.report.PassedOver, unused...)
	return sheet.Blame(file.Name, err)
}

// misfitError is a sheet that lacks an import's columns. Another sheet of its file may have them.
type misfitError struct{ error }

var errMisfit = errors.New("misfit")

func (misfitError) Is(target error) bool { return target == errMisfit }

func (e misfitError) Unwrap() error { return e.error }

func (j *job) readSheet(ctx context.Context, d *delivery, table *ingest.Table, candidates []*Import) error {
	var why error
	for _, candidate := range candidates {
		header := *table
		layout, err := candidate.bind(&header, d.file.Name)
		if errors.Is(err, ingest.ErrNoColumn) {
			if !candidate.builtIn {
				why = cmp.Or(why, fmt.Errorf("import %s: %w", candidate.Name, err))
			}
			continue
		} else if err != nil {
			return err
		}
		d.Import, d.layout, d.report = candidate, layout, &FileReport{Name: d.name, Import: candidate.Name, Notes: layout.notes}
		if j.report.Files = append(j.report.Files, d.report); candidate.Table != "" {
			return j.gatherTable(ctx, d, &header)
		}
		return j.gatherHomes(ctx, d, &header)
	}
	if found, err := j.readWorkbook(ctx, d, table); found {
		return err
	}
	if candidates[0].Triggers == nil {
		why = errors.Join(errors.New("no import fits its columns; 'etd import --suggest' drafts one for pipeline.yaml"), why)
	}
	return misfitError{why}
}
