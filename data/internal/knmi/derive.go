package knmi

import (
	"cmp"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

const weekHours = 7 * 24

// Around returns the ETD's weather columns for a period in UTC, and their grid, which reaches beyond it.
func (o *Observations) Around(period data.Period) (data.Grid, map[string][]float64) {
	// The coldest weeks need the whole ISO years around the period, but a folder may have decades.
	const margin = 380 * data.Day
	near := o.Within(data.Period{First: period.First.Add(-margin), Last: period.Last.Add(margin)})
	return near.Grid, near.Columns(period)
}

// Columns returns the ETD's numeric weather columns on the station's grid. Flags
// are 0 or 1. The coldest fortnight is looked for in a period, in UTC.
func (o *Observations) Columns(period data.Period) map[string][]float64 {
	vapour := make([]float64, o.Grid.Len)
	apparent := make([]float64, o.Grid.Len)
	// These are the Magnus formula, in hPa, and Steadman's apparent temperature in the shade.
	for row, t := range o.Temperature {
		vapour[row] = o.Humidity[row] / 100 * 6.105 * math.Exp(17.27*t/(237.7+t))
		apparent[row] = t + 0.33*vapour[row] - 0.7*o.WindSpeed[row] - 4
	}
	columns := map[string][]float64{
		data.Temperature: o.Temperature, data.WindSpeed: o.WindSpeed, data.Humidity: o.Humidity,
		data.VapourPressure: vapour, data.ApparentTemperature: apparent,
	}
	from, to := period.Rows(o.Grid)
	for _, name := range []string{data.Temperature, data.ApparentTemperature} {
		series := columns[name]
		names := data.ColumnsOfTemperature(name)
		columns[names.Rolling] = data.TrailingMean(series, data.FortnightHours)
		columns[names.ColdestFortnight] = unflagged(series)
		if first, _, found := data.ColdestFortnight(series[from:to]); found {
			data.Fill(columns[names.ColdestFortnight][from+first:][:data.FortnightHours], 1)
		}
		columns[names.Weekly], columns[names.ColdestWeeks] = byISOWeek(series, o.Grid)
	}
	return columns
}

// unflagged is false where there is a value to judge by, and else null.
func unflagged(series []float64) []float64 {
	flags := make([]float64, len(series))
	for row, v := range series {
		if data.IsNull(v) {
			flags[row] = v
		}
	}
	return flags
}

// byISOWeek returns each hour's weekly mean, and flags the two coldest complete weeks of each ISO year.
func byISOWeek(series []float64, grid data.Grid) (means, flags []float64) {
	type week struct {
		from int
		mean float64
	}
	means = make([]float64, len(series))
	flags = unflagged(series)
	complete := map[int][]week{}
	monday := grid.Start.Time().Truncate(7 * data.Day) // Go's zero time is a Monday.
	for from := grid.Row(data.StampOf(monday)); from < len(series); from += weekHours {
		first := max(from, 0)
		end := min(from+weekHours, len(series))
		sum, count := data.Sum(series[first:end])
		data.Fill(means[first:end], sum/float64(count))
		if count == weekHours {
			year, _ := grid.At(from).Time().ISOWeek()
			complete[year] = append(complete[year], week{from: from, mean: sum / weekHours})
		}
	}
	for _, weeks := range complete {
		slices.SortStableFunc(weeks, func(a, b week) int { return cmp.Compare(a.mean, b.mean) })
		for _, w := range weeks[:min(len(weeks), 2)] {
			data.Fill(flags[w.from:][:weekHours], 1)
		}
	}
	return means, flags
}
