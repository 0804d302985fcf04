package source

import (
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/internal/web"
)

var (
	july      = data.StampOf(time.Date(2024, 7, 1, 0, 0, 0, 0, time.UTC))
	firstDays = web.Range{From: july, To: july.Add(2 * data.Day)}
)

func wantSound(t *testing.T, c *frame.Column) {
	if len(c.Stamps) != len(c.Values) || !slices.IsSorted(c.Stamps) ||
		len(slices.Compact(slices.Clone(c.Stamps))) != len(c.Stamps) {
		t.Errorf("the stamps are %v, for %d values", c.Stamps, len(c.Values))
	}
}

func FuzzEntsoe(f *testing.F) {
	f.Add([]byte("<GL_MarketDocument><TimeSeries><curveType>A03</curveType><Period><timeInterval>" +
		"<start>2024-07-01T00:00Z</start><end>2024-07-02T00:00Z</end></timeInterval>" +
		"<resolution>PT15M</resolution><Point><position>1</position><quantity>5</quantity></Point><Point>" +
		"<position>9</position><quantity>6</quantity></Point></Period></TimeSeries></GL_MarketDocument>"))
	f.Fuzz(func(t *testing.T, answer []byte) {
		found, _ := readStretches(answer, firstDays, (*timeSeries).priceColumn)
		wantSound(t, columnOf("price", found["price"], true))
	})
}

func FuzzOpenMeteo(f *testing.F) {
	f.Add([]byte(`{"utc_offset_seconds": 3600, "hourly_units": {"rain": "km/h"}, ` +
		`"hourly": {"time": ["2024-07-01T05:00", "2024-07-01T06:00"], "rain": [1, null]}}`))
	f.Fuzz(func(t *testing.T, answer []byte) {
		parts, _, _ := readMeteo(answer, firstDays, []string{"rain"})
		for _, part := range parts {
			wantSound(t, part)
		}
	})
}
