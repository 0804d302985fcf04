package knmi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/etd-explorer/etd/data/web"
)

// Service is KNMI's address for hourly data. It needs no key.
const Service = "https://www.daggegevens.knmi.nl/klimatologie/uurgegevens"

// byHand is the way round the service, which KNMI has said that it will replace.
const byHand = "if the service has ended, put the station's hourly .zip files from " +
	"https://www.knmi.nl/nederland-nu/klimatologie/uurgegevens in the weather folder"

// MostDays of one station are well under the size at which the service answers with a web page.
const MostDays = 366

// KNMI states no limit, so this one is only polite.
var service = web.Service{Name: "KNMI", Limits: []*rate.Limiter{web.Limit(120, time.Minute)}}

// ErrNoHours is the error of a sound answer without data.
var ErrNoHours = errors.New("KNMI has no hours of this station in that period")

// Fetch asks for one station's hours from a first day to a last. [Parse] tells whether the answer has any.
func Fetch(ctx context.Context, address string, station int, first, last time.Time) ([]byte, error) {
	// The hours of start and end filter every day, so they must be the first and the last.
	reply, err := service.Ask(ctx, web.Request{Address: address, Post: true, Values: url.Values{
		"start": {first.Format("20060102") + "01"}, "end": {last.Format("20060102") + "24"},
		"stns": {strconv.Itoa(station)}, "vars": {strings.Join(variables[:], ":")}, "fmt": {"csv"},
	}})
	if err == nil && reply.Status != http.StatusOK {
		err = fmt.Errorf("%w; %s", service.Refusal(reply), byHand)
	}
	return reply.Body, err
}

// Parse reads one station's hours in some of the service's answers.
func Parse(station int, answers ...[]byte) (*Observations, error) {
	c := newCollection()
	for _, answer := range answers {
		if err := c.parse(bytes.NewReader(answer)); errors.Is(err, errNoHeader) {
			return nil, errors.New("KNMI answered with a page and no data, as it does when it is busy or down; " +
				"try again later; " + byHand)
		} else if err != nil {
			return nil, fmt.Errorf("KNMI's answer cannot be read: %w", err)
		}
	}
	if len(c.hours[station]) == 0 {
		return nil, ErrNoHours
	}
	all, err := c.onGrids("KNMI's answer")
	return all[station], err
}

// FetchYear returns one station's hours in a year, as a file that ReadFolder reads.
func FetchYear(ctx context.Context, address string, station, year int) ([]byte, error) {
	first := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
	answer, err := Fetch(ctx, address, station, first, first.AddDate(1, 0, -1))
	if err == nil {
		_, err = Parse(station, answer)
	}
	return answer, err
}
