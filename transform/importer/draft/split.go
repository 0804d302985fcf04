package draft

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// This file tells the series of a sheet apart: by column, by the labels of their rows and by home.

var (
	homeWord = regexp.MustCompile(`(?i)^(access ?point )?(ean|pod|mpan|nmi|huis|home|house|household|woning|klant|` +
		`customer|meter|device|site|serial|id)[ _-]?(id|code|nr|no|number|nummer|name|naam|leverancier|bsv)?$`)
	labelWord = anyOf(`type|\btyp\b|register|telwerk|unit|eenheid|einheit|\buom\b|dire[ck]t|richt|entity|sensor`,
		`statistic|field|measurement|product|commodity|channel|kanaal|obis|soort|categor|\bflow\b|medium|grootheid`)
	statusWord    = anyOf(`status|valid|quality|kwaliteit|estimat|geschat|missing|estado|note|remark|opmerking|comment`)
	estimatedText = regexp.MustCompile(`(?i)^(estimated|estimate|geschat|schatting|geschätzt|estimée?|estimad[ao])$`)
	meterID       = anyOf(`^(ean|meter|device|serial|access|id|pod|mpan)`)
	plainNumber   = regexp.MustCompile(`^-?\d+([.,]\d+)?$`)
	numbered      = regexp.MustCompile(`^(\D*)\d+$`)
)

// label is a text that the rows of one series have in a column.
type label struct{ column, text string }

// rowGroup is the rows that have the same labels.
type rowGroup struct {
	labels []label
	rows   []int
}

func (g rowGroup) text() string {
	var texts []string
	for _, l := range g.labels {
		texts = append(texts, l.text)
	}
	return strings.Join(texts, " ")
}

// namesMeters reports a column whose texts say what a row measures.
// With one text that takes a fitting name, since an address or a contract may have any word in it.
func (c *textColumn) namesMeters() bool {
	words := plainWords(c.name)
	if len(c.texts) > mostLabels || statusWord.MatchString(words) {
		return false
	}
	isTelling := func(text string) bool {
		m := meaningOf(text)
		return !plainNumber.MatchString(text) && (m.unit != "" || m.role != unnamed && m.role != noMeter)
	}
	return slices.ContainsFunc(c.texts, isTelling) && (len(c.texts) > 1 || labelWord.MatchString(words))
}

func splitBy(groups []rowGroup, column *textColumn) (parts []rowGroup) {
	for _, group := range groups {
		places := map[int32]int{}
		for _, row := range group.rows {
			code := column.codes[row]
			if _, found := places[code]; !found {
				places[code] = len(parts)
				own := label{column: column.name, text: column.texts[code]}
				parts = append(parts, rowGroup{labels: append(slices.Clone(group.labels), own)})
			}
			part := &parts[places[code]]
			part.rows = append(part.rows, row)
		}
	}
	return parts
}

func homeOf(home *textColumn, row int) int32 {
	if home == nil {
		return 0
	}
	return home.codes[row]
}

// repeats counts the rows whose time another of their group and home has.
func (c *contents) repeats(groups []rowGroup, home *textColumn) (count int) {
	for _, group := range groups {
		seen := map[point]bool{}
		for _, row := range group.rows {
			seen[point{at: c.stamps[row], home: homeOf(home, row)}] = true
		}
		count += len(group.rows) - len(seen)
	}
	return count
}

// split returns the groups of rows that are one series in each home, and the column with the homes if there is one.
func (c *contents) split() (groups []rowGroup, home *textColumn) {
	groups = []rowGroup{{rows: make([]int, len(c.stamps))}}
	for row := range c.stamps {
		groups[0].rows[row] = row
	}
	var others []*textColumn
	for _, column := range c.labels {
		if column.namesMeters() {
			groups = splitBy(groups, column)
		} else {
			others = append(others, column)
		}
	}
	for _, column := range others {
		if home == nil && c.namesHomes(column, groups) {
			home = column
		}
	}

	const fewRepeats = 0.02 // autumn's hour, or some rows that came twice
	for _, column := range others {
		if column == home || len(column.texts) == 1 || len(column.texts) > mostLabels {
			continue
		}
		repeats := c.repeats(groups, home)
		parts := splitBy(groups, column)
		settled := repeats - c.repeats(parts, home)
		// Many texts in few rows part any rows by chance.
		if float64(settled) > fewRepeats*float64(len(c.stamps)) && 2*len(parts) <= len(c.stamps) {
			groups = parts
		}
	}
	return groups, home
}

// namesHomes is false for ids that are those of one home's meters: its gas meter's, or an old and a new one's.
func (c *contents) namesHomes(column *textColumn, groups []rowGroup) bool {
	if !homeWord.MatchString(column.name) || slices.Contains(column.texts, "") {
		return false
	}
	if len(column.texts) == 1 || !meterID.MatchString(plainWords(column.name)) {
		return true
	}
	const mostOfOneHome = 3
	namesUnit := slices.ContainsFunc(c.numbers, func(number int) bool { return c.meaning(number, groups[0]).unit != "" })
	if len(column.texts) <= mostOfOneHome && !namesUnit && len(groups) == 1 {
		return false
	}
	return len(column.texts) <= len(c.stamps)/2 && c.repeats(groups, nil) > c.repeats(groups, column)
}

// estimates returns the label of the rows that the supplier estimated, if there are any.
func (c *contents) estimates() []label {
	for _, column := range c.labels {
		if at := slices.IndexFunc(column.texts, estimatedText.MatchString); at >= 0 {
			return []label{{column: column.name, text: column.texts[at]}}
		}
	}
	return nil
}

// homePrefix reports whether the numbers' names differ only in a number at their end, which is then a home's.
func (l *layout) homePrefix() (prefix string, found bool) {
	const mostRegisters = 4
	for i, column := range l.numbers {
		parts := numbered.FindStringSubmatch(l.Header[column])
		if parts == nil || i > 0 && parts[1] != prefix || isMadeUp(l.Header[column]) {
			return "", false
		}
		prefix = parts[1]
	}
	namesHomes := homeWord.MatchString(strings.Trim(prefix, " _-#"))
	return prefix, len(l.numbers) > mostRegisters || len(l.numbers) > 1 && namesHomes
}

// series takes the rows of a group from one of the numbers.
func (c *contents) series(number int, group rowGroup, home *textColumn, walls []data.Stamp) (s series) {
	for _, row := range group.rows {
		if value := c.values[number][row]; data.IsFinite(value) {
			s = append(s, point{at: walls[row], home: homeOf(home, row), value: value})
		}
	}
	s.sort()
	return s
}

// isFixed reports one number other than 0 in all rows. Among the rows of several series, that is an id or a factor.
func (c *contents) isFixed(number int) bool {
	lowest, highest := data.Extremes(c.values[number])
	return lowest == highest && lowest != 0
}

// addColumns gives a draft one for each series that has values.
func (d *Draft) addColumns(c *contents, walls []data.Stamp) {
	groups, home := c.split()
	if prefix, isWide := c.homePrefix(); isWide && len(groups) == 1 {
		d.homeColumns = "^" + regexp.QuoteMeta(prefix) + `\d+$`
		column := &Column{Title: prefix + "*", meaning: meaningOf(prefix)}
		for number := range c.numbers {
			for _, p := range c.series(number, groups[0], nil, walls) {
				p.home = int32(number)
				column.values = append(column.values, p)
			}
		}
		d.Columns = []*Column{column}
		return
	}

	if home != nil {
		d.homeColumn = home.name
	}
	isID := make([]bool, len(c.numbers))
	for number := range isID {
		isID[number] = c.isFixed(number)
	}
	for _, group := range groups {
		for number, at := range c.numbers {
			if len(groups) > 1 && isID[number] {
				continue
			}
			column := &Column{
				Title:   c.Header[at],
				sources: []string{c.Header[at]},
				labels:  group.labels,
				meaning: c.meaning(at, group),
				values:  c.series(number, group, home, walls),
			}
			if ownTime := column.Title + " time"; c.Has(ownTime) {
				column.timeColumn = ownTime
			}
			if len(groups) > 1 {
				column.Title = group.text() + ": " + column.Title
			}
			if column.values != nil {
				d.Columns = append(d.Columns, column)
			}
		}
	}
}

// meaning joins what is said of a series: by its column, its rows' labels, the title above it and its cells.
func (c *contents) meaning(column int, group rowGroup) meaning {
	heading := c.heading(column)
	if isMadeUp(heading) {
		heading = ""
	}
	m := meaningOf(strings.TrimSpace(heading + " " + group.text()))
	labelled := meaningOf(group.text())
	above := meaningOf(c.group(column))
	inCells := ""
	if cells := c.cells(column); cells != nil {
		inCells, _ = splitUnit(cells[0])
	}
	m.unit = cmp.Or(labelled.unit, m.unit, inCells, above.unit)
	m.tariff = cmp.Or(m.tariff, meaningOf(heading).tariff)
	if (m.role == unnamed || m.role == use) && above.role != unnamed && above.role != noMeter {
		m.role = above.role
		m.words += " " + above.words
	}
	return m
}
