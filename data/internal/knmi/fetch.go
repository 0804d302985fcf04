package knmi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/internal/web"
)

// publicAddress is that of KNMI's service for hourly data. It needs no key.
const publicAddress = "https://www.daggegevens.knmi.nl/klimatologie/uurgegevens"

// byHand is the way round the service, which KNMI has said that it will replace.
const byHand = "if the service has ended, put the station's hourly .zip files from " +
	"https://www.knmi.nl/nederland-nu/klimatologie/uurgegevens in the weather folder"

// fetchedName is that of the file with a station's year. A year is well under
// the size at which the service answers with a web page.
const fetchedName = "knmi_%d_%d.txt"

// KNMI states no limit, so this one is only polite.
var service = web.Service{Name: "KNMI", Limits: []*rate.Limiter{web.Limit(120, time.Minute)}}

// ErrNoHours is the error of a sound answer without data.
var ErrNoHours = errors.New("KNMI has no hours of this station in that period")

// Download gets weather from KNMI, a station and a year at a time.
type Download struct {
	// Address is the service's. If it is empty, $ETD_KNMI_URL or else KNMI's own is taken.
	Address string
	// Folder keeps each year as a file that [ReadFolder] reads. If it is empty, nothing is kept.
	Folder string
	// Report, if it is set, gets a line for each year that is written or was already there.
	Report func(line string)
}

// URL is the address that is asked.
func (d Download) URL() string { return cmp.Or(d.Address, os.Getenv("ETD_KNMI_URL"), publicAddress) }

// WithLead is a period with the fortnight before it, which the first rolling means need.
func WithLead(period data.Period) data.Period {
	period.First = period.First.Add(-data.FortnightHours * time.Hour).Floor(time.Hour)
	return period
}

// Complete returns a station's observations with the years added in which they lack an hour of a period
// [WithLead]. Have may be nil, and is not changed.
//
// A year of which KNMI has nothing gives an error in absent, and does not stop the others.
// The result is nil if there are no hours at all.
func (d Download) Complete(
	ctx context.Context, station Station, have *Observations, period data.Period,
) (all *Observations, absent []error, err error) {
	c := newCollection()
	if have != nil && have.Synthetic {
		have = nil
	}
	if have != nil {
		c.hours[station.Number] = have.hours()
	}

	first := WithLead(period).First
	for year := first.Time().Year(); year <= period.Last.Time().Year(); year++ {
		what := fmt.Sprintf("station %d %s, %d", station.Number, station.Name, year)
		needed := data.Period{First: max(first, newYear(year)), Last: min(period.Last, newYear(year+1)-1)}
		if have.Covers(needed) {
			d.report(what + ": already there")
			continue
		}
		hours, path, err := d.fetchYear(ctx, station.Number, year)
		switch {
		case errors.Is(err, ErrNoHours):
			absent = append(absent, fmt.Errorf("%s: %w", what, err))
		case err != nil:
			return nil, nil, fmt.Errorf("%s: %w", what, err)
		default:
			c.hours[station.Number] = append(c.hours[station.Number], hours...)
			d.report(what + ": wrote " + data.Printable(path))
		}
	}
	byStation, err := c.onGrids("KNMI's answer")
	return byStation[station.Number], absent, err
}

func newYear(year int) data.Stamp {
	return data.StampOf(time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC))
}

func (d Download) report(line string) {
	if d.Report != nil {
		d.Report(line)
	}
}

// fetchYear keeps an answer only once it has proved to be a station's hours.
func (d Download) fetchYear(ctx context.Context, station, year int) (hours []hour, path string, err error) {
	answer, err := d.ask(ctx, station, year)
	if err != nil {
		return nil, "", err
	}
	hours, err = parseAnswer(station, answer)
	if err != nil || d.Folder == "" {
		return hours, "", err
	}
	if err := disk.MakeFolder(d.Folder); err != nil {
		return nil, "", err
	}
	path = filepath.Join(d.Folder, fmt.Sprintf(fetchedName, station, year))
	return hours, path, disk.ReplaceWith(path, answer)
}

func (d Download) ask(ctx context.Context, station, year int) ([]byte, error) {
	reply, err := service.Ask(ctx, web.Request{
		Address: d.URL(),
		Post:    true,
		Values: url.Values{
			// The hours of start and end filter every day, so they must be the first and the last.
			"start": {fmt.Sprintf("%d010101", year)},
			"end":   {fmt.Sprintf("%d123124", year)},
			"stns":  {strconv.Itoa(station)},
			"vars":  {strings.Join(variables[:], ":")},
			"fmt":   {"csv"},
		},
	})
	if err == nil && reply.Status != http.StatusOK {
		err = fmt.Errorf("%w; %s", service.Refusal(reply), byHand)
	}
	return reply.Body, err
}

func parseAnswer(station int, answer []byte) ([]hour, error) {
	c := newCollection()
	err := c.parse(bytes.NewReader(answer))
	switch {
	case errors.Is(err, errNoHeader):
		return nil, errors.New("KNMI answered with a page and no data, as it does when it is busy or down; " +
			"try again later; " + byHand)
	case err != nil:
		return nil, fmt.Errorf("KNMI's answer cannot be read: %w", err)
	case len(c.hours[station]) == 0:
		return nil, ErrNoHours
	}
	return c.hours[station], nil
}
