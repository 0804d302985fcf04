package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/source"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/bill"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// ErrNoRates is the error of a bill in a workspace whose pipeline file has none.
var ErrNoRates = errors.New("a bill needs your rates")

const otherPrices = "prices may be in a file, as in prices: " +
	"{class: CsvSource, params: {file_path: prices.csv, timezone: Europe/Amsterdam}}"

// billing returns the pipeline file's section. The demo, which has no such file, gets the example.
func (j *job) billing() (*transform.Billing, error) {
	b := j.audit.Options.Billing
	switch {
	case b == nil && j.audit.Synthetic:
		j.note("the demo's rates and prices are examples; for your own, add a section bill to pipeline.yaml, " +
			"as in the file that 'etd init' writes")
		return demoBilling(synth.PricesPath(j.audit.Folders))
	case b == nil:
		return nil, fmt.Errorf("%w. Enter them on the explorer's Bill screen, "+
			"or add a section like this example to pipeline.yaml, in euros without VAT:\n%s",
			ErrNoRates, strings.TrimSpace(transform.ExampleBilling))
	case b.Example:
		j.note("these rates are examples; put your own in pipeline.yaml, and take out 'example: true'")
	}
	return b, b.Validate()
}

func demoBilling(prices string) (*transform.Billing, error) {
	rates, _, _ := strings.Cut(transform.ExampleBilling, "prices:")
	text := rates + "prices: {class: CsvSource, params: {file_path: " + filepath.Base(prices) + "}}"
	var file struct {
		Bill *transform.Billing `yaml:"bill"`
	}
	if _, err := component.Load([]byte(text), filepath.Dir(prices), &file); err != nil {
		return nil, err
	}
	if _, err := os.Stat(prices); err != nil {
		file.Bill.Dynamic = nil // the demo of an earlier version has no prices
	}
	return file.Bill, nil
}

// pricesIfAny is nil without a dynamic contract. Prices that cannot be had are an error only if there is no other.
func (j *job) pricesIfAny(b *transform.Billing) (prices map[time.Duration][]float64, found bool, err error) {
	if b.Dynamic == nil {
		return nil, false, nil
	}
	prices, err = j.marketPrices(b)
	switch {
	case err == nil:
		return prices, true, nil
	case b.Fixed == nil || j.ctx.Err() != nil:
		return nil, false, fmt.Errorf("the prices of the bill: %w\n%s", err, otherPrices)
	}
	j.note("no dynamic bill, for lack of prices: %s", strings.ReplaceAll(err.Error(), "\n", "; "))
	j.note("%s", otherPrices)
	return nil, false, nil
}

// marketPrices has, for each step that a home has, the mean price in euros per kWh over the job's days.
// A step that the prices cover only in part has none.
func (j *job) marketPrices(b *transform.Billing) (map[time.Duration][]float64, error) {
	if b.Prices.IsZero() {
		return nil, transform.ErrNoPrices
	}
	days := group.SpanOf(j.days.hours())
	from := j.audit.Clock.UTC(days.From)
	to := j.audit.Clock.UTC(days.To)
	column, err := remember(j, [2]data.Stamp{from, to}, func() (*frame.Column, error) {
		return j.fetchPrices(b, frame.Span{Start: from, End: to, Zone: j.zone})
	})
	if err != nil {
		return nil, err
	}

	j.doubtPrices(column.During(from, to), b)

	byStep := map[time.Duration][]float64{}
	for _, step := range j.Steps {
		bins := frame.Binning{Coverage: 1}
		for edge := from; edge <= to; edge = edge.Add(step) {
			bins.Edges = append(bins.Edges, edge)
		}
		byStep[step] = scaled(bins.Bin(column, frame.Mean)[0], eurosPerKWh(b))
	}
	if step := j.Steps[len(j.Steps)-1]; hasStepsBelow(column.During(from, to), step) {
		j.note("readings per %s are billed at the mean of the shorter prices in their step", data.FormatDuration(step))
	}
	return byStep, nil
}

func eurosPerKWh(b *transform.Billing) float64 {
	const kWhPerMWh = 1000
	if b.PriceUnit == transform.PerKWh {
		return 1
	}
	return 1.0 / kWhPerMWh
}

// doubtPrices notes prices that are possible, but more likely in cents or with taxes in them.
// It takes a season of them, since a few days may be cheap or dear throughout.
func (j *job) doubtPrices(prices *frame.Column, b *transform.Billing) {
	const (
		season = 90 * data.Day
		// In euros per kWh. Even a very cheap season averages more.
		leastMean = 0.015
		// Any season has hours that cost less than the energy tax alone.
		highestLow = 0.08
	)
	n := len(prices.Stamps)
	if n == 0 || time.Duration(prices.Stamps[n-1]-prices.Stamps[0]) < season {
		return
	}
	euros := scaled(prices.Values, eurosPerKWh(b))
	if mean := data.Mean(euros); mean < leastMean {
		j.note("the prices average only %s EUR per kWh; if they are in cents, the dynamic bill is too low", data.Amount(mean))
	}
	if lowest, _ := data.Extremes(euros); lowest > highestLow {
		j.note("no price is under %s EUR per kWh; if they include taxes, the dynamic bill has those twice",
			data.Amount(lowest))
	}
}

// hasStepsBelow reports whether a price changes sooner than a step.
func hasStepsBelow(prices *frame.Column, step time.Duration) bool {
	for i := 1; i < len(prices.Stamps); i++ {
		if prices.Stamps[i] < prices.Stamps[i-1].Add(step) && prices.Values[i] != prices.Values[i-1] {
			return true
		}
	}
	return false
}

func (j *job) fetchPrices(b *transform.Billing, span frame.Span) (*frame.Column, error) {
	series, err := b.Prices.Value.Fetch(j.ctx, &source.Request{
		Span: span,
		// With a zone, a file must say which its times are in. Prices come in local time as often as in UTC.
		Timezone:    data.Zone{Location: j.zone},
		Now:         time.Now(),
		CacheFolder: j.audit.Options.SourceCache,
		Weather:     j.audit.Folders.Weather,
		Dataset:     func() (*query.Dataset, error) { return j.audit.Dataset, nil },
		Note:        func(string) {}, // They are about other columns, or about gaps that the bill names itself.
		Input:       func(string) {},
		HoldBack:    func(...string) {},
	})
	if err != nil {
		return nil, err
	}
	if len(series.Parts) != 1 {
		return nil, fmt.Errorf("the source has %d series for this period, and a bill needs one", len(series.Parts))
	}
	columns, err := series.Parts[0].Load(j.ctx)
	if err != nil {
		return nil, err
	}
	column, err := priceColumn(columns, b.PriceColumn)
	if err != nil {
		return nil, err
	}
	return column, checkPriceUnit(column.During(span.Start, span.End), b)
}

// priceColumn is the one that is named, or the only one, or the one that is called price.
func priceColumn(columns []*frame.Column, name string) (*frame.Column, error) {
	var names []string
	for _, column := range columns {
		isIt := name == "" && len(columns) == 1 || strings.EqualFold(column.Name, cmp.Or(name, "price"))
		if isIt && column.IsNumber() {
			return column, nil
		}
		names = append(names, column.Name)
	}
	return nil, fmt.Errorf("price_column must name a column of numbers among %s", data.List(names))
}

// checkPriceUnit catches prices that are a thousand times too high or too low.
func checkPriceUnit(prices *frame.Column, b *transform.Billing) error {
	var sizes []float64
	for _, price := range prices.Values {
		sizes = append(sizes, math.Abs(price))
	}
	usual := data.Mean(sizes)
	switch isPerKWh := b.PriceUnit == transform.PerKWh; {
	case isPerKWh && usual > bill.MostPerKWh:
		return fmt.Errorf("they average %s, which is too much for %s; is price_unit %s?",
			data.Amount(usual), transform.PerKWh, transform.PerMWh)
	case !isPerKWh && usual > 0 && usual < bill.MostPerKWh:
		return fmt.Errorf("they average %s, which is too little for %s; is price_unit %s?",
			data.Amount(usual), transform.PerMWh, transform.PerKWh)
	}
	return nil
}
