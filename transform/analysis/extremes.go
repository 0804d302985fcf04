package analysis

import (
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

// extremes finds the request's number of days with the highest mean, and those with the lowest.
func (j *job) extremes() error {
	v, perStep, err := j.meanInUnit()
	if err != nil {
		return err
	}
	means := j.trailing(perStep.values, j.grid.Step)
	j.keepWithinChosen(means)
	// The first few days' mean is more extreme than a whole period's, so it serves only if there is no other.
	firstWhole := min(j.window(j.grid.Step), len(means)) - 1
	if hasValues(means[firstWhole:]) {
		data.Fill(means[:firstWhole], data.Null())
	}
	if !hasValues(means) {
		return fmt.Errorf("a mean over %s needs values for half of them; choose fewer days", data.Count(j.Days, "day"))
	}

	ofMean, err := j.rangesOfMean(v, perStep)
	if err != nil {
		return err
	}
	ranges := ofMean.trailing(means, j.window(j.grid.Step), j.endsOfDays())

	table := j.table("periods", "period", "from", "to", "mean", ImputedColumn, "low", "high")
	low, high := data.Extremes(means)
	marks := [][2]float64{
		j.statePeriod(table, "highest", high, ranges.highest, slices.Index(means, high), perStep),
		j.statePeriod(table, "lowest", low, ranges.lowest, slices.Index(means, low), perStep),
	}
	line := Line{Name: "mean of the last " + data.Count(j.Days, "day"), X: j.days.axis(), Y: j.atEndOfDays(means)}
	line.setRanges(ranges.at)
	j.figure(Figure{Axis: WallTime, YLabel: j.Units, Lines: []Line{line}, Marks: marks, MarkName: "highest and lowest"})
	return nil
}

// keepWithinChosen makes the trailing means null whose days reach outside the chosen season.
func (j *job) keepWithinChosen(means []float64) {
	done := 0
	for from, to := range j.chosenRuns(j.grid) {
		if from > 0 {
			from = min(from+j.window(j.grid.Step)-1, to)
		}
		data.Fill(means[done:from], data.Null())
		done = to
	}
	data.Fill(means[done:], data.Null())
}

// statePeriod adds the row and the facts of the period that ends with some step, and returns its X values.
func (j *job) statePeriod(
	table *Table, name string, mean float64, of plausible.Range, lastRow int, perStep groupMean,
) [2]float64 {
	window := j.window(j.grid.Step)
	var rows []int
	for row := max(lastRow+1-window, 0); row <= lastRow; row++ {
		rows = append(rows, row)
	}
	from := j.grid.At(rows[0])
	to := j.grid.At(lastRow + 1)
	if len(rows) < window {
		j.note("the data is too short for %s, so the mean is of %s",
			data.Count(j.Days, "day"), data.FormatDuration(time.Duration(to-from)))
	}
	imputed := perStep.imputedShare(rows...)
	table.Add(name, j.localText(from), j.localText(to), mean, 100*imputed, of.Low, of.High)
	dates := describeDates(j.local(from), j.local(to-1))
	j.peakFact(name, mean, imputed, "%s %s %s, %s", name, data.Amount(mean), j.Units, dates)
	j.withRange(name, of)
	return [2]float64{j.wallSeconds(from), j.wallSeconds(to)}
}

// window is how many steps the request's days have.
func (j *job) window(step time.Duration) int { return j.Days * int(data.Day/step) }

// trailing returns for each step the mean over the request's days that end with it.
func (j *job) trailing(values []float64, step time.Duration) []float64 {
	means := data.TrailingMean(values, j.window(step))
	// No period ends after the last value.
	for row := len(values) - 1; row >= 0 && data.IsNull(values[row]); row-- {
		means[row] = data.Null()
	}
	return means
}

// endsOfDays has each day's last row.
func (j *job) endsOfDays() []int {
	rows := make([]int, j.days.count())
	for day := range rows {
		rows[day] = min(j.grid.Row(j.days.span(day).To-1), j.grid.Len-1)
	}
	return rows
}

// atEndOfDays picks each day's last row.
func (j *job) atEndOfDays(values []float64) (picked []float64) {
	for _, row := range j.endsOfDays() {
		picked = append(picked, values[min(row, len(values)-1)])
	}
	return picked
}
