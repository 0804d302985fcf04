package draft

import (
	"strings"
)

// flowWords fit the way from one part of a system to another, as in "PV to battery".
var flowWords = anyOf(`^(pv|solar|grid|battery) to (home|house|load|consumers|battery|grid)$`)

// addUpFlows gives a meter that has no column the sum of the flows through it.
func (d *Draft) addUpFlows() {
	var flows []*Column
	for _, c := range d.Columns {
		if c.says(flowWords) && c.labels == nil && (flows == nil || c.unit == flows[0].unit) {
			flows = append(flows, c)
		}
	}
	for _, meter := range []struct {
		role  role
		words vocabulary
	}{
		{imported, anyOf(`^grid `)},
		{exported, anyOf(` grid$`)},
		{solar, anyOf(`^(pv|solar) `)},
		{charge, anyOf(` battery$`)},
		{discharge, anyOf(`^battery `)},
	} {
		if d.with(meter.role) != nil {
			continue
		}
		var parts []*Column
		for _, c := range flows {
			if c.says(meter.words) {
				parts = append(parts, c)
			}
		}
		if parts != nil {
			d.Columns = append(d.Columns, sumOf(parts, meter.role))
		}
	}
}

// sumOf returns a column in the place of some others.
func sumOf(parts []*Column, r role) *Column {
	sum := &Column{meaning: meaning{role: r, unit: parts[0].unit, words: parts[0].words}}
	totals := map[point]float64{}
	for _, c := range parts {
		c.coverBy("it is part of a sum")
		sum.sources = append(sum.sources, c.sources...)
		for _, p := range c.values {
			totals[p.when()] += p.value
		}
	}
	for p, total := range totals {
		p.value = total
		sum.values = append(sum.values, p)
	}
	sum.values.sort()
	sum.Title = strings.Join(sum.sources, " + ")
	return sum
}
