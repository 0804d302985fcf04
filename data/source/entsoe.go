package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/internal/web"
)

// entsoeSource is prices in EUR/MWh, and load and generation in MW, from ENTSO-E's Transparency Platform.
type entsoeSource struct {
	// CountryCode is a country's two letters, an area's name such as DK_1, or any area's code of 16 characters.
	CountryCode string `yaml:"country_code"`
	// APIKey is by default $ENTSOE_API_KEY.
	APIKey component.Secret       `yaml:"api_key,omitempty"`
	Type   component.List[string] `yaml:"type,flow"`
	// Prefer15Min chooses between two resolutions of the same hours.
	Prefer15Min bool   `yaml:"prefer_15min,omitempty"`
	Prefix      string `yaml:"prefix,omitempty"`
	BaseURL     string `yaml:"base_url,omitempty"`
}

// entsoeDays is what a request may span. The service allows a month, counted from the first day,
// so it refuses 31 days from 30 April and 29 from 31 January.
const entsoeDays = 28

var entsoe = web.Service{
	Name:   "ENTSO-E",
	Limits: []*rate.Limiter{web.Limit(400, time.Minute)},
	Wait: func(reply web.Reply) time.Duration {
		if reply.Status == http.StatusTooManyRequests {
			return 10 * time.Minute // It has banned the key or the address.
		}
		return 0
	},
}

// These are the service's codes.
const (
	priceDocument        = "A44"
	loadDocument         = "A65"
	windAndSolarDocument = "A69"
	generationDocument   = "A75"

	// Types of process, and of contract.
	dayAhead  = "A01"
	realised  = "A16"
	weekAhead = "A31"

	// Types of business.
	dailyMinimum = "A60"
	dailyMaximum = "A61"

	// A curve of this type leaves out the points that repeat a value.
	variableBlocks = "A03"
)

// item is one kind of document.
type item struct {
	values url.Values
	// always are the columns that it gives also if the service has nothing.
	always []string
	// column names the one that a series is for, or none.
	column func(*timeSeries) string
	// isPrice says that the columns are one series, in the currency of each day.
	isPrice bool
}

func (s *entsoeSource) items() (items []item, err error) {
	area, err := findArea(s.CountryCode)
	if err != nil {
		return nil, err
	}
	for _, kind := range s.Type {
		switch strings.ToLower(kind) {
		case "price":
			zone, err := biddingZone(area)
			if err != nil {
				return nil, err
			}
			items = append(items, priceItem(zone))
		case "load":
			items = append(items, loadItems(area)...)
		case "generation":
			items = append(items,
				generationItem(area, generationDocument, realised, ""),
				generationItem(area, windAndSolarDocument, dayAhead, "_forecast"))
		default:
			return nil, fmt.Errorf("the type %q is not price, load or generation", kind)
		}
	}
	if items == nil {
		return nil, errors.New("type needs one or more of price, load and generation")
	}
	return items, nil
}

func priceItem(zone string) item {
	values := url.Values{
		"documentType": {priceDocument}, "contract_MarketAgreement.type": {dayAhead}, "offset": {"0"},
		"in_Domain": {zone}, "out_Domain": {zone},
	}
	// These two have a second auction.
	if zone == areas["DE_LU"] || zone == areas["AT"] {
		values.Set("classificationSequence_AttributeInstanceComponent.position", "1")
	}
	return item{values: values, always: []string{"price"}, column: (*timeSeries).priceColumn, isPrice: true}
}

func loadItems(area string) []item {
	values := func(process string) url.Values {
		return url.Values{"documentType": {loadDocument}, "processType": {process}, "outBiddingZone_Domain": {area}}
	}
	single := func(process, name string) item {
		return item{values: values(process), always: []string{name}, column: func(*timeSeries) string { return name }}
	}
	daily := map[string]string{dailyMinimum: "load_forecast_daily_min", dailyMaximum: "load_forecast_daily_max"}
	week := item{
		values: values(weekAhead),
		always: []string{daily[dailyMinimum], daily[dailyMaximum]},
		column: func(t *timeSeries) string { return daily[t.BusinessType] },
	}
	return []item{single(realised, "load_actual"), single(dayAhead, "load_forecast"), week}
}

func generationItem(area, document, process, suffix string) item {
	return item{
		values: url.Values{"documentType": {document}, "processType": {process}, "in_Domain": {area}},
		column: func(t *timeSeries) string { return t.generationColumn(suffix) },
	}
}

// Validate implements the loader's check.
func (s *entsoeSource) Validate() error {
	_, err := s.items()
	return err
}

// Fetch implements Source.
func (s *entsoeSource) Fetch(ctx context.Context, r *Request) (Series, error) {
	items, err := s.items()
	if err != nil {
		return Series{}, err
	}
	var columns []*frame.Column
	for _, it := range items {
		found, err := s.fetchItem(ctx, r, it)
		if err != nil {
			return Series{}, err
		}
		names := it.always
		if names == nil || it.isPrice && len(found) > 0 {
			names = slices.Sorted(maps.Keys(found))
		}
		if names == nil {
			r.Note(fmt.Sprintf("ENTSO-E has no generation, or no forecast of it, for %s in this period", s.CountryCode))
		}
		for _, name := range names {
			c := columnOf(prefixed(s.Prefix, name), found[name], s.Prefer15Min).Within(r.Start, r.End)
			s.noteLacking(r, name, c)
			columns = append(columns, c)
		}
	}
	return Of(columns...), nil
}

func (s *entsoeSource) noteLacking(r *Request, name string, c *frame.Column) {
	if currency, isOther := strings.CutPrefix(name, "price_"); isOther {
		r.Note(fmt.Sprintf("%s has the prices that ENTSO-E gives in %s/MWh", c.Name, strings.ToUpper(currency)))
	}
	switch {
	case len(c.Values) == 0:
		r.Note(fmt.Sprintf("ENTSO-E has no %s for %s in this period", name, s.CountryCode))
	case !covers(c, r.Start, r.End):
		r.Note(fmt.Sprintf("ENTSO-E has no %s for %s in part of this period", name, s.CountryCode))
	}
}

// fetchItem returns the stretches by column.
func (s *entsoeSource) fetchItem(ctx context.Context, r *Request, it item) (map[string][]stretch, error) {
	service := address(s.BaseURL, "ETD_ENTSOE_URL", "https://web-api.tp.entsoe.eu/api")
	// A fuel that is cut short is absent from the answers after it, so each answer must have those of the earlier ones.
	expected := map[string]bool{}
	for _, name := range it.always {
		expected[name] = true
	}
	answers, err := web.Answers(ctx, r.cache(), web.Query[map[string][]stretch]{
		Name: "entsoe", Settings: service + "?" + it.values.Encode(), MostDays: entsoeDays,
		Fetch: func(ctx context.Context, days web.Range) ([]byte, error) {
			return s.ask(ctx, service, it.values, days)
		},
		Read: func(answer []byte, within web.Range) (map[string][]stretch, bool, error) {
			found, err := readStretches(answer, within, it.column)
			if it.isPrice {
				return found, spans(slices.Concat(slices.Collect(maps.Values(found))...), within), err
			}
			for name := range found {
				expected[name] = true
			}
			complete := len(found) > 0
			for name := range expected {
				complete = complete && spans(found[name], within)
			}
			return found, complete, err
		},
	}, r.Start, r.End)
	all := map[string][]stretch{}
	for _, found := range answers {
		for name, stretches := range found {
			all[name] = append(all[name], stretches...)
		}
	}
	return all, err
}

// spans reports whether some stretches leave no gap in a range.
func spans(stretches []stretch, days web.Range) bool {
	return covers(columnOf("", stretches, true), days.From, days.To)
}

func covers(c *frame.Column, from, to data.Stamp) bool {
	return time.Duration(len(c.Stamps)+1)*c.Step > time.Duration(to-from)
}

// ask needs the key only now, so a run from the cache can do without.
func (s *entsoeSource) ask(ctx context.Context, service string, values url.Values, days web.Range) ([]byte, error) {
	key, err := s.APIKey.Reveal()
	key = strings.TrimSpace(cmp.Or(key, os.Getenv("ENTSOE_API_KEY")))
	if key == "" {
		return nil, cmp.Or(err, errors.New("it needs an api_key, or the environment variable ENTSOE_API_KEY"))
	}
	const layout = "200601021504"
	values = maps.Clone(values)
	values["securityToken"] = []string{key}
	values["periodStart"] = []string{days.From.Time().Format(layout)}
	values["periodEnd"] = []string{days.To.Time().Format(layout)}
	reply, err := entsoe.Ask(ctx, web.Request{Address: service, Values: values})
	if err != nil {
		return nil, err
	}
	if reply.Status == http.StatusOK && !bytes.Contains(reply.Body, []byte("Acknowledgement_MarketDocument")) {
		return reply.Body, nil
	}
	// A reply may quote the request.
	body := []byte(strings.NewReplacer(key, "***", url.QueryEscape(key), "***").Replace(string(reply.Body)))
	document, err := readDocument(body)
	switch {
	case reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden:
		return nil, errors.New("ENTSO-E does not accept the api_key")
	case reply.Status == http.StatusTooManyRequests:
		return nil, errors.New("ENTSO-E has had too many requests from this key or address, " +
			"and refuses them for ten minutes")
	case document == nil || len(document.Reasons) == 0:
		return nil, entsoe.Refusal(reply)
	default:
		return body, err
	}
}
