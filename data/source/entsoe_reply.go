package source

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/internal/web"
)

type document struct {
	XMLName xml.Name
	Reasons []string     `xml:"Reason>text"`
	Series  []timeSeries `xml:"TimeSeries"`
}

type timeSeries struct {
	BusinessType string   `xml:"businessType"`
	Contract     string   `xml:"contract_MarketAgreement.type"`
	Auction      int      `xml:"classificationSequence_AttributeInstanceComponent.position"`
	Currency     string   `xml:"currency_Unit.name"`
	Consumer     string   `xml:"outBiddingZone_Domain.mRID"`
	Fuel         string   `xml:"MktPSRType>psrType"`
	Curve        string   `xml:"curveType"`
	Periods      []period `xml:"Period"`
}

type period struct {
	Start      string `xml:"timeInterval>start"`
	End        string `xml:"timeInterval>end"`
	Resolution string `xml:"resolution"`
	Points     []struct {
		Position string `xml:"position"`
		Price    string `xml:"price.amount"`
		Quantity string `xml:"quantity"`
	} `xml:"Point"`
}

var inThousands = regexp.MustCompile(`^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)

// readNumber also takes 1,001 for 1001, as the service sometimes writes it.
func readNumber(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	if strings.Contains(text, ",") && inThousands.MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && data.IsFinite(number)
}

// priceColumn takes the main day-ahead auction alone. Each currency has a column, so that no series mixes two.
func (t *timeSeries) priceColumn() string {
	if cmp.Or(t.Contract, dayAhead) != dayAhead || t.Auction > 1 {
		return ""
	}
	if currency := plainName(t.Currency); currency != "" && currency != "eur" {
		return "price_" + currency
	}
	return "price"
}

func plainName(text string) string { return notInName.ReplaceAllString(strings.ToLower(text), "") }

var fuels = map[string]string{
	"B01": "biomass", "B02": "lignite", "B03": "coal_gas", "B04": "gas", "B05": "hard_coal", "B06": "oil",
	"B07": "oil_shale", "B08": "peat", "B09": "geothermal", "B10": "pumped_storage", "B11": "run_of_river",
	"B12": "reservoir", "B13": "marine", "B14": "nuclear", "B15": "other_renewable", "B16": "solar", "B17": "waste",
	"B18": "wind_offshore", "B19": "wind_onshore", "B20": "other", "B25": "storage",
}

// generationColumn leaves out what a plant consumes.
func (t *timeSeries) generationColumn(suffix string) string {
	if t.Consumer != "" {
		return ""
	}
	return "generation_" + cmp.Or(fuels[t.Fuel], plainName(t.Fuel)) + suffix
}

// readDocument returns an acknowledgement with its reason as the error, unless that says only that there is no data.
func readDocument(answer []byte) (*document, error) {
	d := &document{}
	if err := xml.Unmarshal(answer, d); err != nil || !strings.HasSuffix(d.XMLName.Local, "_MarketDocument") {
		return nil, errors.New("ENTSO-E answered with something other than its documents, " +
			"as it does when it is down; try again later")
	}
	reason := strings.Join(d.Reasons, "; ")
	if strings.HasPrefix(d.XMLName.Local, "Acknowledgement") && !strings.Contains(reason, "No matching data found") {
		return d, fmt.Errorf("ENTSO-E refused the request: %.300s", reason)
	}
	return d, nil
}

// stretch is a value that holds from one moment up to another, in a series of some resolution.
type stretch struct {
	from, to   data.Stamp
	resolution time.Duration
	value      float64
}

var resolutions = map[string]data.Length{
	"PT15M": {Count: 15, Unit: data.Minutes},
	"PT30M": {Count: 30, Unit: data.Minutes},
	"PT60M": hourly,
	"PT1H":  hourly,
	"P1D":   daily,
	"P7D":   {Count: 7, Unit: data.Days},
}

var marketZone = sync.OnceValue(country{zone: "Europe/Brussels"}.location)

// readStretches returns those in a range by column. Prices come as whole local days, so a reply may have more.
func readStretches(answer []byte, within web.Range, column func(*timeSeries) string) (map[string][]stretch, error) {
	d, err := readDocument(answer)
	if err != nil {
		return nil, err
	}
	// The zone matters only to the length of a day, and all of the market changes its clocks on the same night.
	zone := marketZone()
	found := map[string][]stretch{}
	for i := range d.Series {
		t := &d.Series[i]
		name := column(t)
		if name == "" {
			continue
		}
		for _, p := range t.Periods {
			stretches, err := p.stretches(t.Curve == variableBlocks, zone)
			if err != nil {
				return nil, fmt.Errorf("ENTSO-E's answer cannot be read: %w", err)
			}
			for _, s := range stretches {
				s.from = max(s.from, within.From)
				s.to = min(s.to, within.To)
				if s.from < s.to {
					found[name] = append(found[name], s)
				}
			}
		}
	}
	return found, nil
}

// stretches has a point last one step or, if the curve omits repeats, up to the next point or the period's end.
func (p *period) stretches(omitsRepeats bool, zone *time.Location) (all []stretch, err error) {
	const (
		layout     = "2006-01-02T15:04Z07:00"
		mostPoints = 40_000 // over a year of quarters
	)
	start, errStart := time.Parse(layout, p.Start)
	end, errEnd := time.Parse(layout, p.End)
	step, known := resolutions[p.Resolution]
	if errStart != nil || errEnd != nil || !known {
		return nil, fmt.Errorf("it has a period from %.20q to %.20q in steps of %.20q", p.Start, p.End, p.Resolution)
	}
	for _, point := range p.Points {
		amount := cmp.Or(point.Price, point.Quantity)
		value, hasValue := readNumber(amount)
		position, hasPosition := readNumber(point.Position)
		if !hasValue || !hasPosition || position < 1 || position > mostPoints || position != math.Trunc(position) {
			return nil, fmt.Errorf("the period from %s has the value %.20q at the position %.20q",
				p.Start, amount, point.Position)
		}
		all = append(all, stretch{
			from:       step.Move(data.StampOf(start), int(position)-1, zone),
			to:         step.Move(data.StampOf(start), int(position), zone),
			resolution: step.Duration(),
			value:      value,
		})
	}
	slices.SortFunc(all, func(a, b stretch) int { return cmp.Compare(a.from, b.from) })
	for i := range all {
		next := data.StampOf(end)
		if i+1 < len(all) {
			next = min(next, all[i+1].from)
		}
		all[i].to = min(all[i].to, next)
		if omitsRepeats {
			all[i].to = next
		}
	}
	return slices.DeleteFunc(all, func(s stretch) bool { return s.from == data.NoStamp }), nil
}

// beats reports whether a stretch takes the place of another, which may be nil. Of two that are alike, the first stays.
func (s *stretch) beats(other *stretch, preferFine bool) bool {
	switch {
	case other == nil:
		return true
	case preferFine:
		return s.resolution < other.resolution
	default:
		return s.resolution > other.resolution
	}
}

// columnOf has the finest resolution that is in use, up to an hour, and repeats the coarser values in it.
func columnOf(name string, stretches []stretch, preferFine bool) *frame.Column {
	const finest = 15 * time.Minute
	c := frame.Numbers(name, nil, nil, time.Hour)
	if len(stretches) == 0 {
		return c
	}
	first := stretches[0].from
	last := stretches[0].to
	for _, s := range stretches {
		first = min(first, s.from)
		last = max(last, s.to)
	}
	grid := data.Grid{Start: first.Floor(time.Hour), Step: finest}
	chosen := make([]*stretch, grid.Row(last-1)+1)
	for i := range stretches {
		s := &stretches[i]
		for row := grid.Row(s.from); row <= grid.Row(s.to-1); row++ {
			if s.beats(chosen[row], preferFine) {
				chosen[row] = s
			}
		}
	}
	for _, s := range chosen {
		if s != nil {
			c.Step = min(c.Step, s.resolution)
		}
	}
	for row := 0; row < len(chosen); row += int(c.Step / finest) {
		if chosen[row] != nil {
			c.Stamps = append(c.Stamps, grid.At(row))
			c.Values = append(c.Values, chosen[row].value)
		}
	}
	return c
}
