package source

import (
	"cmp"
	"context"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/store"
)

// This file tells numbers that describe a place or a person from measurements. No list of names is
// complete, and the cells cannot tell a house number from a setting, so either is reason enough.

const (
	// A number with this many digits can single out a place: a postcode, a coordinate, a date of birth.
	tellingDigits = 4
	// A whole number of this many digits may be a telephone, customer or citizen number.
	labelDigits = 9
	// No measurement is this large, and an EAN always is, also after a spreadsheet made it 5,41449E+17.
	leastCode = 1e15
	// A counter that has reached labelDigits gains less than this share from one row to the next.
	counterGain = 0.01
)

// The patterns are for what wordsOf returns.
const numberWord = ` ?(id|nr|no|num|nummer|number|code|naam|name)`

var (
	// personalWord may be anywhere in a name.
	personalWord = regexp.MustCompile(`\b(` +
		`(ean|bsn|iban|zip|serial|e ?mail|[a-z]*adres|address)(` + numberWord + `)?|` +
		`(huis|house|klant|customer|client|account|contract|meter|serie|straat|street|tel|telefoon|phone)` + numberWord +
		`|huisn\w*|post(al)? ?c\w*|pc[46]|geboorte\w*|birth\w*|latitude|longitude|breedtegraad|lengtegraad` +
		`)\d*\b`)
	// personalEnd must end it, since street_lighting and phone_charger are measurements.
	personalEnd = regexp.MustCompile(
		`\b(straat|street|tel|telefoon|(tele)?phone|[a-z]*naam|(first|last)?name|dob|lat|lon|lng)( ?\d+)?$`)
	// unitEnd marks a measurement, also while it stands still.
	unitEnd = regexp.MustCompile(`\b([km]?wh?|m3|gj|h?pa|eur|price|prijs)$`)

	wordStart = regexp.MustCompile(`([a-z])([A-Z])`)
	wordGap   = regexp.MustCompile(`[^a-z0-9]+`)
)

// wordsOf turns both GasEAN and gas_ean into "gas ean".
func wordsOf(name string) string {
	spaced := strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2"))
	return strings.TrimSpace(wordGap.ReplaceAllString(spaced, " "))
}

func hasPersonalName(name string) bool {
	words := wordsOf(name)
	return name == data.Notes || personalWord.MatchString(words) || personalEnd.MatchString(words)
}

func hasMeasuredName(name string) bool {
	return unitEnd.MatchString(wordsOf(name)) || data.Describe(name).Role != data.RoleOther
}

// firstCells returns a column's first values, apart for each series that the file holds.
func (r *rowReader) firstCells(t *ingest.Table, column int) [][]string {
	keyColumns := findAll(t.Header, r.keyColumns())
	series := map[string][]string{}
	for _, row := range t.Top {
		if column >= len(row) || ingest.IsNullWord(row[column]) {
			continue
		}
		key := ""
		for _, at := range keyColumns {
			if at < len(row) {
				key += strconv.Quote(row[at])
			}
		}
		series[key] = append(series[key], strings.TrimSuffix(row[column], ".0"))
	}
	return slices.Collect(maps.Values(series))
}

// holdsIDs reports whether the numbers of a series label something and measure nothing. Long whole numbers
// do so if they are written as a telephone number is, or if the same few come back and do not count up.
func holdsIDs(cells []string) bool {
	var long []float64
	for _, cell := range cells {
		size, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		digits := strings.TrimPrefix(cell, "+")
		if err != nil || size < leastCode && strings.Trim(digits, "0123456789") != "" {
			continue
		}
		isTelephone := len(digits) > labelDigits && (cell[0] == '+' || cell[0] == '0' && cell[1] != '0')
		if size >= leastCode && data.IsFinite(size) || isTelephone {
			return true
		}
		if len(strings.TrimLeft(digits, "0")) >= labelDigits {
			long = append(long, size)
		}
	}
	distinct := len(slices.Compact(data.Sorted(long)))
	return 2*distinct <= len(long) && jumps(long)
}

// jumps reports a change that is too large for a counter.
func jumps(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if math.Abs(values[i]-values[i-1]) > counterGain*values[i-1] {
			return true
		}
	}
	return false
}

// isTelling reports whether a number has enough digits to single out a place or a person.
func isTelling(cell string) bool {
	whole, fraction, _ := strings.Cut(strings.Replace(cell, ",", ".", 1), ".")
	digits := strings.TrimLeft(whole+strings.TrimRight(fraction, "0"), "+-0")
	return len(digits) >= tellingDigits && ingest.IsNumber(cell)
}

// mayBeFixed reports whether a column has a telling number that stays the same in the first rows of each series.
func (r *rowReader) mayBeFixed(t *ingest.Table, column int) bool {
	if hasMeasuredName(t.Header[column]) {
		return false
	}
	telling := false
	for _, cells := range r.firstCells(t, column) {
		if len(slices.Compact(cells)) > 1 {
			return false
		}
		telling = telling || isTelling(cells[0])
	}
	return telling
}

// findFixed returns the columns with a telling number that never changes within a series.
// A meter can rest for longer than the first rows last, so it reads on through the files of the first key.
func (r *rowReader) findFixed(ctx context.Context, t *ingest.Table, files []file) (fixed []string, err error) {
	names, _ := r.columnsOf(t)
	for _, column := range r.otherColumns(t) {
		if name := t.Header[column]; slices.Contains(names, name) && r.mayBeFixed(t, column) {
			fixed = append(fixed, name)
		}
	}

	firstKey := r.keyOf(files[0].key.Get).String()
	seen := constancy{first: map[keyedColumn]string{}, changed: map[string]bool{}, rows: map[string]int{}}
	for _, f := range files {
		if len(fixed) == 0 || r.keyOf(f.key.Get).String() != firstKey {
			continue
		}
		sets, err := r.asTexts(fixed).read(ctx, []file{f})
		if err != nil {
			return nil, err
		}
		for _, set := range sets {
			seen.add(set)
		}
		fixed = slices.DeleteFunc(fixed, func(name string) bool { return seen.changed[name] })
	}
	if !seen.hasSeveralRows {
		return nil, nil // one row says nothing about change
	}
	return fixed, nil
}

// asTexts returns a reader of only some columns, as they are written, that makes no notes.
func (r *rowReader) asTexts(names []string) *rowReader {
	probe := *r
	probe.note = func(string) {}
	probe.own = nil
	probe.fields = nil
	for _, name := range names {
		probe.own = append(probe.own, store.Field{Name: name, Kind: store.Text})
		probe.fields = append(probe.fields, &frame.Column{Name: name, Kind: store.Text})
	}
	return &probe
}

// constancy finds the columns that change within the series of some key.
type constancy struct {
	first   map[keyedColumn]string
	changed map[string]bool // by column
	rows    map[string]int  // by key
	// hasSeveralRows says that some key has.
	hasSeveralRows bool
}

type keyedColumn struct{ key, column string }

func (c *constancy) add(set *rowSet) {
	key := set.key.String()
	c.rows[key] += len(set.Stamps)
	c.hasSeveralRows = c.hasSeveralRows || c.rows[key] > 1
	for _, column := range set.Columns {
		at := keyedColumn{key: key, column: column.Name}
		for _, cell := range column.Words {
			if ingest.IsNullWord(cell) {
				continue
			}
			cell = strings.TrimSuffix(cell, ".0")
			c.first[at] = cmp.Or(c.first[at], cell)
			c.changed[column.Name] = c.changed[column.Name] || cell != c.first[at]
		}
	}
}
