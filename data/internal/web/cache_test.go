package web

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Whatever lies in the cache's folder, each day is answered once and in order.
func FuzzCacheFolder(f *testing.F) {
	f.Add("20240702-20240704", "sound")
	f.Add("20240709-20240702", "sound")
	f.Add("20240601-20240801", "damaged")
	start := data.StampOf(time.Date(2024, time.July, 1, 0, 0, 0, 0, time.UTC))
	end := start.Add(10 * data.Day)
	query := Query[Range]{
		Name: "test", MostDays: 3,
		Fetch: func(context.Context, Range) ([]byte, error) { return []byte("sound"), nil },
		Read:  func(answer []byte, within Range) (Range, bool, error) { return within, string(answer) == "sound", nil },
	}
	f.Fuzz(func(t *testing.T, name, content string) {
		cache := Cache{Folder: t.TempDir(), Now: end.Add(30 * data.Day).Time()}
		folder := query.folderIn(cache)
		path := filepath.Join(folder, filepath.Base(name))
		if os.Mkdir(folder, 0o777) != nil || !filepath.IsLocal(name) ||
			os.WriteFile(path, []byte(content), 0o666) != nil {
			return
		}
		answers, err := Answers(t.Context(), cache, query, start, end)
		next := start
		for _, days := range answers {
			if days.From != next || days.To <= days.From {
				t.Fatalf("the answers are for %v", answers)
			}
			next = days.To
		}
		if err != nil || next != end {
			t.Errorf("the answers are for %v: %v", answers, err)
		}
	})
}
