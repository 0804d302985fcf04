// Package ingest is the one way from other people's files to series. Imports and the file sources of feature
// tables both take it, in these steps:
//
//  1. Find the tables. [sheet.Walk] lists the files, [ReaderFor] chooses a reader, and [EachTable] opens each sheet.
//  2. Place the header, which may be below a title: [Table.WithHeader]. [Table.Column] then finds columns by name.
//  3. Read moments and numbers: [Table.Parse] gives [Rows] in batches. It finds the decimal mark and the order of
//     day and month, and refuses to guess where a file does not show them. [SettleDates] judges several files together.
//  4. Convert units: [Convert].
//  5. Tell the series in a table apart, such as homes: [Split]. [Series.Add] gathers the rows of each.
//  6. Leave the wall clock: [ToUTC].
//  7. Sort, and settle rows of one moment: [Series.Settle]. What is left are columns of package frame.
//
// What to do about a doubt, a repeat or a row without a time is for the caller, who can tell it by file and line.
//
// To read another kind of file, write a [sheet.Reader] and add it to the formats below. Another way to write a
// moment belongs in moment.go, and one to write a number in number.go. Every caller then has it.
package ingest

import (
	"path"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/sheet"
)

// formats are the kinds of file that need no configuration.
var formats = []struct {
	class      string // in the pipeline file
	extensions []string
	newReader  func() sheet.Reader
}{
	{class: "CSVReader", extensions: []string{".csv", ".tsv", ".txt"}, newReader: newCSV},
	{class: "JSONReader", extensions: []string{".json", ".jsonl", ".ndjson"}, newReader: sheet.NewJSON},
	{class: "ExcelReader", extensions: []string{".xlsx", ".xlsm"}, newReader: sheet.NewWorkbook},
	{class: "ParquetReader", extensions: []string{".parquet"}, newReader: newParquet},
	{class: "NetCDFReader", extensions: []string{".nc", ".nc4", ".cdf"}, newReader: sheet.NewNetCDF},
}

// Extensions lists the usual ones among those that [ReaderFor] knows, for a message.
const Extensions = ".csv, .tsv, .txt, .xlsx, .json, .parquet, .nc or .cdf"

func newCSV() sheet.Reader { return sheet.NewCSV("") }

func init() {
	for _, format := range formats {
		component.Register(format.class, format.newReader)
	}
}

// ReaderFor goes by a file's extension. It returns nil for an unknown one.
func ReaderFor(name string) sheet.Reader {
	extension := strings.ToLower(path.Ext(name))
	for _, format := range formats {
		if slices.Contains(format.extensions, extension) {
			return format.newReader()
		}
	}
	return nil
}
