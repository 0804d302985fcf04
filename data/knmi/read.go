// Package knmi reads and fetches the hourly observations of the Royal
// Netherlands Meteorological Institute, and derives the ETD's weather columns.
package knmi

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// maxHours bounds a folder, counted from each station's first hour to its last. All of KNMI's since 1951 are 15 million.
const maxHours = 30_000_000

// maxFileBytes is for one text, also inside an archive. A station's decade has 13 MB.
const maxFileBytes = 2 << 30

// Observations are a station's hours. The grid's stamps are their starts, in UTC.
type Observations struct {
	Station
	Grid data.Grid
	// Temperature is in °C at the end of the hour, WindSpeed in m/s and Humidity in %.
	Temperature, WindSpeed, Humidity []float64
	// Synthetic says that the demo made them up.
	Synthetic bool
}

// SyntheticMark is in a comment above the header of the demo's weather.
const SyntheticMark = "SYNTHETIC weather from etd demo"

// variables are KNMI's names for what Observations keeps, and what to divide them by.
var (
	variables = [3]string{"T", "FH", "U"}
	divisors  = [3]float64{10, 10, 1}
)

type hour struct {
	start  data.Stamp
	values [3]float64
}

// collection is what some files hold, before it is put on grids.
type collection struct {
	// hours are measured, and madeUp are the demo's.
	hours, madeUp map[int][]hour
	stations      map[int]Station
	total         int
}

func newCollection() *collection {
	return &collection{hours: map[int][]hour{}, madeUp: map[int][]hour{}, stations: map[int]Station{}}
}

// ErrNoFiles is the error of a folder without weather.
var ErrNoFiles = errors.New("there is no KNMI hourly data in .txt or .zip files")

// ReadFolder reads the .txt and .zip files in a folder, by station number. Where
// files overlap, the one whose name comes last wins, but never with a blank.
// The demo's weather counts only in a folder without any other.
func ReadFolder(folder string) (map[int]*Observations, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	c := newCollection()
	var errs []error
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); strings.ToLower(filepath.Ext(path)) {
		case ".txt":
			errs = append(errs, c.read(path, func() (io.ReadCloser, error) { return os.Open(path) }))
		case ".zip":
			errs = append(errs, c.readArchive(path))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if len(c.hours)+len(c.madeUp) == 0 {
		return nil, fmt.Errorf("%s: %w", folder, ErrNoFiles)
	}
	return c.onGrids(folder)
}

func (c *collection) readArchive(path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer archive.Close()
	for _, file := range archive.File {
		if strings.EqualFold(filepath.Ext(file.Name), ".txt") && !strings.HasPrefix(file.Name, "__MACOSX/") {
			if err := c.read(path+": "+file.Name, file.Open); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *collection) read(name string, open func() (io.ReadCloser, error)) error {
	text, err := open()
	if err == nil {
		defer text.Close()
		err = c.parse(text)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

var (
	headerLine  = regexp.MustCompile(`(?i)^\W*STN\s*([,;\t])\s*YYYYMMDD`)
	stationLine = regexp.MustCompile(`^#\s*(\d+):?\s+(\d+\.\d+)\s+(\d+\.\d+)\s+-?[\d.]+\s+(\S.*?)\s*$`)
	errNoHeader = errors.New("there is no header line that starts with STN,YYYYMMDD, so this is not a KNMI hourly file")
)

// layout is where a file has its fields. A variable that it lacks is at -1.
type layout struct {
	separator string
	values    [3]int
	synthetic bool
}

func (c *collection) parse(text io.Reader) error {
	limited := &io.LimitedReader{R: text, N: maxFileBytes}
	lines := bufio.NewScanner(limited)
	var fields *layout
	marked := false // since the last header, as files may have been joined into one
	for number := 1; lines.Scan(); number++ {
		var err error
		switch line := strings.TrimSpace(strings.ReplaceAll(lines.Text(), `"`, "")); {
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
	day, dayErr := time.Parse("20060102", field(1))
	ends, hourErr := strconv.Atoi(field(2))
	if errors.Join(stationErr, dayErr, hourErr) != nil || ends < 1 || ends > 24 || day.Year() < 1900 || day.Year() > 2200 {
		return fmt.Errorf("%q, %q and %q are not a station, a date as YYYYMMDD and an hour from 1 to 24", field(0), field(1), field(2))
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

var errTooMany = fmt.Errorf("the weather is over the limit of %s hours", data.Thousands(maxHours))

func (c *collection) onGrids(folder string) (map[int]*Observations, error) {
	all := map[int]*Observations{}
	total := 0
	byStation := c.hours
	synthetic := len(c.hours) == 0
	if synthetic {
		byStation = c.madeUp
	}
	for number, hours := range byStation {
		o := &Observations{Station: c.stations[number], Grid: data.Grid{Start: hours[0].start, Step: time.Hour}}
		o.Synthetic = synthetic
		if known, found := Find(strconv.Itoa(number)); found || o.Name == "" {
			o.Station = known
		}
		last := o.Grid.Start
		for _, h := range hours {
			o.Grid.Start = min(o.Grid.Start, h.start)
			last = max(last, h.start)
		}
		o.Number = number
		o.Grid.Len = int((last/data.Stamp(time.Hour))-(o.Grid.Start/data.Stamp(time.Hour))) + 1
		total += o.Grid.Len
		if total > maxHours {
			return nil, fmt.Errorf("%s: %w", folder, errTooMany)
		}
		o.Temperature = data.Nulls(o.Grid.Len)
		o.WindSpeed = data.Nulls(o.Grid.Len)
		o.Humidity = data.Nulls(o.Grid.Len)
		for _, h := range hours {
			row := h.start/data.Stamp(time.Hour) - o.Grid.Start/data.Stamp(time.Hour)
			for i, series := range [3][]float64{o.Temperature, o.WindSpeed, o.Humidity} {
				if !data.IsNull(h.values[i]) {
					series[row] = h.values[i]
				}
			}
		}
		all[number] = o
	}
	return all, nil
}

// Within returns the observations in a period, in the same memory.
func (o *Observations) Within(period data.Period) *Observations {
	from, to := period.Rows(o.Grid)
	part := *o
	part.Grid = data.Grid{Start: o.Grid.At(from), Step: time.Hour, Len: to - from}
	part.Temperature = o.Temperature[from:to]
	part.WindSpeed = o.WindSpeed[from:to]
	part.Humidity = o.Humidity[from:to]
	return &part
}

// Covers reports whether every hour that starts in a period has a temperature, and also the wind and the
// humidity if the station has any then. Nil observations have none.
func (o *Observations) Covers(period data.Period) bool {
	if o == nil {
		return false
	}
	part := o.Within(period)
	needed := int(time.Duration(period.Last-period.First)/time.Hour) + 1
	_, temperatures := data.Sum(part.Temperature)
	_, winds := data.Sum(part.WindSpeed)
	_, humidities := data.Sum(part.Humidity)
	return temperatures >= needed && (winds == 0 || winds >= needed) && (humidities == 0 || humidities >= needed)
}
