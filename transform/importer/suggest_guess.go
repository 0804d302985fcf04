package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// guessKind takes values for readings if they hardly ever fall within a home.
func guessKind(values []float64, homes []string) kind {
	last := map[string]float64{}
	falls := 0
	rises := 0
	for row, v := range values {
		home := ""
		if homes != nil {
			home = homes[row]
		}
		if before, known := last[home]; known && v < before {
			falls++
		} else if known && v > before {
			rises++
		}
		if !data.IsNull(v) {
			last[home] = v
		}
	}
	sum, _ := data.Sum(values)
	if 10*falls > rises || sum == 0 {
		return kindEnergy
	}
	return kindReadings
}

var (
	endWord   = regexp.MustCompile(`\b(end|tot|to|until|eind)`)
	startWord = regexp.MustCompile(`start|\b(van|from|begin)`)
)

// guessMark goes by the time's name in small letters, and then by whether the rows start at midnight.
func guessMark(name string, first data.Stamp) mark {
	if !endWord.MatchString(name) && (startWord.MatchString(name) || first.Floor(data.Day) == first) {
		return marksStart
	}
	return marksEnd
}

var unitWord = regexp.MustCompile(`(?i)(?:^|[\s_(\[])` +
	`(kWh|Wh|MWh|kW|W|m3|m³|dm3|l|GJ|MJ|°C|°F|degC|degF)(?:$|[\s_)\]])`)

// unitIn returns the one that a name has in it, if any.
func unitIn(name string) string {
	found := unitWord.FindStringSubmatch(name)
	if found == nil {
		return ""
	}
	unit, _ := ingest.UnitName(found[1]) // mWh is none
	return unit
}

// clue is a pattern of words in small letters that a variable's column may have.
type clue struct {
	words *regexp.Regexp
	// name is empty for columns that are no meter, although a later clue would fit them.
	name string
}

func newClue(name, words string) clue { return clue{words: regexp.MustCompile(words), name: name} }

// clues are tried in order.
var clues = []clue{
	newClue(data.RoomSetpoint, `setpoint`),
	newClue(data.RoomTemperature, `(room|indoor|kamer|binnen).*temp|temp.*(room|indoor|kamer|binnen)`),
	newClue(data.CO2, `co2`),
	newClue("", `temp|volt|current|stroomsterkte|cost|kosten|price|prijs|eur`),
	newClue(data.Gas.String(), `gas`),
	newClue(data.Solar.String(), `\bpv\b|solar|\bzon\b|zonne|opwek|generat`),
	newClue(data.HeatPump.String(), `heat ?pump|warmtepomp|\b[hw]p\b`),
	newClue(data.Booster.String(), `booster`),
	newClue(data.Boiler.String(), `boiler`),
	newClue(data.Ventilation.String(), `ventila|\bwtw\b`),
	newClue(data.ExportSingle.String(), `export|terug|return|inject|feed ?in|produc`),
	newClue(data.ImportSingle.String(), `import|afname|offtake|levering|verbruik|consum|usage|grid|electr|elektr`),
}

var (
	notInName  = regexp.MustCompile(`[^a-z0-9]+`)
	lowTariff  = regexp.MustCompile(`\b(t1|1|low|laag|dal|night|nacht|off ?peak)\b`)
	highTariff = regexp.MustCompile(`\b(t2|2|high|hoog|normal|normaal|day|dag|peak|piek)\b`)
)

// inHighTariff has the high tariff's meter for each that counts in both.
var inHighTariff = map[data.Meter]data.Meter{data.ImportSingle: data.ImportHigh, data.ExportSingle: data.ExportHigh}

// guessVariable returns nothing for a heading without a clue.
func guessVariable(heading string) string {
	if name := data.Canonical(heading); slices.Contains(homeColumns(), name) {
		return name
	}
	words := notInName.ReplaceAllString(strings.ToLower(heading), " ")
	for _, clue := range clues {
		if !clue.words.MatchString(words) {
			continue
		}
		m, err := data.ParseMeter(clue.name)
		switch {
		case err != nil || !m.IsSingleTariff():
		case lowTariff.MatchString(words):
			return otherTariff[inHighTariff[m]].String()
		case highTariff.MatchString(words):
			return inHighTariff[m].String()
		}
		return clue.name
	}
	return ""
}

// besideTariffs corrects the guess for a column that names no tariff, by those for the file's other columns.
// Beside the low tariff alone it is the high one. Beside the high one it may be their total, and is left to the user.
func besideTariffs(name string, all []string) string {
	m, err := data.ParseMeter(name)
	switch {
	case err != nil || !m.IsSingleTariff():
	case slices.Contains(all, inHighTariff[m].String()):
		return ""
	case slices.Contains(all, otherTariff[inHighTariff[m]].String()):
		return inHighTariff[m].String()
	}
	return name
}
