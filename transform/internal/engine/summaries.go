package engine

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// summaryRow is one meter of a home or a project.
type summaryRow struct {
	project, household int64
	meter              data.Meter
	total, readRange   float64
	impute.Summary
}

// summaryGroupRows bounds the rows that wait to be written.
const summaryGroupRows = 1 << 14

// addSummaries counts in a home. Its rows join the piece only once there are enough for a row group.
func (p *projectRun) addSummaries(piece *Piece, home *coverage.Household) {
	for _, m := range p.imputed {
		meter := &home.Meters[m]
		p.totals.summaries[m].Add(meter.Summary)
		p.totals.pending = append(p.totals.pending, summaryRow{
			project:   p.project.ID,
			household: home.ID,
			meter:     m,
			total:     meter.Total,
			readRange: meter.Range,
			Summary:   meter.Summary,
		})
	}
	if len(p.totals.pending) >= summaryGroupRows {
		p.flushSummaries(piece)
	}
}

func (p *projectRun) flushSummaries(piece *Piece) {
	if len(p.totals.pending) == 0 {
		return
	}
	set := encodeSummaries(p.totals.pending)
	p.totals.pending = nil
	p.addGroup(piece, data.GapStats, set)
	p.addGroup(piece, data.HouseholdSummary, set)
}

func (p *projectRun) addProjectSummary(piece *Piece) {
	var rows []summaryRow
	for _, m := range p.imputed {
		summary := p.totals.summaries[m]
		rows = append(rows, summaryRow{project: p.project.ID, meter: m, Summary: summary})
		if share := summary.Share(); share > coverage.HeavyShare {
			note := generalNote(NoteProjectImputed, "project %d, %s: %s imputed", p.project.ID, m.Diff(), data.Percent(share))
			piece.Notes = append(piece.Notes, note)
		}
	}
	p.addGroup(piece, data.ProjectSummary, encodeSummaries(rows))
}

// The numeric columns of the summaries, by name.
var (
	summaryCounts = map[string]func(summaryRow) int64{
		data.ProjectID:   func(r summaryRow) int64 { return r.project },
		data.HouseholdID: func(r summaryRow) int64 { return r.household },
		summaryMissing:   func(r summaryRow) int64 { return int64(r.Missing) },
		summaryImputed:   func(r summaryRow) int64 { return int64(r.Imputed) },
		summaryStillNull: func(r summaryRow) int64 { return int64(r.StillMissing) },
		summaryBits:      func(r summaryRow) int64 { return int64(r.Bits()) },
		summaryRows:      func(r summaryRow) int64 { return int64(r.Rows) },
	}
	summaryAmounts = map[string]func(summaryRow) float64{
		summaryTotal:      func(r summaryRow) float64 { return r.total },
		summaryRange:      func(r summaryRow) float64 { return r.readRange },
		summaryDeviation:  func(r summaryRow) float64 { return r.total - r.readRange },
		summaryPercentage: func(r summaryRow) float64 { return 100 * r.Share() },
	}
)

// encodeSummaries encodes every column that a summary table can have.
func encodeSummaries(rows []summaryRow) *chunkSet {
	set := &chunkSet{}
	for name, count := range summaryCounts {
		set.put(name, store.Encode(store.Ints(store.Int, mapRows(rows, count))))
	}
	for name, amount := range summaryAmounts {
		set.put(name, store.Encode(store.Floats(mapRows(rows, amount))))
	}
	columns := mapRows(rows, func(r summaryRow) string { return r.meter.Diff() })
	set.put(summaryColumn, store.Encode(store.Texts(columns)))
	methods := mapRows(rows, func(r summaryRow) []data.Method { return r.Methods })
	set.put(summaryMethods, store.EncodeLists(methods))
	return set
}

func mapRows[T any](rows []summaryRow, value func(summaryRow) T) []T {
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}
