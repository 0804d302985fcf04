package appliances

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
)

// CycleTable lists the cycles of some homes and kinds. It tells their times in UTC, whatever the dataset's clock.
func CycleTable(homes []*Home, kinds []Kind, clock data.Clock) *export.ResultTable {
	table := export.NewResultTable("cycles", "household", "appliance", "start", "end", "kwh")
	inUTC := func(at data.Stamp) string { return clock.UTC(at).Time().Format(time.RFC3339) }
	for _, h := range homes {
		for _, c := range h.Cycles {
			if slices.Contains(kinds, c.Kind) {
				wholeWh := math.Round(c.KWh*wattsPerKilowatt) / wattsPerKilowatt
				table.Add(h.ID, c.Kind.String(), inUTC(c.From), inUTC(c.To), wholeWh)
			}
		}
	}
	return table
}

// SummaryTable has a row for each of the homes' [Home.Summaries].
func SummaryTable(homes []*Home) *export.ResultTable {
	table := export.NewResultTable("appliances", data.HouseholdID, "appliance",
		"per_week", "kwh_per_cycle", "kwh_per_year", "confidence", "sure_percent", "cycles", "days")
	for _, h := range homes {
		for _, s := range h.Summaries() {
			table.Add(h.ID, s.Kind.String(), shown(s.PerWeek, 1), shown(s.KWhPerCycle, 2), s.KWhPerYear,
				string(s.Confidence), shown(100*s.Sure, 0), s.Cycles, shown(h.Days(), 1))
		}
	}
	return table
}

// shown spares people the digits that an estimate does not have.
func shown(value float64, decimals int) export.Cell {
	return export.Cell{Value: value, Text: fmt.Sprintf("%.*f", decimals, value)}
}

// AdviceTable has a row for each of the homes' [Home.Advice].
func AdviceTable(homes []*Home) *export.ResultTable {
	table := export.NewResultTable("advice", data.HouseholdID, "check", "kwh_per_year", "in_words")
	for _, h := range homes {
		for _, advice := range h.Advice() {
			table.Add(h.ID, advice.Check, advice.KWhPerYear, advice.Words)
		}
	}
	return table
}

// Notes gives each of some homes' notes once, with the homes that it is about.
func Notes(homes []*Home) (notes []string) {
	ids := map[string][]int64{}
	for _, h := range homes {
		for _, note := range h.Notes() {
			if ids[note] == nil {
				notes = append(notes, note)
			}
			ids[note] = append(ids[note], h.ID)
		}
	}
	for i, note := range notes {
		notes[i] = fmt.Sprintf("%s: %s (%s)", note, data.Count(len(ids[note]), "home"), data.Some(ids[note]))
	}
	return notes
}

// CheckAny reports homes of which none has the data to look for appliances in.
func CheckAny(homes []*Home) error {
	why := NoFineData
	for _, h := range homes {
		if h.Lacks == "" {
			return nil
		}
		if h.Lacks != NoFineData {
			why = h.Lacks
		}
	}
	return fmt.Errorf("appliances show in a home's power at steps of a minute or less, and %s; "+
		"import a P1 log, or try 'etd demo --appliances'", why)
}
