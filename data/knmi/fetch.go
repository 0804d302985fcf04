package knmi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Service is KNMI's address for hourly data. It needs no key.
const Service = "https://www.daggegevens.knmi.nl/klimatologie/uurgegevens"

const (
	requestTimeout = 2 * time.Minute
	maxReplyBytes  = 16 << 20 // a year has 0.3 MB
)

// ErrNoHours is the error of a sound answer without data.
var ErrNoHours = errors.New("KNMI has no hours of this station in that year")

// FetchYear returns one station's hours in a year, as a file that ReadFolder reads.
// A year at a time is well under the size at which the service answers with a web page.
func FetchYear(ctx context.Context, service string, station, year int) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// The hours of start and end filter every day, so they must be the first and the last.
	form := url.Values{
		"start": {fmt.Sprintf("%d010101", year)}, "end": {fmt.Sprintf("%d123124", year)},
		"stns": {strconv.Itoa(station)}, "vars": {strings.Join(variables[:], ":")}, "fmt": {"csv"},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, service, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("KNMI answered %s; try again later", response.Status)
	}
	reply, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	if err != nil {
		return nil, err
	}
	c := newCollection()
	switch err := c.parse(bytes.NewReader(reply)); {
	case errors.Is(err, errNoHeader):
		return nil, errors.New("KNMI answered with a page and no data, as it does when it is busy or down; try again later")
	case err != nil:
		return nil, fmt.Errorf("KNMI's answer cannot be read: %w", err)
	case len(c.hours[station]) == 0:
		return nil, ErrNoHours
	}
	return reply, nil
}
