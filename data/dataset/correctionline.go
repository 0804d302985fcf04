package dataset

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
)

// The limits of a correction. Beyond them it is a slip.
const (
	maxShift  = 31 * data.Day
	maxFactor = 1e9
)

// grammar has the words that may follow each verb and its homes, beside meters.
var grammar = map[data.Verb]struct {
	keywords []string
	example  string
}{
	data.Blank:    {[]string{"from", "to"}, "blank 5 heat-pump from 2023-01-15 to 2023-02-14"},
	data.LeaveOut: {[]string{"from", "to"}, "leave-out 5 pv from 2023-06-01"},
	data.Replaced: {[]string{"at"}, "replaced 2 import,export at 2023-01-26 14:00"},
	data.Swap:     {[]string{"from", "to"}, "swap 3 tariffs"},
	data.Shift:    {[]string{"from", "to", "by", "local"}, "shift 4 by -1h"},
	data.Scale:    {[]string{"from", "to", "by"}, "scale 6 pv by 0.001"},
	data.Trust:    {[]string{"from", "to"}, "trust 9 import from 2023-03-01"},
	data.Exclude:  {nil, "exclude 7"},
}

var allKeywords = []string{"from", "to", "at", "by", "local"}

// ParseCorrections reads a line of the decisions file, and gives a correction for each home that it names.
func ParseCorrections(line string) ([]data.Correction, error) {
	text, note, _ := strings.Cut(line, "#")
	words := strings.Fields(text)
	if len(words) > 1 && strings.EqualFold(words[0]+"-"+words[1], string(data.LeaveOut)) {
		words = slices.Replace(words, 0, 2, string(data.LeaveOut))
	}
	if len(words) == 0 {
		return nil, errNoVerb
	}
	c := data.Correction{Verb: data.Verb(strings.ToLower(words[0])), Note: strings.Join(strings.Fields(note), " ")}
	rule, isVerb := grammar[c.Verb]
	if !isVerb {
		return nil, errNoVerb
	}
	withExample := func(err error) error { return fmt.Errorf("%w, as in %q", err, rule.example) }
	if len(words) < 2 {
		return nil, withExample(errors.New("a home's id must follow"))
	}
	if err := readWords(&c, words[2:]); err != nil {
		return nil, err
	}
	if err := checkComplete(c); err != nil {
		return nil, withExample(err)
	}

	var corrections []data.Correction
	for word := range strings.SplitSeq(words[1], ",") {
		id, err := ids.Parse(word)
		if err != nil {
			return nil, withExample(err)
		}
		c.Household = id
		corrections = append(corrections, c)
	}
	return corrections, nil
}

var errNoVerb = errors.New(`expected "include", "exclude", or one of the corrections ` +
	`blank, leave-out, replaced, swap, shift, scale and trust, and then a home's id`)

var timeOfDay = regexp.MustCompile(`^\d\d?:\d\d`)

// readWords takes in what follows the homes.
func readWords(c *data.Correction, words []string) error {
	values := map[string]string{}
	for len(words) > 0 {
		word := strings.ToLower(words[0])
		words = words[1:]
		if !slices.Contains(allKeywords, word) {
			if err := readSubject(c, word); err != nil {
				return err
			}
			continue
		}
		switch {
		case !slices.Contains(grammar[c.Verb].keywords, word):
			return fmt.Errorf("%s takes no %q; write it as in %q", c.Verb, word, grammar[c.Verb].example)
		case len(words) == 0:
			return fmt.Errorf("something must follow %q", word)
		case values[word] != "":
			return fmt.Errorf("%q is there twice", word)
		}
		values[word] = words[0]
		words = words[1:]
		if len(words) > 0 && timeOfDay.MatchString(words[0]) {
			values[word] += " " + words[0]
			words = words[1:]
		}
	}
	if err := readPeriod(c, values["from"]+values["at"], values["to"]); err != nil {
		return err
	}
	if c.Verb == data.Shift {
		return readShift(c, values["by"], values["local"])
	}
	return readFactor(c, values["by"])
}

// readSubject takes in a word that names meters, or a kind of finding.
func readSubject(c *data.Correction, word string) error {
	switch {
	case c.Verb == data.Trust && c.Fault == "" && slices.Contains(data.Faults(), data.Fault(word)):
		c.Fault = data.Fault(word)
		return nil
	case c.Verb == data.Swap && word == "tariffs":
		c.Meters = append(c.Meters, data.TariffPairs()...)
		return nil
	case c.Verb == data.Swap && word == "directions":
		c.Meters = append(c.Meters, data.DirectionPairs()...)
		return nil
	}
	for name := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == ',' }) {
		meters, err := metersCalled(name)
		if err != nil {
			return err
		}
		c.Meters = append(c.Meters, meters...)
	}
	return nil
}

func metersCalled(name string) ([]data.Meter, error) {
	switch name {
	case "import":
		return []data.Meter{data.ImportHigh, data.ImportLow, data.ImportSingle}, nil
	case "export":
		return []data.Meter{data.ExportHigh, data.ExportLow, data.ExportSingle}, nil
	}
	if m, err := data.ParseMeter(name); err == nil {
		return []data.Meter{m}, nil
	}
	names := []string{"import", "export"}
	for _, m := range data.Meters() {
		names = append(names, m.Short())
	}
	return nil, fmt.Errorf("%w (a note starts with #)", data.Unknown(name, names))
}

func readPeriod(c *data.Correction, from, to string) (err error) {
	for _, text := range []string{from, to} {
		if text != "" && (text[0] < '0' || text[0] > '9') {
			return fmt.Errorf("%q is not a fixed date, such as 2023-07-14 or 2023-07-14 18:30", text)
		}
	}
	c.Period, err = data.Calendar{}.ParsePeriod(from, to)
	c.Period.Last = c.Period.Last.Floor(time.Minute)
	return err
}

func readShift(c *data.Correction, by, zone string) (err error) {
	if zone != "" {
		if _, err := data.ParseZone(zone); err != nil {
			return err
		}
		c.Zone = zone
	}
	if by == "" {
		return nil
	}
	length, isBack := strings.CutPrefix(strings.TrimPrefix(by, "+"), "-")
	c.By, err = data.ParseDuration(length)
	if err != nil {
		return err
	}
	if c.By > maxShift || c.By%data.BaseStep != 0 {
		return fmt.Errorf("a shift is a whole number of steps, and %s at most", data.FormatDuration(maxShift))
	}
	if isBack {
		c.By = -c.By
	}
	return nil
}

func readFactor(c *data.Correction, by string) (err error) {
	if by == "" {
		return nil
	}
	c.Factor, err = strconv.ParseFloat(by, 64)
	if err != nil || !(c.Factor >= 1/maxFactor && c.Factor <= maxFactor) {
		return fmt.Errorf("%q is not a factor; write a number from 1e-9 to 1e9, with a point, such as 0.001", by)
	}
	return nil
}

// checkComplete refuses a correction that lacks what its verb needs.
func checkComplete(c data.Correction) error {
	hasRepeats := len(slices.Compact(slices.Sorted(slices.Values(c.Meters)))) < len(c.Meters)
	isEverything := len(c.Meters) == 0 && c.Period == data.Period{}
	switch {
	case hasRepeats:
		return errors.New("name each meter once")
	case c.Verb == data.Exclude && !isEverything:
		return errors.New("exclude is for a whole home")
	case (c.Verb == data.Blank || c.Verb == data.LeaveOut) && isEverything:
		return errors.New("name a meter or a period")
	case c.Verb == data.Blank && c.Period == data.Period{}:
		return errors.New("name a period, since a meter without history cannot be filled")
	case c.Verb == data.Replaced && c.Period.First == 0:
		return errors.New("say at which moment")
	case c.Verb == data.Swap:
		return checkSwap(c.Meters)
	case c.Verb == data.Shift && c.By == 0 && c.Zone == "":
		return errors.New("say by how much, or from which local time")
	case c.Verb == data.Scale && (c.Factor == 0 || len(c.Meters) == 0):
		return errors.New("name the meters and the factor")
	}
	return nil
}

func checkSwap(meters []data.Meter) error {
	isNamed := slices.Equal(meters, data.TariffPairs()) || slices.Equal(meters, data.DirectionPairs())
	if !isNamed && len(meters) != 2 {
		return errors.New("name two meters, or tariffs, or directions")
	}
	return nil
}
