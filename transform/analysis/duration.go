package analysis

import (
	"errors"
	"sort"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

// durationCurve is a mean's values in ascending order.
type durationCurve struct {
	name   string
	sorted []float64
	// ranges has that of each point.
	ranges []plausible.Range
}

// curvePoints is one for each 0.1% of the time.
const curvePoints = 1000

// loadDuration sorts the mean downward: that of the variable or, by default, both import and export.
func (j *job) loadDuration() error {
	v, mean, err := j.meanInUnit()
	if err != nil {
		return err
	}
	ranges, err := j.rangesOfMean(v, mean)
	if err != nil {
		return err
	}
	if j.Variable != "" {
		j.showCurves(j.durationCurve("value", v.Label, mean, ranges))
		return nil
	}
	j.Subject = "import and export"
	imported := j.durationCurve("import", "import", mean, ranges)
	exported, err := j.exportCurve()
	if err != nil {
		return err
	}
	j.showCurves(imported, exported)
	return nil
}

// durationCurve also states its facts, which are null for a mean without values.
func (j *job) durationCurve(name, label string, mean groupMean, ranges meanRanges) durationCurve {
	sorted := data.Sorted(mean.values)
	curve := durationCurve{name: name, sorted: sorted, ranges: ranges.alongCurve(sorted, curvePoints)}
	if len(sorted) == 0 {
		for _, fact := range []string{"_peak", "_median", "_share_above"} {
			j.Facts[name+fact] = data.Null()
			j.rangeFacts(name+fact, unknownRange)
		}
		j.Facts[name+"_peak_"+ImputedColumn] = data.Null()
		return curve
	}
	peak := data.Quantile(sorted, 1)
	j.peakFact(name+"_peak", peak, mean.imputedShare(peakRow(mean.values)),
		"%s: peak %s %s", label, data.Amount(peak), j.Units)
	j.withRange(name+"_peak", curve.ranges[0])

	median := data.Quantile(sorted, 0.5)
	j.fact(name+"_median", median, "median %s", data.Amount(median))
	j.rangeFacts(name+"_median", curve.ranges[curvePoints/2])

	above := len(sorted) - sort.Search(len(sorted), func(row int) bool { return sorted[row] > j.Threshold })
	share := float64(above) / float64(len(sorted))
	j.fact(name+"_share_above", share, "above %s for %s of the time (%s h)",
		data.Amount(j.Threshold), data.Percent(share), data.Amount(j.hoursOf(above)))
	j.rangeFacts(name+"_share_above", ranges.shareAbove(j.Threshold, len(sorted)))
	return curve
}

func (j *job) hoursOf(steps int) float64 { return float64(steps) * j.grid.Step.Hours() }

// exportCurve is of those of the job's homes that have an export meter, at the same step.
func (j *job) exportCurve() (durationCurve, error) {
	v := totalOf(data.ExportTotal)
	exporters := j.aside()
	var mean groupMean
	err := exporters.chooseHomes(v, j.grid.Step)
	if err == nil {
		mean, err = exporters.mean(v, nil)
	}
	label := "export"
	switch {
	case errors.Is(err, errNoValues):
		j.note("%v", err)
	case err != nil:
		return durationCurve{}, err
	case len(exporters.used) < len(j.used):
		label += " of " + data.Count(len(exporters.used), "home")
	}
	mean.scale(j.unit(v, j.grid.Step))
	var ranges meanRanges
	if err == nil {
		if ranges, err = exporters.rangesOfMean(v, mean); err != nil {
			return durationCurve{}, err
		}
	}
	return j.durationCurve("export", label, mean, ranges), nil
}

// showCurves adds the table and the figure. The first curve is the main one, and gives the table its hours.
func (j *job) showCurves(curves ...durationCurve) {
	columns := []string{"percent_of_time", "hours"}
	lines := make([]Line, len(curves))
	for i, curve := range curves {
		columns = append(columns, curve.name)
		lines[i] = Line{Name: curve.name, Style: Light, needsName: len(curves) > 1}
	}
	lines[0].Style = Solid
	for i, curve := range curves {
		columns = append(columns, curve.name+"_low", curve.name+"_high")
		lines[i].setRanges(curve.ranges)
	}

	table := j.curve("curve", columns...)
	total := j.hoursOf(len(curves[0].sorted))
	for point := range curvePoints + 1 {
		share := float64(point) / curvePoints
		cells := []any{float64(point) * 100 / curvePoints, share * total}
		for i, curve := range curves {
			y := data.Quantile(curve.sorted, 1-share)
			cells = append(cells, y)
			lines[i].add(share*j.hoursOf(len(curve.sorted)), y)
		}
		for _, curve := range curves {
			cells = append(cells, curve.ranges[point].Low, curve.ranges[point].High)
		}
		table.Add(cells...)
	}
	lines = append(lines, level("threshold", j.Threshold, 0, total))
	j.figure(Figure{XLabel: "hours", YLabel: j.Units, Lines: lines})
}
