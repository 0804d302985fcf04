package export

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/store"
)

// ErrNotAnExport is the refusal to replace a file that may be the only copy of something.
var ErrNotAnExport = errors.New("it is not an unchanged export of etd's")

// CheckReplace refuses to replace a file by a table with some columns, unless it is an unchanged export.
// The first release sealed nothing, and a copy loses its seal, so those are known by having the same columns.
// HeldBack names the columns that the first release would have written too.
func CheckReplace(path string, columns []string, heldBack ...string) error {
	if info, err := os.Stat(path); err != nil || info.IsDir() || info.Size() == 0 {
		return nil //nolint:nilerr // Nothing can be lost, and writing reports what is wrong.
	}
	// A link may lead to another kind of file that etd wrote, such as the decisions.
	extension := extensionOf(path)
	sameKind := extensionOf(disk.RealPath(path)) == extension
	if sameKind && (disk.Sealed(path) || looksExported(path, extension, columns, heldBack)) {
		return nil
	}
	return fmt.Errorf("%s exists, and %w", path, ErrNotAnExport)
}

func looksExported(path, extension string, columns, heldBack []string) bool {
	switch extension {
	case ".html":
		return bytes.Contains(opening(path), []byte(reportPolicy))
	case ".svg", ".png":
		return true
	case ".parquet":
		return startAlike(columnsOfParquet(path), columns)
	case ".xlsx":
		return startAlike(columnsOfWorkbook(path), columns)
	case ".csv":
		return !disk.Edited(path) && sameColumns(columnsOfCSV(path), columns, heldBack)
	}
	return !disk.Edited(path) && sameColumns(columnsOfJSON(path), columns, heldBack)
}

// reportPolicy is in the head of every report.
const reportPolicy = `content="default-src 'none'; img-src data:; style-src 'unsafe-inline'"`

// startAlike is enough for the formats that say which program saved them last.
func startAlike(old, columns []string) bool {
	return len(old) > 0 && len(columns) > 0 && old[0] == columns[0]
}

// laterColumns are those that the summary and the analyses have gained since the first release.
var laterColumns = []string{"removed", "imputed_percent", "max_imputed_percent", "remark"}

// sameColumns takes every column into account, since users' own files start with the same ids as an export.
func sameColumns(old, columns, heldBack []string) bool {
	if len(old) == 0 {
		return false
	}
	if slices.Equal(old, columns) {
		return true
	}
	old = without(old, heldBack)
	return len(old) > 0 && slices.Equal(old, without(columns, laterColumns))
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}

// columnsOfCSV returns none for a file that a spreadsheet has saved, which gives it other line ends.
func columnsOfCSV(path string) []string {
	header, _, _ := bytes.Cut(opening(path), []byte("\n"))
	if bytes.ContainsRune(header, '\r') {
		return nil
	}
	columns, _ := csv.NewReader(bytes.NewReader(header)).Read()
	return columns
}

var jsonKey = regexp.MustCompile(`[{,]"([^"]*)":`)

func columnsOfJSON(path string) (columns []string) {
	first, _, _ := bytes.Cut(opening(path), []byte("\n"))
	for _, key := range jsonKey.FindAllSubmatch(first, -1) {
		columns = append(columns, string(key[1]))
	}
	return columns
}

// opening returns the start of a file, or nothing if it cannot be read.
func opening(path string) []byte {
	const enough = 256 << 10 // bytes, for the widest header
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, enough))
	return content
}

// columnsOfParquet returns none for another program's file, or for one with the notes of a run.
func columnsOfParquet(path string) []string {
	file, err := store.Open(path)
	if err != nil || !file.Rows().IsOurs() || file.Rows().Method() != "" {
		return nil
	}
	return Names(file.Rows().Fields())
}

// columnsOfWorkbook returns none for one that a spreadsheet program has saved.
func columnsOfWorkbook(path string) []string {
	book, err := excelize.OpenFile(path)
	if err != nil {
		return nil
	}
	defer book.Close()
	properties, err := book.GetAppProps()
	if err != nil || properties.Application != "Go Excelize" || !slices.Equal(book.GetSheetList(), []string{"Sheet1"}) {
		return nil
	}
	rows, err := book.Rows("Sheet1")
	if err != nil {
		return nil
	}
	defer rows.Close()
	rows.Next()
	columns, _ := rows.Columns()
	return columns
}
