package transform

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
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

// schemas returns the columns of every table, as this pass would write it.
func (p *pass) schemas() map[data.Table]schema {
	combined := schema(p.fields).
		with(store.Float, perMeter(p.meters, data.Meter.String, data.Meter.Diff)...).
		with(store.Int, data.ProjectID, data.HouseholdID)

	imputed := combined
	if p.has(Impute) {
		imputed = imputed.with(store.Float, perMeter(p.imputed, data.Meter.Average)...)
		for _, m := range p.imputed {
			imputed = imputed.with(store.Float, m.OldDiff()).with(store.Bool, m.IsImputed()).
				with(store.Int, m.ImputeType()).with(store.Float, m.Original(), m.Check())
		}
	}

	calculated := slices.DeleteFunc(slices.Clone(imputed), func(f store.Field) bool { return f.Name == data.Solar.CalculatedDiff() })
	calculated[slices.Index(calculated, store.Field{Name: data.Solar.Diff(), Kind: store.Float})].Name = data.Solar.CalculatedDiff()

	perProject := schema{}.with(store.Int, data.ProjectID)
	perHousehold := perProject.with(store.Int, data.HouseholdID)
	series := perProject.with(store.Time, data.ReadingDate)
	counts := func(s schema) schema {
		return s.with(store.Int, summaryMissing).with(store.List, summaryMethods).with(store.Int, summaryImputed, summaryStillNull, summaryBits)
	}
	shares := func(s schema) schema {
		return counts(s).with(store.Int, summaryRows).with(store.Float, summaryPercentage)
	}
	amounts := perHousehold.with(store.Text, summaryColumn).with(store.Float, summaryTotal, summaryRange)

	schemas := map[data.Table]schema{
		data.Default:          combined,
		data.MaxBounds:        perHousehold.with(store.Float, perMeter(p.imputed, data.Meter.HouseholdMax, data.Meter.UpperBound)...),
		data.Averages:         series.with(store.Float, perMeter(p.imputed, data.Meter.Average)...),
		data.Imputed:          imputed,
		data.AggregatedDiff:   series.with(store.Float, perMeter(p.meters, data.Meter.Diff)...),
		data.GapStats:         counts(amounts.with(store.Float, summaryDeviation)),
		data.HouseholdSummary: shares(amounts),
		data.ProjectSummary:   shares(perProject.with(store.Text, summaryColumn)),
		data.Calculated:       calculated.with(store.Float, p.resampled...),
	}
	for _, interval := range p.intervals {
		schemas[interval.Households()] = perHousehold.with(store.Time, data.ReadingDate).with(store.Float, p.resampled...)
		schemas[interval.Projects()] = series.with(store.Float, p.resampled...).with(store.Int, data.HouseholdCount)
	}
	return schemas
}
