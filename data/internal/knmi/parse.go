package knmi

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// maxFileBytes is for one text, also inside an archive. A station's decade has 13 MB.
const maxFileBytes = 2 << 30

// SyntheticMark is in a comment above the header of the demo's weather.
const SyntheticMark = "SYNTHETIC weather from etd demo"

const numVariables = 4

// variables are KNMI's names for what Observations keeps, and what to divide them by.
var (
	variables = [numVariables]string{"T", "FH", "U", "Q"}
	divisors  = [numVariables]float64{10, 10, 1, 360} // a kWh/m² is 360 J/cm²
)

const dayLayout = "20060102"

// hour is one line of a file. Its values are in the order of variables.
type hour struct {
	start  data.Stamp
	values [numVariables]float64
}

var (
	headerLine  = regexp.MustCompile(`(?i)^\W*STN\s*([,;\t])\s*YYYYMMDD`)
	stationLine = regexp.MustCompile(`^#\s*(\d+):?\s+(\d+\.\d+)\s+(\d+\.\d+)\s+-?[\d.]+\s+(\S.*?)\s*$`)
	errNoHeader = errors.New("there is no header line that starts with STN,YYYYMMDD, so this is not a KNMI hourly file")
)

// layout is where a file has its fields. A variable that it lacks is at -1.
type layout struct {
	separator string
	values    [numVariables]int
	synthetic bool
}

func (c *collection) parse(text io.Reader) error {
	limited := &io.LimitedReader{R: text, N: maxFileBytes}
	lines := bufio.NewScanner(limited)
	var fields *layout
	marked := false // since the last header, as files may have been joined into one
	for number := 1; lines.Scan(); number++ {
		var err error
		line := strings.TrimSpace(strings.ReplaceAll(lines.Text(), `"`, ""))
		switch {
		case strings.Contains(line, "\r") && fields == nil:
			err = errors.New("its lines end in a bare carriage return; save it with line feeds")
		case fields != nil && line != "" && line[0] >= '0' && line[0] <= '9':
			err = c.parseHour(line, fields)
		case headerLine.MatchString(line):
			fields, err = parseHeader(line, marked)
			marked = false
		case strings.Contains(line, SyntheticMark):
			marked = true
		case stationLine.MatchString(line):
			parts := stationLine.FindStringSubmatch(line)
			s := Station{Name: parts[4]}
			s.Number, _ = strconv.Atoi(parts[1])
			s.Longitude, _ = strconv.ParseFloat(parts[2], 64)
			s.Latitude, _ = strconv.ParseFloat(parts[3], 64)
			c.stations[s.Number] = s
		case fields != nil && !strings.HasPrefix(line, "#") && strings.ContainsAny(line, "0123456789"):
			err = errors.New("this is neither an hour nor a comment")
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	switch {
	case lines.Err() != nil:
		return lines.Err()
	case limited.N == 0:
		return errors.New("it is over the limit of 2 GiB")
	case fields == nil:
		return errNoHeader
	}
	return nil
}

func parseHeader(line string, synthetic bool) (*layout, error) {
	l := &layout{separator: headerLine.FindStringSubmatch(line)[1], synthetic: synthetic}
	names := strings.Split(strings.ToUpper(strings.ReplaceAll(line, " ", "")), l.separator)
	if len(names) < 3 || names[2] != "HH" && names[2] != "H" {
		return nil, errors.New("the third column is not HH; these look like daily values, and hourly ones are needed")
	}
	for i, name := range variables {
		l.values[i] = slices.Index(names, name)
	}
	return l, nil
}

func (c *collection) parseHour(line string, l *layout) error {
	fields := strings.Split(line, l.separator)
	field := func(i int) string {
		if i < 0 || i >= len(fields) {
			return ""
		}
		return strings.TrimSpace(fields[i])
	}
	station, stationErr := strconv.Atoi(field(0))
	day, dayErr := time.Parse(dayLayout, field(1))
	ends, hourErr := strconv.Atoi(field(2))
	inRange := ends >= 1 && ends <= 24 && day.Year() >= 1900 && day.Year() <= 2200
	if stationErr != nil || dayErr != nil || hourErr != nil || !inRange {
		return fmt.Errorf("%q, %q and %q are not a station, a date as YYYYMMDD and an hour from 1 to 24",
			field(0), field(1), field(2))
	}
	h := hour{start: data.StampOf(day).Add(time.Duration(ends-1) * time.Hour)}
	for i, at := range l.values {
		h.values[i] = data.Null()
		if text := field(at); text != "" {
			v, err := strconv.Atoi(text)
			if err != nil {
				return fmt.Errorf("column %s: %q is not a whole number, as KNMI writes them", variables[i], text)
			}
			h.values[i] = float64(v) / divisors[i]
		}
	}
	c.total++
	if c.total > maxHours {
		return errTooMany
	}
	if l.synthetic {
		c.madeUp[station] = append(c.madeUp[station], h)
	} else {
		c.hours[station] = append(c.hours[station], h)
	}
	return nil
}
