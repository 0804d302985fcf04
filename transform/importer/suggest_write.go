package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// write returns the draft as an entry of the pipeline file's imports.
func (d *draft) write(name string) string {
	fmt.Fprintf(&d.text, "  - name: %s # name the supplier before the first import, since homes are known by it\n", name)
	d.writeTime()
	if prefix, isWide := d.columnPerHome(); isWide {
		d.line("home: {columns: %s}", quote("^"+regexp.QuoteMeta(prefix)+`\d+$`))
		d.line("variables:")
		d.writeVariable(guess{
			name:   data.ImportSingle.String(),
			values: slices.Concat(d.sample...),
			kind:   guessKind(d.sample[0], nil),
			remark: " # check: the header does not say which meter this is",
		})
		return d.text.String()
	}

	if d.home >= 0 {
		d.line("home: {column: %s}", quote(d.Header[d.home]))
	} else {
		d.line("# Each file is one home, which has the file's name.")
	}
	d.line("variables:")
	d.writeVariables()
	return d.text.String()
}

// quote gives YAML for any text, which a terminal can show.
func quote(text string) string { return strconv.QuoteToGraphic(strings.ToValidUTF8(text, "")) }

func (d *draft) line(format string, args ...any) { fmt.Fprintf(&d.text, "    "+format+"\n", args...) }

func (d *draft) writeTime() {
	d.line("time:")
	d.line("  column: %s", quote(d.Header[d.date]))
	if d.clock >= 0 {
		d.line("  time_of_day: %s", quote(d.Header[d.clock]))
	}
	name := strings.ToLower(d.Header[d.date])
	if strings.Contains(name, "utc") || strings.Contains(name, "gmt") {
		d.line("  zone: UTC")
	} else if !d.zoned {
		d.line("  zone: Europe/Amsterdam # check: the stamps name no zone")
	}
	d.line("  marks: %s # check: whether a stamp opens or closes its step; readings do not depend on it",
		guessMark(name, d.first))
}

var numbered = regexp.MustCompile(`^(\D*)\d+$`)

// columnPerHome reports whether the numbers' names differ only in a number at their end.
func (d *draft) columnPerHome() (prefix string, is bool) {
	const mostPhases = 3 // so few columns are rather tariffs or phases
	for i, column := range d.numbers {
		found := numbered.FindStringSubmatch(d.Header[column])
		if found == nil || i > 0 && found[1] != prefix {
			return "", false
		}
		prefix = found[1]
	}
	namesHomes := homeWord.MatchString(strings.Trim(prefix, " _-#"))
	return prefix, len(d.numbers) > mostPhases || len(d.numbers) > 1 && namesHomes
}

// guess is a variable of a draft.
type guess struct {
	// name is empty if nothing tells the meter.
	name string
	// keys say where its values are, as YAML that starts with a comma.
	keys   string
	unit   string
	values []float64
	kind   kind
	remark string
}

// writeVariables has one for each column of numbers and each register. Those that are not recognised are comments.
func (d *draft) writeVariables() {
	registers := []string{""}
	if d.register >= 0 {
		registers = distinct(d.cells(d.register))
	}
	var guesses []guess
	var names []string
	for i := range d.numbers {
		for _, register := range registers {
			g := d.guess(i, register)
			guesses = append(guesses, g)
			names = append(names, g.name)
		}
	}

	taken := map[string]bool{}
	for _, g := range guesses {
		g.name = besideTariffs(g.name, names)
		if g.name == "" || taken[g.name] {
			d.line("  # - {name: ?%s}", g.keys)
			continue
		}
		taken[g.name] = true
		d.writeVariable(g)
	}
	if len(taken) == 0 {
		d.line("  # No name was recognised. Take the # off each column to import, and name its variable:")
		d.line("  # %s", strings.Join(etdVariables(), ", "))
	}
}

// guess goes by a row's register, if the file has a row for each, and then by the name of one of the numbers.
func (d *draft) guess(number int, register string) guess {
	column := d.Header[d.numbers[number]]
	g := guess{
		name:   cmp.Or(guessVariable(register), guessVariable(strings.TrimSpace(register+" "+column))),
		keys:   ", column: " + quote(column),
		unit:   cmp.Or(d.Units[column], unitIn(column), unitIn(register)),
		values: slices.Clone(d.sample[number]),
	}
	if register != "" {
		g.keys += fmt.Sprintf(", when: {%s: %s}", quote(d.Header[d.register]), quote(register))
	}
	for row, text := range d.registers {
		if text != register {
			g.values[row] = data.Null()
		}
	}
	g.kind = guessKind(g.values, d.homes)
	return g
}

func (d *draft) writeVariable(g guess) {
	const mostKWh = 10 // that a home's steps have on average
	own := data.Describe(g.name)
	quantity := ingest.Quantity(g.unit)
	if own.OfMeter() && (quantity == "power" || quantity == "flow") {
		g.kind = kindPower
	} else if quantity != ingest.Quantity(own.Unit) || quantity == "" {
		g.unit = ""
	}
	sum, n := data.Sum(g.values)
	if g.unit == "" && own.Unit == data.KWh && g.kind == kindEnergy && sum > mostKWh*float64(n) {
		g.unit = "Wh"
		g.remark = cmp.Or(g.remark, " # check") + "; the values are too large for kWh"
	}

	if own.OfMeter() {
		g.keys += ", values: " + string(g.kind)
	}
	if g.unit != "" && g.unit != own.Unit {
		g.keys += ", input_units: " + quote(g.unit)
	}
	d.line("  - {name: %s%s}%s", g.name, g.keys, g.remark)
}
