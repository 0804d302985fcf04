package knmi

import (
	"cmp"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

const (
	weekHours = 7 * 24
	// FortnightHours is the length of the rolling mean and of the coldest period.
	FortnightHours = 2 * weekHours
)

// Columns returns the ETD's numeric weather columns on the station's grid. Flags
// are 0 or 1. The coldest fortnight is looked for in a period, in UTC.
func (o *Observations) Columns(period data.Period) map[string][]float64 {
	vapour := make([]float64, o.Grid.Len)
	apparent := make([]float64, o.Grid.Len)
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
		columns[names.Rolling] = data.TrailingMean(series, FortnightHours)
		columns[names.ColdestFortnight] = unflagged(series)
		if first, _, found := ColdestFortnight(series[from:to]); found {
			data.Fill(columns[names.ColdestFortnight][from+first:][:FortnightHours], 1)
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

// ColdestFortnight returns the first row and the mean of the 336 hours with the lowest mean.
func ColdestFortnight(hourly []float64) (first int, mean float64, found bool) {
	if len(hourly) < FortnightHours {
		return 0, data.Null(), false
	}
	means := data.TrailingMean(hourly, FortnightHours)[FortnightHours-1:]
	mean, _ = data.Extremes(means)
	return slices.Index(means, mean), mean, !data.IsNull(mean)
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
	// Go's zero time is a Monday.
	for from := grid.Row(data.StampOf(grid.Start.Time().Truncate(7 * data.Day))); from < len(series); from += weekHours {
		first := max(from, 0)
		end := min(from+weekHours, len(series))
		sum, count := data.Sum(series[first:end])
		data.Fill(means[first:end], sum/float64(count))
		if count == weekHours {
			year, _ := grid.At(from).Time().ISOWeek()
			complete[year] = append(complete[year], week{from, sum / weekHours})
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
