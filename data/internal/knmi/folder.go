package knmi

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// maxHours bounds a folder, counted from each station's first hour to its last.
// All of KNMI's since 1951 are 15 million.
const maxHours = 30_000_000

var errTooMany = fmt.Errorf("the weather is over the limit of %s hours", data.Thousands(maxHours))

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
		path := filepath.Join(folder, entry.Name())
		switch strings.ToLower(filepath.Ext(path)) {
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

	all, err := c.onGrids(folder)
	for _, entry := range entries {
		var number, year int
		if _, err := fmt.Sscanf(entry.Name(), fetchedName, &number, &year); err == nil && all[number] != nil {
			all[number].Fetched = true
		}
	}
	return all, err
}

// ReadAny is [ReadFolder], for a caller to whom an absent or empty folder is no error.
func ReadAny(folder string) (map[int]*Observations, error) {
	all, err := ReadFolder(folder)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrNoFiles) {
		err = nil
	}
	return all, err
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

// onGrids gives each station's hours one grid. Origin names them in an error.
func (c *collection) onGrids(origin string) (map[int]*Observations, error) {
	byStation := c.hours
	synthetic := len(c.hours) == 0
	if synthetic {
		byStation = c.madeUp
	}

	all := map[int]*Observations{}
	total := 0
	for number, hours := range byStation {
		grid := gridOf(hours)
		total += grid.Len
		if total > maxHours {
			return nil, fmt.Errorf("%s: %w", origin, errTooMany)
		}
		o := &Observations{
			Station:     c.station(number),
			Grid:        grid,
			Temperature: data.Nulls(grid.Len),
			WindSpeed:   data.Nulls(grid.Len),
			Humidity:    data.Nulls(grid.Len),
			Radiation:   data.Nulls(grid.Len),
			Synthetic:   synthetic,
		}
		for _, h := range hours {
			row := hoursBetween(grid.Start, h.start)
			for i, series := range [...][]float64{o.Temperature, o.WindSpeed, o.Humidity, o.Radiation} {
				if !data.IsNull(h.values[i]) {
					series[row] = h.values[i]
				}
			}
		}
		all[number] = o
	}
	return all, nil
}

// station prefers what is known of a number to what the files say.
func (c *collection) station(number int) Station {
	station := c.stations[number]
	if known, found := Find(strconv.Itoa(number)); found || station.Name == "" {
		station = known
	}
	station.Number = number
	return station
}

func gridOf(hours []hour) data.Grid {
	first := hours[0].start
	last := first
	for _, h := range hours {
		first = min(first, h.start)
		last = max(last, h.start)
	}
	return data.Grid{Start: first, Step: time.Hour, Len: hoursBetween(first, last) + 1}
}

// hoursBetween divides before it subtracts, since the dates in a file may be further apart than a Duration holds.
func hoursBetween(first, last data.Stamp) int {
	return int(last/data.Stamp(time.Hour) - first/data.Stamp(time.Hour))
}
