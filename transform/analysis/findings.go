package analysis

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

// meterSet has a bit for each meter.
type meterSet uint32

func metersOf(isIn func(data.Meter) bool) (set meterSet) {
	for _, m := range data.Meters() {
		if isIn(m) {
			set |= 1 << m
		}
	}
	return set
}

// metersBehind are those that a column rests on.
func metersBehind(name string) (set meterSet) {
	v := data.Describe(name)
	switch {
	case v.Role == data.RoleDerived:
		for _, m := range derive.Meters(v.Derived) {
			set |= 1 << m
		}
	case v.OfMeter():
		set = 1 << v.Meter
	}
	return set
}

// restsOn reports whether a finding can have changed what was read of its homes in the job's time.
func (j *job) restsOn(f transform.Finding) bool {
	if f.State != transform.Open || !f.Overlaps(j.Period) {
		return false
	}
	return slices.ContainsFunc(f.Homes, func(id int64) bool {
		read := j.used[id].meters
		// The sum of both tariffs is the same whichever has which.
		isSum := f.Kind == data.SwappedTariffs && !j.used[id].byTariff
		return read&metersOf(f.IsAbout) != 0 && !isSum
	})
}

// noteFindings says which open ones the result rests on.
func (j *job) noteFindings() error {
	const mostNamed = 3
	all, err := j.audit.Findings(j.ctx)
	if err != nil {
		return err
	}
	var names []string
	for _, f := range all {
		if j.restsOn(f) {
			j.Findings = append(j.Findings, f)
			names = append(names, f.Who()+" ("+f.Title()+")")
		}
	}
	if more := len(names) - mostNamed; more > 0 {
		names = append(names[:mostNamed], fmt.Sprintf("and %d more", more))
	}
	if len(names) > 0 {
		j.note("this rests on %s: %s; 'etd faults' lists them", data.Count(len(j.Findings), "open fault"), data.List(names))
	}
	return nil
}
