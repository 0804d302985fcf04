package features

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
)

// maxYears is more than any of the services has.
const maxYears = 50

// parseSpan reads the time that the table is for.
func (o Options) parseSpan() (frame.Span, error) {
	switch {
	case o.From != "" && o.Start != "":
		return frame.Span{}, errors.New("the period has both a from and a start; give one of them")
	case o.To != "" && o.End != "":
		return frame.Span{}, errors.New("the period has both a to and an end; give one of them")
	}
	from := cmp.Or(o.From, o.Start)
	to := cmp.Or(o.To, o.End)

	calendar := data.Calendar{Zone: cmp.Or(o.Timezone.Location, time.UTC), Now: o.Now}
	first, err := calendar.ParseMoment(from)
	if err != nil {
		return frame.Span{}, fmt.Errorf("the start %q: %w", from, err)
	}
	last, err := calendar.ParseMoment(to)
	if err != nil {
		return frame.Span{}, fmt.Errorf("the end %q: %w", to, err)
	}

	span := frame.Span{Start: first.First, End: endOf(last), Zone: calendar.Zone}
	if o.To != "" && last.First == last.Last {
		// No step is shorter than a second, so this takes in the row at that moment and no later one.
		span.End = last.Last.Add(time.Second)
	}
	switch {
	case span.End <= span.Start:
		return frame.Span{}, fmt.Errorf("the end (%s) is not after the start (%s)", to, from)
	case span.End.Time().After(span.Start.Time().AddDate(maxYears, 0, 0)):
		return frame.Span{}, fmt.Errorf("from %s to %s is over the limit of %d years", from, to, maxYears)
	}
	return span, nil
}

// endOf returns where a span stops that has a typed date or moment as its end: after a date, but at a moment.
func endOf(typed data.Period) data.Stamp {
	if typed.First == typed.Last {
		return typed.Last
	}
	return typed.Last + 1
}
