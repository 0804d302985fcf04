package importer

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
)

// ownFormat is the built-in import of tables with the ETD's own names.
const ownFormat = "ETD"

//go:embed builtin.yaml
var builtInText []byte

var builtIn = sync.OnceValue(func() (imports []Import) {
	if _, err := component.Load(builtInText, "", &imports); err != nil {
		panic(err) // the file is part of the program
	}
	own := Import{Name: ownFormat, Time: Time{Column: Names{data.ReadingDate}}, Home: Source{Column: Names{data.SupplierHouseholdID, supplierHome, data.HouseholdID}},
		Project: Source{Column: Names{data.SupplierProjectID, supplierProject, data.ProjectID}}}
	for _, name := range data.DeliveredColumns() {
		own.Variables = append(own.Variables, Variable{Name: name})
	}
	for _, name := range perMeter(data.Meter.Diff) {
		own.Variables = append(own.Variables, Variable{Name: name})
	}
	imports = append(imports, own)
	for i := range imports {
		imports[i].builtIn = true
		imports[i].numbersTariffs = imports[i].Name == "HomeWizard" || imports[i].Name == "DSMR-reader"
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

// pass is one reading of a file, for the imports that share a reader.
type pass struct {
	reader     sheet.Reader
	candidates []*Import
}

// passesFor gives each import its own reader, if its triggers chose the file or the reader is for that kind of file.
func passesFor(candidates []*Import, name string, asked bool) (passes []pass) {
	usual := ingest.ReaderFor(name)
	for _, candidate := range candidates {
		reader := usual
		own := candidate.Reader.Value
		if own != nil && (candidate.Triggers != nil || usual == nil && asked || reflect.TypeOf(own) == reflect.TypeOf(usual)) {
			reader = own
		}
		if n := len(passes); n > 0 && reader != own && passes[n-1].candidates[0].Reader.Value != passes[n-1].reader {
			passes[n-1].candidates = append(passes[n-1].candidates, candidate)
		} else if reader != nil {
			passes = append(passes, pass{reader, []*Import{candidate}})
		}
	}
	return passes
}

// reading is what the passes over one file have found.
type reading struct {
	sheet.File
	// taken and unused have the names of sheets.
	taken, unused []string
	misfit        error
}

func (j *job) readFile(ctx context.Context, file sheet.File, asked bool) error {
	candidates := j.candidates(file.Name)
	isWanted := asked || candidates[0].Triggers != nil
	passes := passesFor(candidates, file.Name, asked)
	if passes == nil && isWanted {
		return fmt.Errorf("%s: etd reads files that end in %s, and archives of those; any other needs an import with a reader", file.Name, ingest.Extensions)
	}
	if passes == nil {
		j.report.PassedOver = append(j.report.PassedOver, file.Name)
		return nil
	}
	r := &reading{File: file}
	for i, p := range passes {
		if slices.Contains(r.taken, file.Name) {
			break // it has no other sheet
		}
		err := p.reader.Read(ctx, file, func(s *sheet.Sheet) error { return j.offer(ctx, r, s, p.candidates, i+1 == len(passes)) })
		if errors.Is(err, sheet.ErrNoSheet) {
			r.misfit = cmp.Or(r.misfit, fmt.Errorf("import %s: %w", p.candidates[0].Name, err))
		} else if err != nil {
			return sheet.Blame(file.Name, err)
		}
	}
	if info, err := os.Stat(file.Path); err == nil && r.taken != nil {
		j.read = append(j.read, info)
	}
	// Text that comes along with the data is rather a note about it.
	if isNote := !isWanted && strings.EqualFold(path.Ext(file.Name), ".txt"); r.taken == nil && !isNote {
		return sheet.Blame(file.Name, cmp.Or(r.misfit, errors.New("it is empty")))
	}
	j.report.PassedOver = append(j.report.PassedOver, r.unused...)
	return nil
}

// offer lets the first of some imports that fits a sheet take it. In the last pass it may also be a list of homes.
func (j *job) offer(ctx context.Context, r *reading, s *sheet.Sheet, candidates []*Import, isLast bool) error {
	d := &delivery{file: r.File, name: r.Name, done: s.Done}
	if s.Name != "" {
		d.name += ", " + s.Name
	}
	if slices.Contains(r.taken, d.name) {
		return nil
	}
	table, err := ingest.Open(s)
	if err != nil {
		return err
	}
	defer table.Close()
	err = j.readSheet(ctx, d, table, candidates, isLast)
	if errors.Is(err, errMisfit) {
		if len(table.Top) > 0 {
			r.misfit = cmp.Or(r.misfit, err)
		}
		if len(table.Top) > 0 && isLast {
			r.unused = append(r.unused, d.name)
		}
		return nil
	}
	r.taken = append(r.taken, d.name)
	if s.Name != "" {
		return sheet.Blame(s.Name, err)
	}
	return err
}

// misfitError is a sheet that lacks an import's columns. Another sheet of its file may have them.
type misfitError struct{ error }

var errMisfit = errors.New("misfit")

func (misfitError) Is(target error) bool { return target == errMisfit }

func (e misfitError) Unwrap() error { return e.error }

func (j *job) readSheet(ctx context.Context, d *delivery, table *ingest.Table, candidates []*Import, isLast bool) error {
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
		if err := candidate.checkKeys(); err != nil {
			return err
		}
		d.Import = candidate
		d.layout = layout
		d.report = &FileReport{Name: d.name, Import: candidate.Name, Notes: append(layout.notes, candidate.idleBounds()...)}
		j.report.Files = append(j.report.Files, d.report)
		j.deliveries = append(j.deliveries, d)
		j.startDating(d, table)
		if candidate.Table != "" {
			return j.gatherTable(ctx, d, &header)
		}
		return j.gatherHomes(ctx, d, &header)
	}
	if isLast {
		if found, err := j.readWorkbook(ctx, d, table); found {
			return err
		}
	}
	if candidates[0].Triggers == nil {
		why = errors.Join(errors.New("no import fits its columns; 'etd import --suggest' drafts one for pipeline.yaml"), why)
	}
	return misfitError{why}
}
