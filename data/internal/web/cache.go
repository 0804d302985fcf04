package web

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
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

// Query is a question that can be asked for any range. T is what an answer is read into.
type Query[T any] struct {
	// Name and Settings tell it from others, and have no secrets.
	Name, Settings string
	MostDays       int
	Fetch          func(context.Context, Range) ([]byte, error)
	// Read returns what an answer has in a range. An answer is kept only if it is complete:
	// a service may lack the end of one column, and add it later.
	Read func(answer []byte, within Range) (content T, complete bool, err error)
}

// Answers returns a query's answers for all days from a start up to an end, in order.
// It fetches only the days that the cache lacks.
func Answers[T any](ctx context.Context, c Cache, q Query[T], start, end data.Stamp) (answers []T, err error) {
	folder := q.folderIn(c)
	kept := c.ranges(folder)
	settled := data.StampOf(c.Now.Add(-unsettled)).Floor(data.Day)
	end = (end - 1).Floor(data.Day).Add(data.Day)
	for at := start.Floor(data.Day); at < end; {
		for len(kept) > 0 && kept[0].To <= at {
			kept = kept[1:]
		}
		if len(kept) > 0 && kept[0].From <= at {
			r := Range{From: at, To: min(end, kept[0].To)}
			if content, usable := q.readKept(kept[0].path(folder), r); usable {
				answers = append(answers, content)
				at = r.To
			}
			kept = kept[1:]
			continue
		}
		r := Range{From: at, To: min(end, at.Add(time.Duration(q.MostDays)*data.Day))}
		if len(kept) > 0 {
			r.To = min(r.To, kept[0].From)
		}
		if r.From < settled {
			r.To = min(r.To, settled)
		}
		content, err := q.fetch(ctx, r, folder, c.Folder != "" && r.To <= settled)
		if errors.Is(err, context.Canceled) {
			return nil, err
		}
		if err != nil {
			first := r.From.Time()
			last := (r.To - 1).Time()
			return nil, fmt.Errorf("%s to %s: %w", first.Format(time.DateOnly), last.Format(time.DateOnly), err)
		}
		answers = append(answers, content)
		at = r.To
	}
	return answers, nil
}

func (q Query[T]) folderIn(c Cache) string {
	return filepath.Join(c.Folder, fmt.Sprintf("%s-%.8x", q.Name, sha256.Sum256([]byte(q.Settings))))
}

// readKept removes an answer that turns out to be damaged or incomplete, so that it is fetched again.
func (q Query[T]) readKept(path string, r Range) (content T, usable bool) {
	answer, err := os.ReadFile(path)
	if err != nil {
		return content, false
	}
	content, complete, err := q.Read(answer, r)
	if err != nil || !complete {
		_ = disk.Remove(path) // if it stays, it is passed over again
		return content, false
	}
	return content, true
}

func (q Query[T]) fetch(ctx context.Context, r Range, folder string, keep bool) (content T, err error) {
	answer, err := q.Fetch(ctx, r)
	if err != nil {
		return content, err
	}
	content, complete, err := q.Read(answer, r)
	if err != nil || !complete || !keep {
		return content, err
	}
	if err := disk.MakeFolder(folder); err != nil {
		return content, err
	}
	return content, disk.ReplaceWith(r.path(folder), answer)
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
		if errFrom == nil && errTo == nil && from.Before(to) && c.Folder != "" {
			kept = append(kept, Range{From: data.StampOf(from), To: data.StampOf(to)})
		}
	}
	return kept
}
