package export

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data/store"
)

// ErrNotAnExport is the refusal to replace a file that may be the only copy of something.
var ErrNotAnExport = errors.New("it is not an unchanged export of etd's")

// CheckReplace refuses a path whose file could be a delivery or a workbook, unless that is an earlier export.
func CheckReplace(path string) error {
	if info, err := os.Stat(path); err != nil || info.IsDir() || info.Size() == 0 {
		return nil //nolint:nilerr // Nothing can be lost, and writing reports what is wrong.
	}
	// A link may lead to another kind of file that etd wrote, such as the decisions.
	extension := strings.ToLower(filepath.Ext(path))
	sameKind := strings.EqualFold(filepath.Ext(store.RealPath(path)), extension)
	if sameKind && (!mayHoldData(path, extension) || store.Sealed(path) || looksExported(path, extension)) {
		return nil
	}
	return fmt.Errorf("%s exists, and %w", path, ErrNotAnExport)
}

// dataSign matches the start of a Parquet file, a zip or UTF-16 text, or a date or a Unix time anywhere.
var dataSign = regexp.MustCompile(`^(PAR1|PK)|\x00|\d[-/. ](\d\d?|\pL{3,9})[-/. ]\d\d|\d{8}|\d:\d\d`)

func mayHoldData(path, extension string) bool {
	isPicture := slices.Contains([]string{".html", ".svg", ".png"}, extension)
	return !isPicture && dataSign.Match(opening(path))
}

// firstColumns are how the tables of the first release begin. That sealed nothing, and a copy loses its seal too.
var firstColumns = regexp.MustCompile(`^(` + strings.Join([]string{
	`ProjectIdBSV,(HuisIdBSV,)?(ReadingDate|time_utc|column|[\w-]+_huis_max)`,
	`household,project,status,source,score`,
	`project,household,variable,length,method`,
	`time,n,mean,min,q1`,
	`percent_of_time,hours`,
	`rank,time,(HuisIdBSV|mean)`,
	`period,from,to,mean`,
	`highest,of_days,of_steps`,
	`homes,groups,factor`,
	`day,value,Temperatuur,Koudste2WkTemperatuur`,
	`day,Temperatuur,value,fitted`,
	`(month|temperature),heat_kwh,electricity_kwh,cop`,
	`HuisIdBSV,(deviation_kwh|meter,unit,rise_of_readings|check)`,
}, "|") + `)(,|$)`)

var jsonKey = regexp.MustCompile(`[{,]"([^"]*)":`)

func looksExported(path, extension string) bool {
	var columns []string
	switch extension {
	case ".parquet":
		columns = columnsOfParquet(path)
	case ".xlsx":
		columns = columnsOfWorkbook(path)
	case ".csv":
		// A spreadsheet that saves the file gives it other line ends.
		if header, _, _ := bytes.Cut(opening(path), []byte("\n")); !bytes.ContainsRune(header, '\r') {
			columns = []string{string(header)}
		}
	default:
		for _, key := range jsonKey.FindAllSubmatch(opening(path), -1) {
			columns = append(columns, string(key[1]))
		}
	}
	return firstColumns.MatchString(strings.Join(columns, ","))
}

// opening returns the start of a file, or nothing if it cannot be read.
func opening(path string) []byte {
	const enough = 16 << 10 // bytes, for the widest header
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, enough))
	return content
}

// columnsOfParquet returns none for another program's file, or for one with the notes of a run.
func columnsOfParquet(path string) (columns []string) {
	file, err := store.Open(path)
	if err != nil || !file.Rows().IsOurs() || file.Rows().Method() != "" {
		return nil
	}
	for _, field := range file.Rows().Fields() {
		columns = append(columns, field.Name)
	}
	return columns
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
