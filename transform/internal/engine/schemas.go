package engine

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// The columns of the summaries.
const (
	summaryColumn     = "column"
	summaryTotal      = "diff_col_total"
	summaryRange      = "cum_col_min_max_diff"
	summaryDeviation  = "deviation"
	summaryMissing    = "missing"
	summaryMethods    = "methods"
	summaryImputed    = "imputed"
	summaryStillNull  = "imputed_na"
	summaryBits       = "bitwise_methods"
	summaryRows       = "total_records"
	summaryPercentage = "percentage_imputed"
)

// schema is a list of fields in which each name appears once.
type schema []store.Field

// with appends columns. One that is already there keeps its place and takes the kind.
func (s schema) with(kind store.Kind, names ...string) schema {
	s = slices.Clone(s)
	for _, name := range names {
		if at := slices.IndexFunc(s, func(f store.Field) bool { return f.Name == name }); at >= 0 {
			s[at].Kind = kind
		} else {
			s = append(s, store.Field{Name: name, Kind: kind})
		}
	}
	return s
}

// perMeter names some columns of each meter.
func perMeter(meters []data.Meter, columns ...func(data.Meter) string) (names []string) {
	for _, m := range meters {
		for _, column := range columns {
			names = append(names, column(m))
		}
	}
	return names
}

func averageOf(m data.Meter) string { return m.Columns().Average }
func maximumOf(m data.Meter) string { return m.Columns().HouseholdMax }
func boundOf(m data.Meter) string   { return m.Columns().UpperBound }

// schemas returns the columns of every table, as the pass would write it.
func (p *Pass) schemas() map[data.Table]schema {
	imputed := p.imputed()
	resampled := p.resampled()
	perProject := schema{}.with(store.Int, data.ProjectID)
	perHome := perProject.with(store.Int, data.HouseholdID)
	projectSeries := perProject.with(store.Time, data.ReadingDate)
	homeSeries := perHome.with(store.Time, data.ReadingDate)
	amounts := perHome.with(store.Text, summaryColumn).with(store.Float, summaryTotal, summaryRange)
	bounds := perMeter(imputed, maximumOf, boundOf)

	schemas := map[data.Table]schema{
		data.Default:          p.combinedSchema(),
		data.MaxBounds:        perHome.with(store.Float, bounds...),
		data.Averages:         projectSeries.with(store.Float, perMeter(imputed, averageOf)...),
		data.Imputed:          p.imputedSchema(),
		data.AggregatedDiff:   projectSeries.with(store.Float, perMeter(p.Meters, data.Meter.Diff)...),
		data.GapStats:         amounts.with(store.Float, summaryDeviation).withCounts(),
		data.HouseholdSummary: amounts.withCounts().withShare(),
		data.ProjectSummary:   perProject.with(store.Text, summaryColumn).withCounts().withShare(),
		data.Calculated:       p.calculatedSchema(),
	}
	for _, interval := range p.Intervals {
		schemas[interval.Households()] = homeSeries.with(store.Float, resampled...)
		schemas[interval.Projects()] = projectSeries.with(store.Float, resampled...).with(store.Int, data.HouseholdCount)
	}
	return schemas
}

func (p *Pass) combinedSchema() schema {
	return schema(p.Fields).
		with(store.Float, perMeter(p.Meters, data.Meter.String, data.Meter.Diff)...).
		with(store.Int, data.ProjectID, data.HouseholdID)
}

func (p *Pass) imputedSchema() schema {
	s := p.combinedSchema()
	if !p.has(stage.Impute) {
		return s // the source is that table
	}
	s = s.with(store.Float, perMeter(p.imputed(), averageOf)...)
	for _, m := range p.imputed() {
		s = s.with(store.Float, m.Columns().OldDiff).
			with(store.Bool, m.Columns().IsImputed).
			with(store.Int, m.Columns().ImputeType).
			with(store.Float, m.Columns().Original, m.Columns().Check)
	}
	return s
}

// calculatedSchema gives the Diff of PV another name, in the same place.
func (p *Pass) calculatedSchema() schema {
	renamed := data.Solar.CalculatedDiff()
	s := slices.DeleteFunc(p.imputedSchema(), func(f store.Field) bool { return f.Name == renamed })
	at := slices.Index(s, store.Field{Name: data.Solar.Diff(), Kind: store.Float})
	s[at].Name = renamed
	return s.with(store.Float, p.resampled()...)
}

func (s schema) withCounts() schema {
	return s.with(store.Int, summaryMissing).
		with(store.List, summaryMethods).
		with(store.Int, summaryImputed, summaryStillNull, summaryBits)
}

func (s schema) withShare() schema {
	return s.with(store.Int, summaryRows).with(store.Float, summaryPercentage)
}
