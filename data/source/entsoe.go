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
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/web"
)

// Entsoe is prices in EUR/MWh, and load and generation in MW, from ENTSO-E's Transparency Platform.
type Entsoe struct {
	// CountryCode is a country's two letters, DE_LU, or any area's code of 16 characters.
	CountryCode string `yaml:"country_code"`
	// APIKey is by default $ENTSOE_API_KEY.
	APIKey component.Secret       `yaml:"api_key,omitempty"`
	Type   component.List[string] `yaml:"type,flow"`
	// Prefer15Min chooses between two resolutions of the same hours.
	Prefer15Min bool   `yaml:"prefer_15min,omitempty"`
	Prefix      string `yaml:"prefix,omitempty"`
	BaseURL     string `yaml:"base_url,omitempty"`
}

const germanZone = "10Y1001A1001A82H"

var (
	entsoe = web.Service{Name: "ENTSO-E", Limits: []*rate.Limiter{web.Limit(400, time.Minute)}, Wait: func(r web.Reply) time.Duration {
		return map[int]time.Duration{http.StatusTooManyRequests: 10 * time.Minute}[r.Status] // it has banned the key or the address
	}}
	areaCode = regexp.MustCompile(`^\d\dY[0-9A-Z-]{13}$`)
)

// item is one kind of document.
type item struct {
	values url.Values
	// days in a request. A reply has at most 100 series, and prices can have two or three a day.
	days int
	// always are the columns that it gives also if the service has nothing.
	always []string
	// column names the one that a series is for, or none.
	column func(*timeSeries) string
}

func (s *Entsoe) country() (country, error) {
	switch code := strings.ToUpper(strings.TrimSpace(s.CountryCode)); {
	case code == "DE_LU":
		return country{zone: countries["DE"].zone, area: germanZone}, nil
	case areaCode.MatchString(code):
		return country{zone: countries["DE"].zone, area: code}, nil // the markets' days are Central European
	}
	return findCountry(s.CountryCode)
}

func (s *Entsoe) items(area string) (items []item, err error) {
	add := func(query string, days int, column func(*timeSeries) string, always ...string) {
		values, _ := url.ParseQuery(query)
		items = append(items, item{values, days, always, column})
	}
	only := func(name string) func(*timeSeries) string { return func(*timeSeries) string { return name } }
	for _, kind := range s.Type {
		switch strings.ToLower(kind) {
		case "price":
			zone, auction := cmp.Or(map[string]string{countries["DE"].area: germanZone}[area], area), ""
			if zone == germanZone || zone == countries["AT"].area {
				auction = "&classificationSequence_AttributeInstanceComponent.position=1"
			}
			add("documentType=A44&contract_MarketAgreement.type=A01&offset=0&in_Domain="+zone+"&out_Domain="+zone+auction, 31, (*timeSeries).priceColumn, "price")
		case "load":
			load := "documentType=A65&outBiddingZone_Domain=" + area + "&processType="
			add(load+"A16", 92, only("load_actual"), "load_actual")
			add(load+"A01", 92, only("load_forecast"), "load_forecast")
			daily := map[string]string{"A60": "load_forecast_daily_min", "A61": "load_forecast_daily_max"}
			add(load+"A31", 92, func(t *timeSeries) string { return daily[t.BusinessType] }, daily["A60"], daily["A61"])
		case "generation":
			add("documentType=A75&processType=A16&in_Domain="+area, 31, func(t *timeSeries) string { return t.generationColumn("") })
			add("documentType=A69&processType=A01&in_Domain="+area, 31, func(t *timeSeries) string { return t.generationColumn("_forecast") })
		default:
			return nil, fmt.Errorf("the type %q is not price, load or generation", kind)
		}
	}
	if items == nil {
		return nil, errors.New("type needs one or more of price, load and generation")
	}
	return items, nil
}

// Validate implements the loader's check.
func (s *Entsoe) Validate() error {
	land, errCountry := s.country()
	_, err := s.items(land.area)
	return cmp.Or(errCountry, err)
}

// Fetch implements Source.
func (s *Entsoe) Fetch(ctx context.Context, r *Request) (Series, error) {
	land, errCountry := s.country()
	items, err := s.items(land.area)
	if err := cmp.Or(errCountry, err); err != nil {
		return Series{}, err
	}
	var columns []*frame.Column
	service := address(s.BaseURL, "ETD_ENTSOE_URL", "https://web-api.tp.entsoe.eu/api")
	for _, it := range items {
		found := map[string][]stretch{}
		err := r.Cache.Each(ctx, web.Query{
			Name: "entsoe", Settings: service + "?" + it.values.Encode(), MostDays: it.days,
			Fetch: func(ctx context.Context, days web.Range) ([]byte, error) { return s.ask(ctx, service, it.values, days) },
			Use: func(answer []byte, within web.Range) (bool, error) {
				more, err := readStretches(answer, within, land.location(), it.column)
				var all []stretch
				for name, stretches := range more {
					found[name], all = append(found[name], stretches...), append(all, stretches...)
				}
				return !covers(columnOf("", all, false), within.From, within.To), err
			},
		}, r.Start, r.End)
		if err != nil {
			return Series{}, err
		}
		names := it.always
		if names == nil {
			names = slices.Sorted(maps.Keys(found))
		}
		for _, name := range names {
			c := columnOf(prefixed(s.Prefix, name), found[name], s.Prefer15Min).Within(r.Start, r.End)
			if columns = append(columns, c); !covers(c, r.Start, r.End) {
				r.Note(fmt.Sprintf("ENTSO-E has no %s for %s in %s period", name, s.CountryCode, map[bool]string{true: "this", false: "part of this"}[len(c.Values) == 0]))
			}
		}
	}
	return Of(columns...), nil
}

func covers(c *frame.Column, from, to data.Stamp) bool {
	return time.Duration(len(c.Stamps)+1)*c.Step > time.Duration(to-from)
}

// ask needs the key only now, so a run from the cache can do without.
func (s *Entsoe) ask(ctx context.Context, service string, values url.Values, days web.Range) ([]byte, error) {
	key, err := s.APIKey.Reveal()
	if key = strings.TrimSpace(cmp.Or(key, os.Getenv("ENTSOE_API_KEY"))); key == "" {
		return nil, cmp.Or(err, errors.New("it needs an api_key, or the environment variable ENTSOE_API_KEY"))
	}
	const layout = "200601021504"
	values = maps.Clone(values)
	values["securityToken"], values["periodStart"], values["periodEnd"] = []string{key}, []string{days.From.Time().Format(layout)}, []string{days.To.Time().Format(layout)}
	reply, err := entsoe.Ask(ctx, web.Request{Address: service, Values: values})
	if err != nil {
		return nil, err
	}
	if reply.Status == http.StatusOK && !bytes.Contains(reply.Body, []byte("Acknowledgement_MarketDocument")) {
		return reply.Body, nil
	}
	// A reply may quote the request.
	body := []byte(strings.NewReplacer(key, "***", url.QueryEscape(key), "***").Replace(string(reply.Body)))
	switch document, err := readDocument(body); {
	case reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden:
		return nil, errors.New("ENTSO-E does not accept the api_key")
	case reply.Status == http.StatusTooManyRequests:
		return nil, errors.New("ENTSO-E has had too many requests from this key or address, and refuses them for ten minutes")
	case document == nil || len(document.Reasons) == 0:
		return nil, entsoe.Refusal(reply)
	default:
		return body, err
	}
}
