package draft

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// Skip is the answer that leaves a column out.
const Skip = "skip"

// Choice is an answer that a user can pick.
type Choice struct{ Answer, Label string }

// Choices lists the answers to a column's question, or those that change its guess if it has none.
func (c *Column) Choices() (choices []Choice) {
	meters := []Choice{{Answer: Skip, Label: "do not import it"}}
	for _, m := range data.Meters() {
		meters = append(meters, Choice{Answer: m.Short(), Label: m.Label()})
	}
	kinds := []Choice{
		{Answer: string(readings), Label: "the values are a counter's"},
		{Answer: string(amounts), Label: "each value is the energy of one step"},
	}
	var units []Choice
	for _, unit := range []string{data.KWh, "Wh", "kW", "W", "m3", "l", "GJ"} {
		units = append(units, Choice{Answer: unit, Label: "a unit of " + ingest.Quantity(unit)})
	}
	switch {
	case !c.IsUsed():
		return meters
	case c.kindDoubt != "":
		return slices.Concat(kinds, meters, units)
	case c.unitDoubt != "":
		return slices.Concat(units, meters, kinds)
	}
	return slices.Concat(meters, kinds, units)
}

// shortNames spare the user a tariff.
var shortNames = map[string]data.Meter{"import": data.ImportSingle, "export": data.ExportSingle}

// Answer changes the guess for one of the draft's columns. The text has a meter or [Skip], a kind of values, a unit,
// or several of those with commas between them.
func (d *Draft) Answer(c *Column, text string) error {
	changed := *c
	for word := range strings.SplitSeq(text, ",") {
		if err := changed.take(strings.TrimSpace(word)); err != nil {
			return err
		}
	}
	isNewMeter := changed.IsUsed() && changed.variable != c.variable
	if isNewMeter {
		for _, other := range d.Columns {
			if other.variable == changed.variable || other.meterDoubt != "" && other.rivalFor == changed.variable {
				other.leaveOut(c.Title + " has its meter")
			}
		}
		changed.guessSign()
		d.isForOneName = d.isForOneName || c.role == unnamed || c.role == use
	}
	*c = changed
	d.review()
	return nil
}

func (c *Column) take(word string) error {
	small := strings.ToLower(word)
	m, err := data.ParseMeter(word)
	if short, found := shortNames[small]; found {
		m = short
		err = nil
	}
	switch unit := unitNamed(word); {
	case small == Skip:
		c.coverBy("you left it out")
	case err == nil:
		c.leaveOut("")
		c.isCovered = false
		c.variable = m.String()
	case small == string(readings) || small == string(amounts) || small == string(power):
		c.kind = kind(small)
		c.kindDoubt = ""
		if c.hasUnitOfPower() != (c.kind == power) {
			c.unit = ""
		}
	case slices.Contains([]string{"energy", "power", "volume", "flow"}, ingest.Quantity(unit)):
		c.unit = unit
		if c.hasUnitOfPower() {
			c.kind = power
		} else if c.kind == power {
			c.kind = amounts
		}
	default:
		return fmt.Errorf("%q is not a unit, readings, energy, power, %s, or a meter: import, export, %s",
			word, Skip, strings.ReplaceAll(data.ShortNames(data.Meters()), ",", ", "))
	}
	return nil
}

// Answer changes the guess for the time. The text has a zone, start or end, or two of those with a comma between.
func (t *Time) Answer(text string) error {
	changed := *t
	for word := range strings.SplitSeq(text, ",") {
		word = strings.TrimSpace(word)
		if small := strings.ToLower(word); small == marksStart || small == marksEnd {
			changed.marks = small
			changed.marksReason = ""
			continue
		}
		zone, err := data.ParseZone(word)
		if err != nil || word == "" {
			return fmt.Errorf("%q is not start, end, or a time zone such as UTC or Europe/Amsterdam", word)
		}
		changed.zone = zone.String()
		changed.zoneReason = ""
		changed.zoneDoubt = ""
	}
	*t = changed
	return nil
}

// Answer takes a column's title, an equals sign, and what [Draft.Answer] or [Time.Answer] takes.
func (drafts Drafts) Answer(text string) error {
	at := strings.LastIndex(text, "=")
	if at < 0 {
		return fmt.Errorf("%q is not a column and its answer, as in 'Verbruik=gas'", text)
	}
	title := text[:at]
	answer := text[at+1:]
	var titles []string
	var problems []error
	for _, d := range drafts {
		own := []string{d.Time.Title}
		for _, c := range d.Columns {
			own = append(own, c.Title)
		}
		titles = append(titles, own...)
		for _, found := range ingest.Find(own, title) {
			if found == 0 {
				problems = append(problems, d.Time.Answer(answer))
			} else {
				problems = append(problems, d.Answer(d.Columns[found-1], answer))
			}
		}
	}
	if problems == nil {
		return fmt.Errorf("no such column: %w", data.Unknown(title, titles))
	}
	return errors.Join(problems...)
}

// Check returns the questions that keep the drafts from being used, a line each.
func (drafts Drafts) Check() error {
	var problems []error
	for _, d := range drafts {
		if question := d.Time.Question(); question != "" {
			problems = append(problems, fmt.Errorf("%s, column %q: %s", d.File, d.Time.Title, question))
		}
		for _, c := range d.Columns {
			if question := c.Question(); question != "" {
				problems = append(problems, fmt.Errorf("%s, column %q: %s", d.File, c.Title, question))
			}
		}
	}
	if problems == nil && drafts.used() == nil {
		return fmt.Errorf("%s: no column is of a meter that etd has", drafts[0].File)
	}
	return errors.Join(problems...)
}

// used leaves out the drafts that import nothing and ask nothing.
func (drafts Drafts) used() (used Drafts) {
	for _, d := range drafts {
		if d.has((*Column).isWritten) {
			used = append(used, d)
		}
	}
	return used
}

// Meters counts those that the drafts import.
func (drafts Drafts) Meters() int {
	var names []string
	for _, d := range drafts {
		for _, c := range d.Columns {
			if _, isMeter := c.meter(); isMeter && !c.isIdle() {
				names = append(names, c.variable)
			}
		}
	}
	return len(distinct(names))
}

// Lost says of each column of energy that is left unused why it is.
func (drafts Drafts) Lost() (lines []string) {
	for _, d := range drafts {
		for _, sheet := range d.replaced {
			lines = append(lines, fmt.Sprintf("%s, sheet %q is not used: %q has its meters", d.File, sheet, d.sheet))
		}
		for _, c := range d.Columns {
			if c.IsLost() {
				lines = append(lines, fmt.Sprintf("%s, column %q is not used: %s", d.File, c.Title, c.reason))
			}
		}
	}
	return lines
}

// NextQuestion returns the first that is open, with its column and what takes its answer. It is empty if none is.
func (drafts Drafts) NextQuestion() (title, question string, answer func(string) error) {
	for _, d := range drafts {
		for _, c := range d.Columns {
			if c.Question() != "" {
				return c.Title, c.Question(), func(text string) error { return d.Answer(c, text) }
			}
		}
		if d.Time.Question() != "" {
			return d.Time.Title, d.Time.Question(), d.Time.Answer
		}
	}
	return "", "", nil
}
