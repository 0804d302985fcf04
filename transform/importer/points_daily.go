package importer

import (
	"time"

	"github.com/etd-explorer/etd/data"
)

// This file is about meters that go by the day: amounts for a day or more, and counters that restart each day.

// isDaily allows for the day that is an hour short.
func isDaily(length time.Duration) bool { return length >= data.Day-time.Hour }

// takeDailyAmounts finds those. Unless the import says otherwise, their date is that of their first day.
func (p *points) takeDailyAmounts() {
	if p.kind != kindEnergy {
		return
	}
	for i := range p.parts {
		p.parts[i].isShared = isDaily(p.parts[i].spacing)
	}
	if p.parts[0].isShared && p.marks == "" {
		p.marks = marksStart
	}
}

// restartsDaily reports readings that go back to about 0 on most days, and count on from there.
// An inverter that shows 0 at night comes back to its total.
func (p *points) restartsDaily() bool {
	const enoughRestarts = 3
	restarts := 0
	days := 0
	var lastDay data.Stamp
	fellFrom := 0.0
	values := p.values()
	for i := 1; i < len(values); i++ {
		now := values[i]
		before := values[i-1]
		switch {
		case isRestart(before, now):
			fellFrom = max(fellFrom, before)
		case now < before:
			fellFrom = -1 // it goes down bit by bit, as amounts do
		case now > before:
			if now < fellFrom {
				restarts++
			}
			if day := p.Stamps[i].Floor(data.Day); day != lastDay {
				days++
				lastDay = day
			}
			fellFrom = 0
		}
	}
	return restarts >= enoughRestarts && 2*restarts >= days && restarts <= days+1 && p.seldomFalls(restarts)
}

func isRestart(before, now float64) bool { return now >= 0 && now < before/2 }

// seldomFalls tells a counter from amounts per step, which fall about as often as they rise.
func (p *points) seldomFalls(restarts int) bool {
	falls := 0
	values := p.values()
	for i := 1; i < len(values); i++ {
		if values[i] < values[i-1] {
			falls++
		}
	}
	return falls <= 2*restarts
}

// countDaily turns the readings of a counter that restarts each day into amounts, which go on from day to day.
func (j *job) countDaily(p *points) {
	if p.kind != kindReadings || len(p.Stamps) < 2 || !p.isDailyCounter && !p.restartsDaily() {
		return
	}
	j.report.note(p.home, p.name+" starts again each day, and counts as what it rose in each step")
	counted := *p.feed
	counted.kind = kindEnergy
	p.feed = &counted

	values := p.values()
	amounts := data.Nulls(len(values))
	longer := map[part]int32{}
	from := 0 // the last row that counted
	for i := 1; i < len(values); i++ {
		if p.Stamps[i] == p.Stamps[from] {
			continue
		}
		amount, length := p.countedSince(from, i)
		if amount < 0 { // it wavers, and will come back
			continue
		}
		amounts[i] = data.Round10(amount)
		if own := *p.partOf(i); own.spacing > 0 && length >= own.spacing*3/2 {
			own.spacing = length.Round(own.spacing)
			own.isShared = true
			if _, known := longer[own]; !known {
				longer[own] = int32(len(p.parts))
				p.parts = append(p.parts, own)
			}
			p.Own()
			p.Origins[i].Part = longer[own]
		}
		from = i
	}
	p.Columns[0].Values = amounts
	p.Keep(func(i int) bool { return !data.IsNull(amounts[i]) })
}

// countedSince returns what a daily counter rose from one row to a later one, and in how long a time up to the
// later one. It is null if the restart hides it.
func (p *points) countedSince(from, to int) (amount float64, length time.Duration) {
	const shortestNight = 6 * time.Hour
	values := p.values()
	length = time.Duration(p.Stamps[to] - p.Stamps[from])
	midnight := p.Stamps[to].Floor(data.Day)
	missesRestart := length >= shortestNight && p.Stamps[from] < midnight
	wasRunning := from > 0 && values[from] > values[from-1]
	switch {
	case !missesRestart && !isRestart(values[from], values[to]):
		return values[to] - values[from], length
	case values[to] == 0 && wasRunning && p.meter != data.Solar:
		return data.Null(), length
	case p.meter == data.Solar && !isDaily(length): // the rest of the evening had no sun
		return values[to], length
	}
	return values[to], min(length, time.Duration(p.Stamps[to]-midnight))
}
