package analysis

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
)

// doubt is a stretch in which some of a home's meters cannot be believed, though they have values.
type doubt struct {
	meters meterSet
	period data.Period
	why    string
}

// doubts returns by home those of the open findings. An answer about one home cannot rest on them.
func (j *job) doubts() (map[int64][]doubt, error) {
	findings, err := j.audit.Findings(j.ctx)
	byHome := map[int64][]doubt{}
	for _, f := range findings {
		if f.State != transform.Open || !f.Kind.SpoilsAmounts() || !f.Overlaps(j.Period) {
			continue
		}
		d := doubt{period: f.Period, why: "an open fault (" + f.Kind.Words() + ")"}
		for _, m := range data.Meters() {
			if f.IsAbout(m) {
				d.meters |= 1 << m
			}
		}
		for _, id := range f.Homes {
			byHome[id] = append(byHome[id], d)
		}
	}
	return byHome, err
}

// dropDoubted makes a variable null in those of the home's own rows that are in doubt. It returns a reason, if any.
func (r *reader) dropDoubted(v data.Variable, own []float64, doubts []doubt) (why string) {
	for _, d := range doubts {
		if own != nil && d.meters&metersBehind(v.Name) != 0 {
			from, to := d.period.Rows(r.Grid)
			data.Fill(own[from:to], data.Null())
			why = d.why
		}
	}
	return why
}
