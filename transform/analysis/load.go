package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/etd-explorer/etd/data"
)

var seasonOfMonth = [...]string{6: "summer", 7: "summer", 8: "summer", 12: "winter", 1: "winter", 2: "winter"}

func (j *job) inCalendar(t time.Time) bool {
	weekend := t.Weekday() == time.Saturday || t.Weekday() == time.Sunday
	return (j.Season == "" || seasonOfMonth[t.Month()] == j.Season) && (j.DayType == "" || weekend == (j.DayType == "weekend"))
}

// profile groups the mean by the time on the wall, over a day or a week. The
// hour that comes twice in October so counts twice, and March's lost one not at all.
func (j *job) profile(days int) error {
	_, mean, err := j.meanInUnit()
	if err != nil {
		return err
	}
	perDay := int(data.Day / j.grid.Step)
	slots := make([][]int, days*perDay) // the rows of each
	for row, v := range mean.values {
		if t := j.local(j.grid.At(row)); !data.IsNull(v) && j.inCalendar(t) {
			hour, minute, _ := t.Clock()
			slot := (int(t.Weekday())+6)%7%days*perDay + (hour*60+minute)/int(j.grid.Step/time.Minute)
			slots[slot] = append(slots[slot], row)
		}
	}
	for _, part := range []string{j.Season, j.DayType} {
		if part != "" {
			j.Subject += ", " + part
		}
	}
	table := j.table("profile", "time", "n", "mean", "min", "q1", "median", "q3", "max", "max_"+ImputedColumn)
	table.IsCurve = true
	axis := DayHours
	if days > 1 {
		axis = WeekHours
	}
	figure := Figure{Axis: axis, YLabel: j.Units, Lines: []Line{{Name: "mean"}, {Name: "q1", Style: Light},
		{Name: "q3", Style: Light}}}
	label := func(slot int) string {
		text := time.Time{}.Add(time.Duration(slot) * j.grid.Step).Format("15:04")
		if days > 1 {
			return weekday(slot/perDay) + " " + text
		}
		return text
	}
	for slot, rows := range slots {
		samples := make([]float64, len(rows))
		for i, row := range rows {
			samples[i] = mean.values[row]
		}
		imputed := data.Null()
		if len(rows) > 0 {
			imputed = mean.imputedShare(rows[highest(samples)])
		}
		slices.Sort(samples)
		sum, n := data.Sum(samples)
		q := func(share float64) float64 { return data.Quantile(samples, share) }
		table.Add(label(slot), n, sum/float64(n), q(0), q(0.25), q(0.5), q(0.75), q(1), 100*imputed)
		for i, y := range []float64{sum / float64(n), q(0.25), q(0.75)} {
			figure.Lines[i].add(float64(slot)*j.grid.Step.Hours(), y)
		}
	}
	means := figure.Lines[0].Y
	low, high := data.Extremes(means)
	if data.IsNull(high) {
		return fmt.Errorf("%w on such days", errNoValues)
	}
	busiest := highest(means)
	j.peakFact("highest_mean", high, mean.imputedShare(slots[busiest]...), "highest %s %s at %s",
		data.Amount(high), j.Units, label(busiest))
	j.fact("lowest_mean", low, "lowest %s at %s", data.Amount(low), label(slices.Index(means, low)))
	j.Figures = append(j.Figures, figure)
	return nil
}

// durationCurve is a mean's values in ascending order.
type durationCurve struct {
	name   string
	sorted []float64
}

// durationCurve also states its facts, which are null for a mean without values.
func (j *job) durationCurve(name, label string, mean groupMean) durationCurve {
	sorted := data.Sorted(mean.values)
	if len(sorted) == 0 {
		for _, fact := range []string{"_peak", "_peak_" + ImputedColumn, "_median", "_share_above"} {
			j.fact(name+fact, data.Null(), "")
		}
		return durationCurve{name: name}
	}
	above := len(sorted) - sort.Search(len(sorted), func(row int) bool { return sorted[row] > j.Threshold })
	share := float64(above) / float64(len(sorted))
	peak := data.Quantile(sorted, 1)
	j.peakFact(name+"_peak", peak, mean.imputedShare(highest(mean.values)), "%s: peak %s %s", label, data.Amount(peak),
		j.Units)
	j.fact(name+"_median", data.Quantile(sorted, 0.5), "median %s", data.Amount(data.Quantile(sorted, 0.5)))
	j.fact(name+"_share_above", share, "above %s for %s of the time (%s h)",
		data.Amount(j.Threshold), data.Percent(share), data.Amount(float64(above)*j.grid.Step.Hours()))
	return durationCurve{name, sorted}
}

// exportCurve is of those of the job's homes that have an export meter, at the same step.
func (j *job) exportCurve() (durationCurve, error) {
	v := data.Describe(data.ExportTotal.String())
	exporters := j.aside()
	var mean groupMean
	err := exporters.chooseHomes(v, j.grid.Step)
	if err == nil {
		mean, err = exporters.mean(v, nil)
	}
	label := "export"
	if errors.Is(err, errNoValues) {
		j.note("%v", err)
		err = nil
	} else if len(exporters.used) < len(j.used) {
		label += " of " + data.Count(len(exporters.used), "home")
	}
	mean.scale(j.unit(v, j.grid.Step))
	return j.durationCurve("export", label, mean), err
}

func (j *job) loadDuration() error {
	const points = 1000
	v, mean, err := j.meanInUnit()
	if err != nil {
		return err
	}
	var curves []durationCurve
	if j.Variable == "" {
		j.Subject = "import and export"
		imported := j.durationCurve("import", "import", mean)
		exported, err := j.exportCurve()
		if err != nil {
			return err
		}
		curves = []durationCurve{imported, exported}
	} else {
		curves = []durationCurve{j.durationCurve("value", v.Label, mean)}
	}
	figure := Figure{XLabel: "hours", YLabel: j.Units}
	columns := []string{"percent_of_time", "hours"}
	for i, curve := range curves {
		columns = append(columns, curve.name)
		figure.Lines = append(figure.Lines, Line{Name: curve.name, Style: Style(min(i, int(Light)))})
	}
	table := j.table("curve", columns...)
	table.IsCurve = true
	hoursOf := func(curve durationCurve) float64 { return float64(len(curve.sorted)) * j.grid.Step.Hours() }
	total := hoursOf(curves[0])
	for point := range points + 1 {
		share := float64(point) / points
		cells := []any{float64(point) * 100 / points, share * total}
		for i, curve := range curves {
			y := data.Quantile(curve.sorted, 1-share)
			cells = append(cells, y)
			figure.Lines[i].add(share*hoursOf(curve), y)
		}
		table.Add(cells...)
	}
	threshold := Line{Name: "threshold", X: []float64{0, total}, Y: []float64{j.Threshold, j.Threshold}, Style: Light}
	figure.Lines = append(figure.Lines, threshold)
	j.Figures = append(j.Figures, figure)
	return nil
}

func (j *job) peaks() error {
	const listed = 10
	v, mean, err := j.meanInUnit()
	if err != nil {
		return err
	}
	values := mean.values
	var rows []int // of the highest steps, highest first
	for row, value := range values {
		if !data.IsNull(value) && (len(rows) < listed || value > values[rows[len(rows)-1]]) {
			rows = slices.Insert(rows, sort.Search(len(rows), func(i int) bool { return values[rows[i]] < value }), row)
			rows = rows[:min(len(rows), listed)]
		}
	}
	parts := make([][]Part, len(rows))
	factor := j.unit(v, j.grid.Step)
	err = eachHome(j.aside(), j.homes, func(r *reading) placed { return r.series(v) }, func(h *home, s placed) {
		for i, row := range rows {
			row -= s.offset
			if row >= 0 && row < len(s.values) && !data.IsNull(s.values[row]) {
				imputed := shareOf(s.imputedAt(row), s.values[row])
				parts[i] = append(parts[i], Part{Household: h.ID, Value: s.values[row] * factor, Imputed: imputed})
			}
		}
	})
	if err != nil {
		return err
	}
	top := j.table("peaks", "rank", "time", "mean", "homes", "largest_home", "its_percent", ImputedColumn)
	homes := j.table("homes", "rank", "time", data.HouseholdID, "value", "percent", ImputedColumn)
	for i, row := range rows {
		slices.SortStableFunc(parts[i], func(a, b Part) int { return cmp.Compare(b.Value, a.Value) })
		start := j.grid.At(row)
		when := j.localText(start)
		for k, p := range parts[i] {
			parts[i][k].Share = p.Value / (values[row] * float64(len(parts[i])))
			homes.Add(i+1, when, p.Household, p.Value, 100*parts[i][k].Share, 100*p.Imputed)
			homes.Links = append(homes.Links, Link{Household: p.Household, Variable: v.Name, At: start})
		}
		largest := parts[i][0]
		top.Add(i+1, when, values[row], len(parts[i]), largest.Household, 100*largest.Share, 100*mean.imputedShare(row))
		top.Links = append(top.Links, Link{Household: largest.Household, Variable: v.Name, At: start, Homes: parts[i]})
	}
	peak := values[rows[0]]
	when := j.localText(j.grid.At(rows[0]))
	if len(parts[0]) < len(j.homes) {
		when += " in " + someOf(len(parts[0]), len(j.homes))
	}
	j.peakFact("peak", peak, mean.imputedShare(rows[0]), "peak %s %s at %s", data.Amount(peak), j.Units, when)
	j.aroundPeak(mean, j.grid.At(rows[0]))
	return nil
}

func (j *job) aroundPeak(mean groupMean, peak data.Stamp) {
	const around = 3 * data.Day
	week := j.table("HoogstePiekWeek", "time", "mean", ImputedColumn)
	week.IsCurve = true
	line := Line{Name: "the six days around the highest"}
	imputed := Line{Name: "of which imputed", Style: Light}
	from, to := data.Period{First: peak.Add(-around), Last: peak.Add(around)}.Rows(j.grid)
	for row := from; row < to; row++ {
		share := data.Null()
		if !data.IsNull(mean.values[row]) {
			share = mean.imputedShare(row)
		}
		week.Add(j.localText(j.grid.At(row)), mean.values[row], 100*share)
		// One offset for all six days keeps X ascending on the night that the clocks go back.
		x := j.wallSeconds(peak) + time.Duration(j.grid.At(row)-peak).Seconds()
		line.add(x, mean.values[row])
		if share == 0 {
			share = data.Null()
		}
		imputed.add(x, share*mean.values[row])
	}
	figure := Figure{Axis: WallTime, YLabel: j.Units, Lines: []Line{line}}
	if len(data.SkipNulls(imputed.Y)) > 0 {
		figure.Lines = append(figure.Lines, imputed)
	}
	j.Figures = append(j.Figures, figure)
}

// trailing returns the mean over the request's days, and how many rows those are.
func (j *job) trailing(values []float64, step time.Duration) ([]float64, int) {
	window := j.Days * int(data.Day/step)
	means := data.TrailingMean(values, window)
	// No period ends after the last value.
	for row := len(values) - 1; row >= 0 && data.IsNull(values[row]); row-- {
		means[row] = data.Null()
	}
	return means, window
}

// atEndOfDays picks each day's last row.
func (j *job) atEndOfDays(values []float64) []float64 {
	days := j.intervals(data.Day)
	picked := make([]float64, days.Len)
	for i := range picked {
		picked[i] = values[min(j.grid.Row(days.At(i+1)-1), len(values)-1)]
	}
	return picked
}

func (j *job) extremes() error {
	_, perStep, err := j.meanInUnit()
	if err != nil {
		return err
	}
	means, window := j.trailing(perStep.values, j.grid.Step)
	// The mean of the first few days is more extreme than that of a whole period, so it serves only if there is no other.
	whole := min(window, len(means)) - 1
	if len(data.SkipNulls(means[whole:])) > 0 {
		data.Fill(means[:whole], data.Null())
	}
	if len(data.SkipNulls(means)) == 0 {
		return fmt.Errorf("a mean over %s needs values for half of them; choose fewer days", data.Count(j.Days, "day"))
	}
	table := j.table("periods", "period", "from", "to", "mean", ImputedColumn)
	figure := Figure{Axis: WallTime, YLabel: j.Units, MarkName: "highest and lowest", Lines: []Line{
		{Name: "mean of the last " + data.Count(j.Days, "day"), X: daySeconds(j.intervals(data.Day)), Y: j.atEndOfDays(means)},
	}}
	low, high := data.Extremes(means)
	for i, mean := range []float64{high, low} {
		name := []string{"highest", "lowest"}[i]
		end := slices.Index(means, mean) + 1
		from := j.grid.At(max(end-window, 0))
		to := j.grid.At(end)
		if end < window {
			j.note("the data is too short for %s, so the mean is of %s",
				data.Count(j.Days, "day"), data.FormatDuration(time.Duration(to-from)))
		}
		var rows []int
		for row := max(end-window, 0); row < end; row++ {
			rows = append(rows, row)
		}
		imputed := perStep.imputedShare(rows...)
		table.Add(name, j.localText(from), j.localText(to), mean, 100*imputed)
		j.peakFact(name, mean, imputed, "%s %s %s, %s to %s",
			name, data.Amount(mean), j.Units, j.local(from).Format("2 Jan"), j.local(to-1).Format("2 Jan 2006"))
		figure.Marks = append(figure.Marks, [2]float64{j.wallSeconds(from), j.wallSeconds(to)})
	}
	j.Figures = append(j.Figures, figure)
	return nil
}
