package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// guessKind takes values for readings if they hardly ever fall within a home.
func guessKind(values []float64, homes []string) Kind {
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
	if sum, _ := data.Sum(values); 10*falls > rises || sum == 0 {
		return Energy
	}
	return Readings
}

var unitWord = regexp.MustCompile(`(?i)(?:^|[\s_(\[])(kWh|Wh|MWh|kW|W|m3|m³|dm3|l|GJ|MJ|°C|°F|degC|degF)(?:$|[\s_)\]])`)

func unitIn(name string) string {
	found := append(unitWord.FindStringSubmatch(name), "", "")
	unit, _ := ingest.UnitName(found[1])
	return unit
}

// clues are tried in order on a name in small letters.
var clues = []struct {
	*regexp.Regexp
	name string
}{
	{regexp.MustCompile(`setpoint`), data.RoomSetpoint}, {regexp.MustCompile(`(room|indoor|kamer|binnen).*temp|temp.*(room|indoor|kamer|binnen)`), data.RoomTemperature},
	{regexp.MustCompile(`co2`), data.CO2}, {regexp.MustCompile(`temp|volt|current|stroomsterkte|cost|kosten|price|prijs|eur`), ""},
	{regexp.MustCompile(`gas`), data.Gas.String()}, {regexp.MustCompile(`\bpv\b|solar|\bzon\b|zonne|opwek|generat`), data.Solar.String()},
	{regexp.MustCompile(`heat ?pump|warmtepomp|\b[hw]p\b`), data.HeatPump.String()}, {regexp.MustCompile(`booster`), data.Booster.String()},
	{regexp.MustCompile(`boiler`), data.Boiler.String()}, {regexp.MustCompile(`ventila|\bwtw\b`), data.Ventilation.String()},
	{regexp.MustCompile(`export|terug|return|inject|feed ?in|produc`), data.ExportSingle.String()},
	{
		regexp.MustCompile(`import|afname|offtake|levering|verbruik|consum|usage|grid|electr|elektr`),
		data.ImportSingle.String(),
	},
}

var (
	lowTariff  = regexp.MustCompile(`\b(t1|1|low|laag|dal|night|nacht|off ?peak)\b`)
	highTariff = regexp.MustCompile(`\b(t2|2|high|hoog|normal|normaal|day|dag|peak|piek)\b`)
)

// inHighTariff has the high tariff's meter for each that counts in both.
var inHighTariff = map[data.Meter]data.Meter{data.ImportSingle: data.ImportHigh, data.ExportSingle: data.ExportHigh}

func guessVariable(heading string) string {
	if v := data.Describe(heading); v.OfMeter() && v.Name == v.Meter.Diff() || slices.Contains(data.DeliveredColumns(), v.Name) {
		return v.Name
	}
	words := notInName.ReplaceAllString(strings.ToLower(heading), " ")
	for _, clue := range clues {
		if !clue.MatchString(words) {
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
