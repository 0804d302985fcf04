package importer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
)

// This file finds the import that each sheet is for.

// input is one sheet of one file, and the import that took it.
type input struct {
	*Import
	*layout
	file sheet.File
	// name is the file's, with the sheet's if it has one.
	name   string
	report *fileReport
	// folder is a digest of where it is, if its name is all that tells its home.
	folder string
	// batch is a digest that it shares with the files that count as the same home's without proof, if it needs one.
	batch string
	// estimates are the rows that the supplier estimated.
	estimates lineSet
}

func (in *input) where(line int32) string { return fmt.Sprintf("%s, line %d", in.name, line) }

// readAll goes on after a bad file, so that one try names them all.
func (j *job) readAll(ctx context.Context) error {
	isInMapped := func(path string) bool { return store.Within(path, j.Folders.Mapped) }
	if at := slices.IndexFunc(j.Files, isInMapped); at >= 0 {
		return fmt.Errorf("%s lies in the mapped folder, which an import changes", j.Files[at])
	}
	var problems []error
	err := sheet.Walk(ctx, j.Files, func(file sheet.File) error {
		if isInMapped(file.Path) {
			return nil
		}
		err := j.readFile(ctx, file)
		stopsAll := ctx.Err() != nil || errors.Is(err, store.ErrLocked) || errors.Is(err, errSharded)
		if err == nil || stopsAll || len(problems) == mostProblems {
			return err
		}
		problems = append(problems, err)
		return nil
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err == nil && len(problems)+len(j.report.Files) == 0:
		return fmt.Errorf("there is no file to import in %s", strings.Join(j.Files, ", "))
	}
	return errors.Join(append(problems, err)...)
}

// candidates returns the imports that a file may be for, best first. One whose triggers match is the only one.
func (j *job) candidates(name string) (imports []*Import) {
	for i := range j.Imports {
		if slices.ContainsFunc(j.Imports[i].Triggers, func(p pattern) bool { return p.MatchString(name) }) {
			return []*Import{&j.Imports[i]}
		}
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
	reader sheet.Reader
	// isUsual says that the reader is the one for the file's extension, and no import's own.
	isUsual    bool
	candidates []*Import
}

// passesFor keeps the order of the candidates.
// Those that follow each other and have no reader for the file share a pass.
func passesFor(candidates []*Import, file sheet.File) (passes []pass) {
	usual := ingest.ReaderFor(file.Name)
	for _, candidate := range candidates {
		own := candidate.Reader.Value
		isForFile := candidate.Triggers != nil || usual == nil && file.Asked || reflect.TypeOf(own) == reflect.TypeOf(usual)
		last := len(passes) - 1
		switch {
		case own != nil && isForFile:
			passes = append(passes, pass{reader: own, candidates: []*Import{candidate}})
		case last >= 0 && passes[last].isUsual:
			passes[last].candidates = append(passes[last].candidates, candidate)
		case usual != nil:
			passes = append(passes, pass{reader: usual, isUsual: true, candidates: []*Import{candidate}})
		}
	}
	return passes
}

// fileSearch is what the passes over one file have found.
type fileSearch struct {
	file sheet.File
	// taken and unused have the names of sheets.
	taken, unused []string
	// misfit is the first reason why a sheet was not taken.
	misfit error
}

func (s *fileSearch) addMisfit(why error) {
	if s.misfit == nil {
		s.misfit = why
	}
}

func (j *job) readFile(ctx context.Context, file sheet.File) error {
	candidates := j.candidates(file.Name)
	stream := j.Streams[file.Path]
	if stream != nil {
		candidates = stream.imports(j.Imports)
	}
	isWanted := file.Asked || candidates[0].Triggers != nil
	passes := passesFor(candidates, file)
	if passes == nil && isWanted {
		return fmt.Errorf("%s: etd reads files that end in %s, and archives of those; "+
			"any other needs an import with a reader", file.Name, ingest.Extensions)
	}
	if passes == nil {
		j.report.PassedOver = append(j.report.PassedOver, file.Name)
		return nil
	}

	search := &fileSearch{file: file}
	err := j.search(ctx, search, passes)
	if search.taken != nil {
		j.recorder.addFile(ctx, file.Outer)
	}
	if search.taken == nil && ctx.Err() == nil && !isWanted && comesAlong(file.Name, candidates, err) {
		j.report.PassedOver = append(j.report.PassedOver, file.Name)
		return nil
	}
	if err != nil {
		return sheet.Blame(file.Name, err)
	}
	if search.taken == nil {
		search.addMisfit(errors.New("it is empty"))
		return sheet.Blame(file.Name, search.misfit)
	}
	if info, err := os.Stat(file.Path); err == nil && stream == nil {
		j.files = append(j.files, info)
	}
	j.report.PassedOver = append(j.report.PassedOver, search.unused...)
	return nil
}

// comesAlong reports a file that no import takes, and that is rather a note about the data than more of it.
func comesAlong(name string, candidates []*Import, readErr error) bool {
	extension := strings.ToLower(path.Ext(name))
	passesOver := func(i *Import) bool { return !i.PassOver.IsZero() && i.PassOver.MatchString(name) }
	return readErr == nil && (extension == ".txt" || extension == ".json" || slices.ContainsFunc(candidates, passesOver))
}

func (j *job) search(ctx context.Context, s *fileSearch, passes []pass) error {
	for i, p := range passes {
		if slices.Contains(s.taken, s.file.Name) {
			break // it has no other sheet
		}
		isLast := i == len(passes)-1
		err := ingest.EachTable(ctx, p.reader, s.file, func(table *ingest.Table) error {
			return j.offer(ctx, s, table, p.candidates, isLast)
		})
		if errors.Is(err, sheet.ErrNoSheet) {
			s.addMisfit(fmt.Errorf("import %s: %w", p.candidates[0].Name, err))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// offer lets the first of some imports that fits a sheet take it. In the last pass it may also be a list of homes.
func (j *job) offer(ctx context.Context, s *fileSearch, table *ingest.Table, candidates []*Import, isLast bool) error {
	in := &input{file: s.file, name: s.file.Name}
	if table.Name != "" {
		in.name += ", " + table.Name
	}
	if len(table.Top) == 0 || slices.Contains(s.taken, in.name) {
		return nil
	}

	headed, err := in.choose(table, candidates)
	misfit, isMisfit := errors.AsType[misfitError](err)
	switch {
	case err == nil:
		err = j.readInput(ctx, in, headed)
	case isMisfit && isLast && isHomeList(table):
		err = j.readList(ctx, in, table)
	case isMisfit:
		s.addMisfit(misfit.error)
		if isLast {
			s.unused = append(s.unused, in.name)
		}
		return nil
	}
	s.taken = append(s.taken, in.name)
	if table.Name != "" {
		return sheet.Blame(table.Name, err)
	}
	return err
}

// ErrNoImport marks a file of a kind that etd does not know, and that the pipeline file does not describe.
var ErrNoImport = errors.New("no import fits its columns; 'etd import --suggest' drafts one for pipeline.yaml")

// misfitError is a sheet that lacks the columns of every import. Another sheet of its file may have them.
type misfitError struct{ error }

// choose gives an input the first of some imports whose columns its sheet has, and returns the table below the header.
func (in *input) choose(table *ingest.Table, candidates []*Import) (*ingest.Table, error) {
	var why error
	for _, candidate := range candidates {
		headed, err := table.WithHeader(candidate.Time.Column...)
		if err == nil {
			in.layout, err = candidate.bind(headed, in.file.Name, in.name)
		}
		if err == nil {
			in.Import = candidate
			return headed, candidate.checkIdleKeys()
		}
		if !errors.Is(err, ingest.ErrNoColumn) {
			return nil, err
		}
		if why == nil && !candidate.builtIn {
			why = fmt.Errorf("import %s: %w", candidate.Name, err)
		}
	}
	if candidates[0].Triggers == nil {
		why = errors.Join(ErrNoImport, why)
	}
	return nil, misfitError{error: why}
}

func (j *job) readInput(ctx context.Context, in *input, table *ingest.Table) error {
	in.report = &fileReport{Name: in.name, Import: in.Name, Notes: append(in.notes, in.idleBounds()...)}
	j.report.Files = append(j.report.Files, in.report)
	j.inputs = append(j.inputs, in)
	in.Dates = j.datesOf(in, table)
	if in.Table != "" {
		return j.gatherTable(ctx, in, table)
	}
	return j.gatherHomes(ctx, in, table)
}

// parse visits an input's rows, and counts them.
func (j *job) parse(ctx context.Context, in *input, table *ingest.Table, visit func(*ingest.Rows) error) error {
	defer func() {
		in.report.Rows += len(table.Damaged)
		for _, line := range table.Damaged {
			j.report.adjustRow(damaged, in, int32(line))
		}
	}()
	err := table.Parse(ctx, in.Columns, func(rows *ingest.Rows) error {
		in.report.Rows += len(rows.Lines) + len(rows.Untimed)
		in.report.addStamps(rows.Stamps[0])
		for _, line := range rows.Untimed {
			j.report.adjustRow(untimed, in, line)
		}

		done := in.file.From
		if table.Done != nil {
			done += min(table.Done(), 1) * (in.file.To - in.file.From)
		}
		j.advance(readingShare*done, fmt.Sprintf("reading %s, %s rows", in.name, data.Thousands(int64(in.report.Rows))))
		return visit(rows)
	})
	if in.builtIn && errors.Is(err, ingest.ErrWhichMark) { // the user has no import to put that key in
		return fmt.Errorf("%w in an import of your own, or take the file as the supplier gave it", err)
	}
	return err
}
