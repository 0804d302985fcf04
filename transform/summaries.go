package transform

import (
	"cmp"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// summaryRow is one meter of a household or a project.
type summaryRow struct {
	project, household int64
	meter              data.Meter
	total, readRange   float64
	impute.Summary
}

// summaryGroupRows bounds the rows that wait to be written.
const summaryGroupRows = 1 << 14

func (p *pass) addSummaries(project int64, h *coverage.Household) error {
	for _, m := range p.imputed {
		q := &h.Meters[m]
		p.totals.pending = append(p.totals.pending, summaryRow{project, h.ID, m, q.Total, q.Range, q.Summary})
		p.totals.summaries[m].Add(q.Summary)
	}
	if err := p.addQuality(project, h); err != nil || len(p.totals.pending) < summaryGroupRows {
		return err
	}
	return p.flushSummaries()
}

func (p *pass) addQuality(project int64, h *coverage.Household) error {
	p.tally.add(h)
	return p.outputs.quality.add(project, h)
}

func (p *pass) flushSummaries() error {
	if len(p.totals.pending) == 0 {
		return nil
	}
	set := encodeSummaries(p.totals.pending)
	p.totals.pending = nil
	return cmp.Or(p.outputs.add(data.GapStats, set), p.outputs.add(data.HouseholdSummary, set))
}

func (p *pass) writeProjectSummary(project *project) error {
	var rows []summaryRow
	for _, m := range p.imputed {
		summary := p.totals.summaries[m]
		rows = append(rows, summaryRow{project: project.id, meter: m, Summary: summary})
		if summary.Share() > coverage.HeavyShare {
			p.note(runNote(NoteProjectImputed, "project %d, %s: %s imputed", project.id, m.Diff(), data.Percent(summary.Share())))
		}
	}
	return p.outputs.add(data.ProjectSummary, encodeSummaries(rows))
}

// encodeSummaries encodes every column that a summary table can have.
func encodeSummaries(rows []summaryRow) *chunkSet {
	set := &chunkSet{}
	for name, value := range map[string]func(summaryRow) int64{
		data.ProjectID:   func(r summaryRow) int64 { return r.project },
		data.HouseholdID: func(r summaryRow) int64 { return r.household },
		summaryMissing:   func(r summaryRow) int64 { return int64(r.Missing) },
		summaryImputed:   func(r summaryRow) int64 { return int64(r.Imputed) },
		summaryStillNull: func(r summaryRow) int64 { return int64(r.StillMissing) },
		summaryBits:      func(r summaryRow) int64 { return int64(r.Bits()) },
		summaryRows:      func(r summaryRow) int64 { return int64(r.Rows) },
	} {
		set.put(name, store.Encode(store.Ints(store.Int, mapRows(rows, value))))
	}
	for name, value := range map[string]func(summaryRow) float64{
		summaryTotal:      func(r summaryRow) float64 { return r.total },
		summaryRange:      func(r summaryRow) float64 { return r.readRange },
		summaryDeviation:  func(r summaryRow) float64 { return r.total - r.readRange },
		summaryPercentage: func(r summaryRow) float64 { return 100 * r.Share() },
	} {
		set.put(name, store.Encode(store.Floats(mapRows(rows, value))))
	}
	set.put(summaryColumn, store.Encode(store.Texts(mapRows(rows, func(r summaryRow) string { return r.meter.Diff() }))))
	set.put(summaryMethods, store.EncodeLists(mapRows(rows, func(r summaryRow) []data.Method { return r.Methods })))
	return set
}

func mapRows[T any](rows []summaryRow, value func(summaryRow) T) []T {
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}
