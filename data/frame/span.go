package frame

import (
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Span is the time that a table is for, in UTC.
type Span struct {
	// Start is included, and End is not.
	Start, End data.Stamp
	// Zone is where days begin.
	Zone *time.Location
}

// MaxRows is the most steps that a span is cut into: 19 years of minutes.
const MaxRows = 10_000_000

// Edges returns the starts of the steps that cover the span, and then the end of the last. They count from
// the midnight before its start; weeks start on Monday and months on the first.
func (s Span) Edges(step data.Length) ([]data.Stamp, error) {
	if step.Unit == data.AllTime {
		return []data.Stamp{s.Start, s.End}, nil
	}
	duration := step.Duration()
	if time.Duration(s.End-s.Start)/duration > MaxRows {
		return nil, fmt.Errorf("steps of %v would make over %s rows", step, data.Thousands(MaxRows))
	}

	midnight := firstMidnight(s.Start.Wall(s.Zone), step.Unit)
	edge := midnight.FromWall(s.Zone)
	if step.IsFixed() {
		edge += (s.Start - edge).Floor(duration)
	}
	edges := []data.Stamp{edge}
	for edge < s.End {
		if step.IsFixed() {
			edge = edge.Add(duration)
		} else {
			// Moving in UTC is moving on the wall clock, where no midnight is skipped.
			edge = step.Move(midnight, len(edges), time.UTC).FromWall(s.Zone)
		}
		edges = append(edges, edge)
	}
	return edges, nil
}

// firstMidnight returns when the month, the week or else the day began that a time on the wall clock is in.
func firstMidnight(wall data.Stamp, unit data.TimeUnit) data.Stamp {
	day := wall.Floor(data.Day).Time()
	switch unit {
	case data.Months:
		return data.StampOf(day.AddDate(0, 0, 1-day.Day()))
	case data.Weeks:
		return data.StampOf(day.Truncate(7 * data.Day)) // Go's zero time is a Monday.
	default:
		return data.StampOf(day)
	}
}
