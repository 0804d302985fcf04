package web

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// unsettled is how long a service may still add to a day, or correct it.
const unsettled = 2 * data.Day

const dayLayout = "20060102"

// Cache keeps a service's answers as they came, in a file for each range of days in UTC.
type Cache struct {
	// Folder is empty for no cache.
	Folder string
	Now    time.Time
}

// Range is the days from one up to another.
type Range struct{ From, To data.Stamp }

// Query is a question that can be asked for any range.
type Query struct {
	// Name and Settings tell it from others, and have no secrets.
	Name, Settings string
	MostDays       int
	Fetch          func(context.Context, Range) ([]byte, error)
	// Use takes what an answer has in a range. An answer that it fails on, or that has gaps, is not kept.
	Use func(answer []byte, within Range) (gaps bool, err error)
}

// Each has a query use answers for all days from a start up to an end, in order. It fetches only those that it lacks.
func (c Cache) Each(ctx context.Context, q Query, start, end data.Stamp) error {
	folder := filepath.Join(c.Folder, fmt.Sprintf("%s-%.8x", q.Name, sha256.Sum256([]byte(q.Settings))))
	kept, settled := c.ranges(folder), data.StampOf(c.Now.Add(-unsettled)).Floor(data.Day)
	for at, end := start.Floor(data.Day), (end - 1).Floor(data.Day).Add(data.Day); at < end; {
		for len(kept) > 0 && kept[0].To <= at {
			kept = kept[1:]
		}
		r := Range{at, min(end, at.Add(time.Duration(q.MostDays)*data.Day))}
		if len(kept) > 0 && kept[0].From <= at {
			answer, err := os.ReadFile(kept[0].path(folder))
			if r.To = min(end, kept[0].To); err == nil {
				_, err = q.Use(answer, r)
			}
			if err == nil {
				at = r.To
			} else {
				_ = os.Remove(kept[0].path(folder)) // it is damaged, and is fetched again
			}
			kept = kept[1:]
			continue
		} else if len(kept) > 0 {
			r.To = min(r.To, kept[0].From)
		}
		if r.From < settled {
			r.To = min(r.To, settled)
		}
		if err := c.fetch(ctx, q, r, folder, r.To <= settled); err != nil {
			return err
		}
		at = r.To
	}
	return nil
}

func (c Cache) fetch(ctx context.Context, q Query, r Range, folder string, keep bool) error {
	answer, err := q.Fetch(ctx, r)
	gaps := false
	if err == nil {
		gaps, err = q.Use(answer, r)
	}
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case err != nil:
		return fmt.Errorf("%s to %s: %w", r.From.Time().Format(time.DateOnly), (r.To - 1).Time().Format(time.DateOnly), err)
	case gaps || !keep || c.Folder == "":
		return nil
	}
	return cmp.Or(os.MkdirAll(folder, 0o777), store.ReplaceWith(r.path(folder), answer))
}

func (r Range) path(folder string) string {
	return filepath.Join(folder, r.From.Time().Format(dayLayout)+"-"+r.To.Time().Format(dayLayout))
}

func (c Cache) ranges(folder string) (kept []Range) {
	entries, _ := os.ReadDir(folder) // without it there is nothing kept
	for _, entry := range entries {
		first, second, _ := strings.Cut(entry.Name(), "-")
		from, errFrom := time.Parse(dayLayout, first)
		to, errTo := time.Parse(dayLayout, second)
		if errFrom == nil && errTo == nil && c.Folder != "" {
			kept = append(kept, Range{data.StampOf(from), data.StampOf(to)})
		}
	}
	return kept
}
