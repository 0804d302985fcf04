package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/ingest"
)

// homeList is a sheet with a row per home: a supplier's metadata, or a review.
// Package dataset spells its headings and its cells, as it does for a review that overrides the index.
type homeList struct {
	*input
	isReview bool
	// header has the index's name of each column.
	header []string
	rows   []listRow
}

// listRow has its cells by the index's names, without the empty ones.
type listRow struct {
	cells map[string]string
	line  int32
}

func withListHeader(table *ingest.Table) (*ingest.Table, error) {
	return table.WithHeader(data.HouseholdID, data.SupplierHouseholdID, supplierHome)
}

// isHomeList reports a sheet with a column of ids, and another that an index has.
func isHomeList(table *ingest.Table) bool {
	table, err := withListHeader(table)
	if err != nil {
		return false
	}
	known := 0
	for _, heading := range table.Header {
		if _, isKnown := dataset.IndexColumn(data.Canonical(heading)); isKnown {
			known++
		}
	}
	return known >= 2
}

func (j *job) readList(ctx context.Context, in *input, table *ingest.Table) error {
	table, err := withListHeader(table)
	if err != nil {
		return err
	}
	list := &homeList{input: in}
	var columns ingest.Columns
	for column, heading := range table.Header {
		name, _ := dataset.IndexColumn(heading)
		if slices.Contains(list.header, name) {
			return fmt.Errorf("two columns are named %s", name)
		}
		if name != "" {
			list.header = append(list.header, name)
			columns.Texts = append(columns.Texts, column)
		}
	}
	list.isReview = slices.Contains(list.header, data.Include) || slices.Contains(list.header, data.ProjectID)

	in.report = &fileReport{Name: in.name, Import: "a supplier's metadata"}
	if list.isReview {
		in.report.Import = "a review"
	}
	j.report.Files = append(j.report.Files, in.report)
	j.lists = append(j.lists, list)
	if err := j.stage(); err != nil {
		return err
	}
	return table.Parse(ctx, columns, func(rows *ingest.Rows) error {
		list.ungroup(rows, table.Typed)
		return list.addRows(rows)
	})
}

// ungroup takes the marks of thousands out of the numbers. Ids and notes stay as they were written.
func (l *homeList) ungroup(rows *ingest.Rows, typed bool) {
	var columns [][]string
	for i, name := range l.header {
		if !data.IsSupplierID(name) && name != data.Notes {
			columns = append(columns, rows.Texts[i])
		}
	}
	cells := slices.Concat(columns...)
	if doubtful := ingest.Ungroup(cells, typed); doubtful != "" {
		note := fmt.Sprintf("%s is not taken for thousands; if it is, write it without its mark", doubtful)
		l.report.Notes = append(l.report.Notes, note)
	}
	for _, column := range columns {
		cells = cells[copy(column, cells):]
	}
}

func (l *homeList) addRows(rows *ingest.Rows) error {
	for row, line := range rows.Lines {
		cells := map[string]string{}
		for i, name := range l.header {
			text, err := listCell(name, rows.Texts[i][row])
			if err != nil {
				return fmt.Errorf("line %d, column %s: %w", line, name, err)
			}
			if text != "" {
				cells[name] = strings.Clone(text)
			}
		}
		l.rows = append(l.rows, listRow{cells: cells, line: line})
	}
	l.report.Rows = len(l.rows)
	if len(l.rows) > dataset.MaxHouseholds {
		return fmt.Errorf("it has over %d rows, and so is no list of homes; 'etd import --suggest' drafts an import for it",
			dataset.MaxHouseholds)
	}
	return nil
}

// listCell also refuses a supplier's id that has been rounded, since homes are found by it.
func listCell(column, text string) (string, error) {
	if column == data.SupplierHouseholdID && scientific.MatchString(text) {
		return "", errors.New(roundedError(text))
	}
	return dataset.IndexText(column, text)
}
