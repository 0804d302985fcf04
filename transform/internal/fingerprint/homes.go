package fingerprint

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
)

// Home is an included home's input: the project that it is in, and the content of its table.
type Home struct {
	Project int64 `json:"project"`
	// Content is the fingerprint of its files. It is empty if they cannot
	// be read, and in manifests from before there were fingerprints.
	Content string `json:"sha256,omitempty"`
	// Corrections are the lines of the decisions file that change its outputs.
	Corrections []string `json:"corrections,omitempty"`

	// Bytes and Modified are a shortcut: while they hold, Content is taken on trust.
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
}

// Look returns only the shortcut of some files: their size and time. It is empty if one is not there.
func Look(files []string) (h Home) {
	for _, path := range files {
		info, err := os.Stat(path)
		if err != nil {
			return Home{}
		}
		h.Bytes += info.Size()
		if info.ModTime().After(h.Modified) {
			h.Modified = info.ModTime().UTC()
		}
	}
	return h
}

// Again returns the home with its files as they are now. It reads them only if the shortcut does not hold.
func (h Home) Again(files []string) Home {
	now := Look(files)
	now.Project = h.Project
	if h.Content != "" && h.LooksLike(now) {
		return h
	}
	// Whoever reads the table reports why it cannot be read.
	now.Content, _ = OfFiles(files...)
	return now
}

// LooksLike reports whether two homes' tables have the same size and time.
func (h Home) LooksLike(other Home) bool {
	return h.Bytes == other.Bytes && h.Modified.Equal(other.Modified)
}

// SameContent reports whether two homes have the same table. Without a fingerprint, size and time are all there is.
func (h Home) SameContent(other Home) bool {
	if h.Content == "" || other.Content == "" {
		return h.LooksLike(other)
	}
	return h.Content == other.Content
}

// Homes are the inputs of a run, by the home's id.
type Homes map[int64]Home

// OfHomes describes the included homes as they are now. Known has shortcuts, and may be nil.
func OfHomes(ctx context.Context, folders store.Folders, listed []data.Household, known Homes) (Homes, error) {
	filesOf := folders.For(listed...).FileFinder()
	included := slices.DeleteFunc(slices.Clone(listed), func(h data.Household) bool {
		return h.Status != data.Included
	})
	found := make([]Home, len(included))
	err := parallel.Each(ctx, len(included), func(i int) error {
		id := included[i].ID
		found[i] = known[id].Again(filesOf(id))
		found[i].Project = included[i].Project
		found[i].Corrections = nil
		for _, c := range included[i].Corrections {
			if c.ChangesOutputs() {
				found[i].Corrections = append(found[i].Corrections, c.String())
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	homes := make(Homes, len(included))
	for i, h := range included {
		homes[h.ID] = found[i]
	}
	return homes, nil
}

// ByProject gives each project's fingerprint: that of a line "id content"
// for each of its homes, in order of id, with the home's corrections after it.
func (homes Homes) ByProject() map[int64]string {
	lines := map[int64][]string{}
	for _, id := range slices.Sorted(maps.Keys(homes)) {
		h := homes[id]
		lines[h.Project] = append(lines[h.Project], fmt.Sprint(id, " ", h.Content))
		lines[h.Project] = append(lines[h.Project], h.Corrections...)
	}
	projects := make(map[int64]string, len(lines))
	for project, own := range lines {
		projects[project] = Of(own...)
	}
	return projects
}

// Whole gives the dataset's fingerprint: that of a line "id fingerprint" for each project, in order of id.
func (homes Homes) Whole() string {
	projects := homes.ByProject()
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(projects)) {
		lines = append(lines, fmt.Sprint(id, " ", projects[id]))
	}
	return Of(lines...)
}

// Changes is how one set of inputs differs from an earlier one. The lists have homes' ids, in order.
type Changes struct {
	Added, Gone, Moved, Changed, Corrected []int64
	// Projects are those that any of these homes is in or was in.
	Projects map[int64]bool
}

// Since compares the homes with earlier ones.
func (homes Homes) Since(earlier Homes) Changes {
	c := Changes{Projects: map[int64]bool{}}
	for id := range earlier {
		if _, stays := homes[id]; !stays {
			c.Gone = append(c.Gone, id)
			c.Projects[earlier[id].Project] = true
		}
	}
	for id, now := range homes {
		before, known := earlier[id]
		switch {
		case !known:
			c.Added = append(c.Added, id)
		case before.Project != now.Project:
			c.Moved = append(c.Moved, id)
			c.Projects[before.Project] = true
		case !before.SameContent(now):
			c.Changed = append(c.Changed, id)
		case !slices.Equal(before.Corrections, now.Corrections):
			c.Corrected = append(c.Corrected, id)
		default:
			continue
		}
		c.Projects[now.Project] = true
	}
	for _, ids := range [][]int64{c.Added, c.Gone, c.Moved, c.Changed, c.Corrected} {
		slices.Sort(ids)
	}
	return c
}
