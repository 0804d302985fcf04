package importer

import (
	"errors"

	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
)

// Takes reports whether an import would not end in [ErrNoImport] for a sheet, given the pipeline file's imports.
func Takes(imports []Import, file sheet.File, table *ingest.Table) bool {
	if len(table.Top) == 0 {
		return false
	}
	j := &job{Options: Options{Imports: imports}}
	in := &input{file: file, name: file.Name}
	_, err := in.choose(table, j.candidates(file.Name))
	misfit, isMisfit := errors.AsType[misfitError](err)
	return !isMisfit || !errors.Is(misfit.error, ErrNoImport) || isHomeList(table)
}
