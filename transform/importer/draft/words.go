package draft

import (
	"regexp"
	"strings"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// role is what the words of a name say that it measures. Several say less than a meter, and leave the rest to the
// other columns and to the values.
type role int

const (
	unnamed    role = iota // such as "value" or "Meterstand"
	noMeter                // a price, a voltage or a status
	elsewhere              // energy or water for which etd has no meter
	ownUse                 // all that the home uses, also from its panels
	use                    // that, or import, or gas
	production             // PV, or export
	net                    // import less export
	imported
	exported
	solar
	charge
	discharge
	gas
	heatPump
	booster
	boiler
	ventilation
	hotWater
	roomTemperature
	setpoint
	carbonDioxide
)

// tariff is the register that a name tells. Which of the numbered ones is low differs between countries.
type tariff int

const (
	noTariff tariff = iota
	low
	high
	first
	second
	third // or any other for which etd has no meter
)

// meaning is all that a name says.
type meaning struct {
	role   role
	tariff tariff
	// phase is 1 to 3 for a phase or a string of panels, and else 0.
	phase int
	unit  string
	words string
}

func (m meaning) says(words vocabulary) bool { return words.MatchString(m.words) }

// vocabulary is compiled when it is first used, since all of them together would hold up every command's start.
type vocabulary func() *regexp.Regexp

func anyOf(patterns ...string) vocabulary {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) })
}

// MatchString reports whether a text has any of the words.
func (v vocabulary) MatchString(text string) bool { return v().MatchString(text) }

// These patterns are for what [plainWords] gives.
var (
	neverMeter = anyOf(
		`cost|kosten|price|prijs|preis|prix|\bcout|bedrag|betrag|montant|\beuros?\b|\beur\b|\busd\b|\bgbp\b|\bvat\b|\bbtw\b`,
		`revenue|income|earning|saving|saved|bespar|compensat|vergoeding|vergutung|\bfee\b|standing|\btax\b|\bcharges\b`,
		`reacti|reatt|blind|apparent|schein|\bk?varh?\b|\bk?vah?\b|inducti|capaci|factor|\bsoc\b|state of|percent`,
		`\bratio\b|\bmax|\bminim|\D min$|highest|lowest|peak (power|demand)|piekvermogen|\bdemand\b|limit|\brated\b`,
		`forecast|expected|predict|verwacht|prognos|theoret|budget|target|irradia|specific|spezifisch|installed|\bloss`,
		`\b[3-8] 8 \d\b|\b1 6 0\b`)
	// noMeterWithoutUnit has words that a name with a unit of energy may have by the way.
	noMeterWithoutUnit = anyOf(
		`temp|volt|spann|\bcurrent\b|stroomsterkte|freq|\bhz\b|humid|vochtig|pressure|graaddag|weather|\bco 2\b`,
		`status|\bcode\b|\bids?\b|number|nummer|\bnr\b|serial|\bsn\b|\bean|\btype\b|version|\bcount\b|\btable\b|contract`,
		`^(year|month|week|day|hour|minute|jaar|maand|dag|uur|interval|quality|factor)$|\bhours\b|duration|\btime\b`,
		`^no$|\bwp\b|missing|\bmoment\b|efficien|\brate\b|\bcop\b|\btrees?\b|\bcoal\b`)
	tariffWord = anyOf(`tarie?f`)

	electricityWord = anyOf(`ele[ck]tr|\belec\b|stroom|\bstrom|elettric`)
	powerWord       = anyOf(`power|vermogen|leistung|puissance|potenza|potencia|\bp ?ac\b|\b[12] 7 0\b`)
	readingWord     = anyOf(`stand\b|standen\b|reading|\bindex\b|cumul|kumul|lifetime|counter|\b[12] 8 [012]\b`)
	dayWord         = anyOf(`\b(day|dag|tag|jour)\b`)
	batteryWord     = anyOf(`batt|\bbat\b|\baccu\b|\bakku|speicher|storage`)
	outdoorWord     = anyOf(`(buiten|outdoor|outside|aussen) ?temp`)
	periodWord      = anyOf(`today|daily|\bday\b|month|year|annual|vandaag|\bdag\b|maand|jaar|heute|\btages|monat|jahr`)
	// partWord is for one string of panels, or for an inverter's output, which may have a battery's in it.
	partWord      = anyOf(`\bdc\b|\bmppt\b|\bstring\b|\b[ep]pv\b|inverter (out|yield)`)
	deliveredWord = anyOf(`^(energy )?delivered$|^geleverd`)
)

// clues are tried in order.
var clues = []struct {
	role  role
	words vocabulary
}{
	{imported, anyOf(`\b1 [78] [0-4]\b|\b1[78][012]$`)},
	{exported, anyOf(`\b2 [78] [0-4]\b|\b2[78][012]$`)},
	{gas, anyOf(`\bgas($|[^t])|aardgas|erdgas|\bgaz\b|\b24 2 [13]\b`)},
	{hotWater, anyOf(`tapwater`)},
	{heatPump, anyOf(`heat ?pump|warmtepomp|wa[e]?rmepumpe|pompe a chaleur`)},
	{booster, anyOf(`booster`)},
	{boiler, anyOf(`boiler`)},
	{ventilation, anyOf(`ventila|\bwtw\b`)},
	{elsewhere, anyOf(
		`water|wasser|\beau\b|warmte|\bheat|\bwarme|\bev\b|charger|laadpa|wallbox|\bcar\b|vehicle|divert|boosted`,
		`\bplug\b|socket|stekker|wash|dryer|droger|fridge|koelkast|freezer|vaatwas|\boven\b|airco|ohmpilot|wattpilot`,
		`self ?(use|consum|suffic)|eigen ?(ver|gebr)|zelf ?(ver|gebr)|auto ?consom|dire[ck]t|calculated|untracked`,
		`\beps\b|back ?up|off grid|\bgenerator\b|genset|controlled load`,
		`\b(pv|solar|grid|battery) to (home|house|load|consumers|battery|grid)|from (pv|solar)|(pv|solar|grid) charg`)},
	{discharge, anyOf(`discharg|ontla[ad]|entlad|decharg|from batter|aus batterie`)},
	{charge, anyOf(`charg|\b(ge|op)?laden\b|ladung|stored in batter|in batterie gespeichert`)},
	{elsewhere, batteryWord},
	{exported, anyOf(
		`export|terug|return|inje[ck]|injec|feed ?in|fed in|to (the )?grid|\bgrid (out|feed)|on grid|einspeis|eingespeist`,
		`\bsold\b|excess|\bsell|surplus|\breceived\b|immess|vertid|dodavka|\ba minus\b|\binvoeding|\bgelvr\b`)},
	{imported, anyOf(
		`import|afname|afgenomen|offtake|from (the )?grid|\bgrid (in\b|consum|use|usage|supply)|purchas|bought|\bbuy`,
		`bezug|bezogen|soutir|prelev|prelie|\bodber|netgebruik|netverbruik|inkoop|\ba plus\b`)},
	{ownUse, anyOf(`\bloads?\b|(house|home|household|huis|haus|gesamt) ?(consum|verbr|use|usage)`)},
	{solar, anyOf(`\bpv\b|solar|\bzon\b|zonne(pane|stroom|energie)|photovolt|fotovolt|yield|ertrag|opbrengst`,
		`inverter|omvormer|wechselrichter|onduleur|\bmppt\b|\be (today|total|day)\b|\b[ep] ?(ac|pv)\b`)},
	{production, anyOf(`produ[ckz]|produit|opwek|opgewekt|genera[tc]|erzeug|vyroba`)},
	{use, anyOf(`verbr|gebruik|consum|consom|usage|\bused?\b|lever|deliver|forbruk|spotreb`)},
	{net, anyOf(`\bgrid\b|\bnet(to|z)?\b|saldo|\bmains\b|\baggregate\b|whole (house|home)`)},
	{use, electricityWord},
}

// sensorClues are for the momentary variables that a home's table has.
var sensorClues = []struct {
	role  role
	words vocabulary
}{
	{setpoint, anyOf(`set ?point`)},
	{roomTemperature, anyOf(`(room|indoor|kamer|binnen).*temp|temp.*(room|indoor|kamer|binnen)`)},
	{carbonDioxide, anyOf(`^co 2$|\bco 2 .*ppm`)},
}

// tariffClues are tried in order.
var tariffClues = []struct {
	tariff tariff
	words  vocabulary
}{
	{low, anyOf(`\b(low|laag|dal|night|nacht|nuit|nt|hc|lt)\b|off ?peak|(laag|dal|nacht|nieder)tari|creuses`)},
	{third, anyOf(`shoulder|mid ?peak|\b(t|f|tariff?|tarief|rate) [3-9]\b|\b[12] 8 [34]\b`)},
	{high, anyOf(`\b(high|hoog|normal|normaal|peak|piek|ht|hp)\b|(hoog|normaal|piek|hoch|dag)tari|pleines`)},
	{first, anyOf(`\b[12] 8 1\b|\b[12]81\b`)},
	{second, anyOf(`\b[12] 8 2\b|\b[12]82\b`)},
	{noTariff, anyOf(`\b\d+ \d \d\b|\b(p|column) \d`)},
	{first, anyOf(`\b(t|f|tariff?|tarief|rate|ele[ck]tr\w+) 1\b|\D 1$`)},
	{second, anyOf(`\b(t|f|tariff?|tarief|rate|ele[ck]tr\w+) 2\b|\D 2$`)},
	{third, anyOf(`\D [34]$`)},
}

var (
	phaseWord  = regexp.MustCompile(`\b(?:l|phase|fase|phs|pv|mppt|string) ([123abc])\b|\b([abc])$|^([abc]) `)
	otherUnit  = regexp.MustCompile(`(?i)[(\[]\s*(v|a|hz|h|s|min|kg|t|c|f|ah|ppm|k?ohm)\s*[)\]]|°|℃`)
	ratioMarks = regexp.MustCompile(`(?i)[€$£%]|/\s*(kwp|m2|m²)|\b(ct|p|c)/kwh`)
)

// meaningOf reads a column's name, a row's label or both.
func meaningOf(name string) meaning {
	unit, rest := splitUnit(name)
	m := meaning{unit: unit, words: plainWords(rest)}
	for _, clue := range sensorClues {
		if m.says(clue.words) {
			m.role = clue.role
			return m
		}
	}
	words := m.words
	if found := phaseWord.FindStringSubmatch(words); found != nil {
		m.phase = 1 + strings.Index("123abc", found[1]+found[2]+found[3])%3
		words = strings.Replace(words, found[0], "", 1)
	}
	m.tariff = tariffIn(words)

	isRate := m.says(tariffWord) && m.tariff == noTariff
	isOther := m.says(noMeterWithoutUnit) && !m.says(powerWord) || otherUnit.MatchString(name) || isRate
	isNever := m.says(neverMeter) || ratioMarks.MatchString(name) || ingest.Quantity(unit) == "temperature"
	if isNever || unit == "" && isOther {
		m.role = noMeter
		return m
	}
	m.role = roleIn(m.words)
	return m
}

func roleIn(words string) role {
	for _, clue := range clues {
		if clue.words.MatchString(words) {
			return clue.role
		}
	}
	return unnamed
}

func tariffIn(words string) tariff {
	for _, clue := range tariffClues {
		if clue.words.MatchString(words) {
			return clue.tariff
		}
	}
	return noTariff
}

var (
	wordBreaks = []*regexp.Regexp{
		regexp.MustCompile(`(\p{Ll})(\p{Lu})`),
		regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`),
		regexp.MustCompile(`(\pL)(\d)`),
		regexp.MustCompile(`(\d)(\pL)`),
	}
	activeEnergy = regexp.MustCompile(`(?:\bA([+-])|([+-])A)(?:$|[\s)\]])`)
	signWords    = strings.NewReplacer("+", "plus", "-", "minus")
	notInWord    = regexp.MustCompile(`[^a-z0-9]+`)
	accents      = strings.NewReplacer("é", "e", "è", "e", "ê", "e", "ě", "e", "ë", "e", "à", "a", "á", "a", "ä", "a",
		"ã", "a", "ö", "o", "ó", "o", "ü", "u", "û", "u", "ý", "y", "í", "i", "ř", "r", "č", "c", "ç", "c", "ß", "ss")
)

// plainWords gives a name as words and numbers in small letters, with a space between them.
func plainWords(name string) string {
	if found := activeEnergy.FindStringSubmatch(name); found != nil {
		name = strings.Replace(name, found[0], " a "+signWords.Replace(found[1]+found[2])+" ", 1)
	}
	for _, wordBreak := range wordBreaks {
		name = wordBreak.ReplaceAllString(name, "$1 $2")
	}
	return strings.TrimSpace(notInWord.ReplaceAllString(accents.Replace(strings.ToLower(name)), " "))
}

var (
	unitWord = regexp.MustCompile(`(?i:(?:^|[^\pL])(kWh|MWh|Wh|kW|W|watts?|m[3³](?:/h)?|dm3|dl|lit[er]{2}s?|GJ|MJ)` +
		`(?:$|[^\pL\d]))|\p{Ll}(Kwh|KWh|kWh|Wh|M3)(?:$|\P{Ll})|(?:^|[(\[])([lL]|°[CF])(?:$|[)\]])`)
	unitSpellings = map[string]string{"watt": "W", "watts": "W", "mwh": "MWh", "mj": "MJ"}
)

// splitUnit takes the unit out of a name. A name with two different units has none.
func splitUnit(name string) (unit, rest string) {
	found := unitWord.FindStringSubmatch(name)
	if found == nil {
		return "", name
	}
	text := found[1] + found[2] + found[3]
	other, rest := splitUnit(strings.Replace(name, found[0], strings.Replace(found[0], text, " ", 1), 1))
	unit = unitNamed(text)
	if other != "" && ingest.Quantity(other) == "volume" && ingest.Quantity(unit) == "energy" {
		return "", rest
	}
	return unit, rest
}

func unitNamed(text string) string {
	small := strings.ToLower(text)
	if unit, found := unitSpellings[small]; found {
		return unit
	}
	if strings.HasPrefix(small, "lit") {
		return "l"
	}
	unit, _ := ingest.UnitName(text)
	return unit
}

// variables has the one that each role stands for, once it is settled. Those of the grid are without a tariff.
var variables = map[role]string{
	imported:        data.ImportSingle.String(),
	exported:        data.ExportSingle.String(),
	solar:           data.Solar.String(),
	charge:          data.BatteryIn.String(),
	discharge:       data.BatteryOut.String(),
	gas:             data.Gas.String(),
	heatPump:        data.HeatPump.String(),
	booster:         data.Booster.String(),
	boiler:          data.Boiler.String(),
	ventilation:     data.Ventilation.String(),
	hotWater:        data.HotWater.String(),
	roomTemperature: data.RoomTemperature,
	setpoint:        data.RoomSetpoint,
	carbonDioxide:   data.CO2,
}
