package features

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/source"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
)

// mostNotes are kept of what the sources say, which may be something about each of their files.
const mostNotes = 24

// remarks are what the sources tell beside their series. They may do so at the same time, and while they load.
type remarks struct {
	mu           sync.Mutex
	notes        []string
	hasMoreNotes bool
	// read has the files and folders by their source's label.
	read     map[string][]string
	heldBack []string
}

func (r *remarks) note(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case slices.Contains(r.notes, text):
	case len(r.notes) < mostNotes:
		r.notes = append(r.notes, text)
	default:
		r.hasMoreNotes = true
	}
}

func (r *remarks) addInput(label, path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.read == nil {
		r.read = map[string][]string{}
	}
	r.read[label] = append(r.read[label], path)
}

func (r *remarks) inputs() map[string][]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.read)
}

func (r *remarks) holdBack(names ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.heldBack = append(r.heldBack, names...)
}

// allNotes is for when no source is loading any more. They are sorted, since their order is otherwise chance.
func (b *build) allNotes() []string {
	notes := slices.Concat(b.said.notes, b.table.unmatched())
	slices.Sort(notes)
	if b.said.hasMoreNotes {
		notes = append(notes, "the sources have more notes than these")
	}
	return notes
}

// fetch asks each source for its series.
func (b *build) fetch(ctx context.Context, span frame.Span) (inputs []*input, err error) {
	folders := b.Dataset.Folders
	isAmongInputs := store.Folders{Mapped: folders.Mapped}.CheckExport(folders.Weather) != nil
	shared := source.Request{
		Span:        span,
		Timezone:    b.Timezone,
		Now:         b.Now,
		CacheFolder: b.CacheFolder,
		Weather:     folders.Weather,
		KeepWeather: b.CacheFolder != "" && !isAmongInputs,
		Dataset:     sync.OnceValues(b.openDataset),
		HoldBack:    b.said.holdBack,
	}
	// A contradiction is better found before a long download.
	for i, label := range labels(transformersList, b.Transformers) {
		if zoned, is := b.Transformers[i].Value.(*timezone); is {
			if _, err := shared.ZoneFor(zoned.Target, nil); err != nil {
				return nil, fmt.Errorf("%s: %w", label, err)
			}
		}
	}

	for i, label := range labels(sourcesList, b.Sources) {
		b.advance(0, "fetching "+label)
		request := shared
		request.Note = func(text string) { b.said.note(label + ": " + text) }
		request.Input = func(path string) { b.said.addInput(label, path) }
		series, err := b.Sources[i].Value.Fetch(ctx, &request)
		if err != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", label, err)
		}
		inputs = append(inputs, &input{Series: series, label: label})
	}
	return inputs, nil
}

// openDataset also notes whether its outputs are out of date.
func (b *build) openDataset() (*query.Dataset, error) {
	options, err := b.Dataset.Resolve()
	if err != nil {
		return nil, err
	}
	d, status, err := transform.OpenAndSkim(options)
	if err != nil {
		return nil, err
	}
	d.Clock = b.Clock
	for _, caveat := range status.Caveats(data.Calculated) {
		b.said.note(caveat)
	}
	b.origins = map[string]string{}
	for table, origin := range status.Origins {
		path, _ := d.Folders.TablePath(table)
		b.origins[path] = origin
	}
	return d, nil
}

// recordInputs gives the record a fingerprint of what each source has read.
func (b *build) recordInputs() {
	if b.Out == "" {
		return
	}
	for label, paths := range b.said.inputs() {
		// Hashing one of the pipeline's tables would take as long as the build, and its origin says as much.
		if origin := b.origins[paths[0]]; origin != "" && len(paths) == 1 {
			b.Record.Inputs[label] = fingerprint.Short(origin)
			continue
		}
		var files []string
		for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
			files = append(files, filesAt(path)...)
		}
		b.Record.AddInput(label, files...)
	}
}

// filesAt returns a file itself, or those directly in a folder.
func filesAt(path string) (files []string) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files
}
