package importer

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/etd-explorer/etd/data/ingest"
)

// errMisread says that only all rows together showed how to read the dates.
// The second attempt knows that from the start, so its text is for when that one fails too.
var errMisread = errors.New("the files changed while they were read")

// datesOf returns what is known of an input's dates before it is read.
func (j *job) datesOf(in *input, table *ingest.Table) *ingest.Dates {
	if settled := j.settledDates[in.name]; settled != nil {
		return settled
	}
	return &ingest.Dates{
		Given:    cmp.Or(j.DateOrder, in.Time.Order),
		European: table.DecimalComma || in.Time.Zone.IsEuropean(),
	}
}

// settleDates judges those of each import's inputs together. It returns errMisread if any were read otherwise.
func (j *job) settleDates() error {
	byImport := map[*Import][]*ingest.Dates{}
	for _, in := range j.inputs {
		byImport[in.Import] = append(byImport[in.Import], in.Dates)
	}
	for _, dates := range byImport {
		ingest.SettleDates(dates)
	}

	var verdict error
	for _, in := range j.inputs {
		if in.Dates.Doubt != "" {
			question := askOrder(in.Dates.Doubt)
			if in.Dates.MaybeSwapped {
				question.Answers = "ydm to swap them back or ymd to take them as they are, or set the time's order"
			}
			return fmt.Errorf("%s: %w", in.name, question)
		}
		in.report.DateOrder = in.Dates.Order
		if in.Dates.Misread {
			verdict = errMisread
		}
	}
	return verdict
}

func askOrder(doubt string) *Question {
	return &Question{Flag: DateOrderFlag, Doubt: doubt, Answers: "dmy, mdy or ymd, or set the time's order or format"}
}
