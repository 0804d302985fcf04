package features

import (
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

func TestToIncludesAMomentAndEndDoesNot(t *testing.T) {
	const day = "2024-07-01"
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{From: day, To: day}, "2024-07-02 00:00"},
		{Options{Start: day, End: day}, "2024-07-02 00:00"},
		{Options{From: day, To: day + " 06:00"}, "2024-07-01 06:00:01"},
		{Options{From: day, End: day + " 06:00"}, "2024-07-01 06:00"},
		{Options{From: day, Start: day, To: day}, "the period has both a from and a start; give one of them"},
		{Options{From: day, To: day, End: day}, "the period has both a to and an end; give one of them"},
	} {
		span, err := c.options.parseSpan()
		got := span.End.String()
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("to %q, end %q: got %s, want %s", c.options.To, c.options.End, got, c.want)
		}
	}
}

func FuzzSpanAndStep(f *testing.F) {
	f.Add("today_d-3", "2024-10-27 02:30", "2w")
	zone, _ := data.ParseZone("Europe/Amsterdam")
	now := time.Date(2024, time.July, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, start, end, text string) {
		var step data.Length
		span, err := Options{Start: start, End: end, Timezone: zone, Now: now}.parseSpan()
		if err != nil || step.UnmarshalText([]byte(text)) != nil || step.Duration() < time.Hour {
			return
		}
		edges, err := span.Edges(step)
		if err != nil || !slices.IsSorted(edges) || edges[0] > span.Start || edges[len(edges)-1] < span.End {
			t.Errorf("the steps do not cover the span: %v", err)
		}
	})
}
