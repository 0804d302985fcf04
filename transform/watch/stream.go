package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/importer"
)

// DefaultEvery is the usual time between two imports of telegrams. Each rewrites the homes' tables and the outputs.
const DefaultEvery = time.Minute

const (
	// promptImports may follow each other faster, after a start or a silence.
	promptImports = 10
	// An import waits for a pause between telegrams, but only so long.
	telegramPause  = 500 * time.Millisecond
	longestPending = 2 * time.Second
	// leastTelegrams show a new home's step, also if the first is a retained one of long ago.
	leastTelegrams = 3
	// homesAtOnce bounds the memory of an import.
	homesAtOnce = 200

	setAsideFolder = "set-aside"
	reasonSuffix   = ".why"
)

// stream is the way of telegrams from the broker to the importer.
type stream struct {
	spool    *spool
	receiver *receiver
	pace     *rate.Limiter
	// toldDamaged is when the log last counted the damaged telegrams.
	toldDamaged time.Time
}

func (w *watcher) openStream() (*stream, error) {
	spool, err := openSpool(filepath.Join(w.folder, "spool"))
	if err != nil {
		return nil, err
	}
	receiver, err := w.newReceiver(spool)
	if err != nil {
		return nil, err
	}
	pace := rate.NewLimiter(rate.Every(cmp.Or(w.Every, DefaultEvery)), promptImports)
	return &stream{spool: spool, receiver: receiver, pace: pace}, nil
}

func (s *stream) isDue(atOnce bool) bool {
	first, last := s.spool.waitingSince()
	if first.IsZero() || atOnce {
		return !first.IsZero()
	}
	return (time.Since(last) >= telegramPause || time.Since(first) >= longestPending) && s.pace.Tokens() >= 1
}

// importTelegrams imports those that wait, if that is due, and reports whether it was.
func (w *watcher) importTelegrams(ctx context.Context, atOnce bool) bool {
	s := w.stream
	if s == nil {
		return false
	}
	w.logDamaged(atOnce)
	if !s.isDue(atOnce) {
		return false
	}
	topics := s.spool.takeWaiting()
	var err error
	for some := range slices.Chunk(topics, homesAtOnce) {
		if err = w.importTopics(ctx, some); err != nil {
			s.spool.putBack(topics)
			break
		}
	}
	if err == nil {
		s.pace.Allow()
		s.spool.dropOldTails()
	}
	w.endImports(ctx, err)
	return true
}

// logDamaged does so once a minute at most, since a bad cable spoils every telegram.
func (w *watcher) logDamaged(atOnce bool) {
	if !atOnce && time.Since(w.stream.toldDamaged) < time.Minute {
		return
	}
	if n := w.stream.spool.takeDamaged(); n > 0 {
		w.stream.toldDamaged = time.Now()
		w.log("dropped " + data.Count(n, "telegram") + " with a bad checksum, no end or no time")
	}
}

func (w *watcher) importTopics(ctx context.Context, topics []string) error {
	var batches []*batch
	for _, topic := range topics {
		b, err := w.stream.spool.read(topic)
		switch {
		case errors.Is(err, fs.ErrNotExist): // the user has deleted it
			err = nil
		case err != nil:
		case len(b.fresh) == 0:
			err = w.stream.spool.settle(b, b.tail)
		case len(b.tail)+len(b.fresh) < leastTelegrams:
			w.log(fmt.Sprintf("%s becomes a home once it has %d telegrams", topic, leastTelegrams))
		case hasTwoMeters(b.all()):
			err = w.setTelegramsAside(b, errors.New("several meters publish on it; give each home a topic of its own"))
		default:
			batches = append(batches, b)
		}
		if err != nil {
			return err
		}
	}
	if len(batches) == 0 {
		return nil
	}
	attempt := func(batches []*batch) error { return w.importBatches(ctx, batches) }
	return importApart(batches, attempt, w.setTelegramsAside)
}

// hasTwoMeters reports meters that take turns. One that follows another has replaced it.
func hasTwoMeters(telegrams []sheet.Telegram) bool {
	var turns []string
	for _, telegram := range telegrams {
		meter := telegram.Meter()
		if len(turns) > 0 && meter == turns[len(turns)-1] {
			continue
		}
		if slices.Contains(turns, meter) {
			return true
		}
		turns = append(turns, meter)
	}
	return false
}

func (w *watcher) importBatches(ctx context.Context, batches []*batch) error {
	scratch, err := os.MkdirTemp(w.folder, "telegrams-*.tmp")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	options := w.Workspace.ImportOptions()
	options.Streams = map[string]*importer.Stream{}
	options.OnConflict = importer.Keep // a meter does not revise what it has sent
	options.LowTariff = w.Answers.LowTariff
	fresh := 0
	for _, b := range batches {
		path := filepath.Join(scratch, fileNameOf(b.topic))
		if err := os.WriteFile(path, joinTelegrams(b.all()), 0o600); err != nil {
			return err
		}
		options.Files = append(options.Files, path)
		options.Streams[path] = b.asStream()
		fresh += len(b.fresh)
	}

	report, err := w.runImport(ctx, options)
	if err != nil {
		return err
	}
	for _, b := range batches {
		if err := w.stream.spool.settle(b, tailOf(b.all())); err != nil {
			return err
		}
	}
	homes := slices.Concat(report.Added, report.Changed, report.Unchanged)
	slices.Sort(homes)
	w.log(fmt.Sprintf("imported %s of %s", data.Count(fresh, "telegram"), nameHomes(slices.Compact(homes))))
	return nil
}

func (b *batch) asStream() *importer.Stream {
	s := &importer.Stream{Home: b.topic, IsBelgian: b.fresh[0].IsBelgian()}
	if len(b.tail) > 0 {
		s.CompleteFrom = b.tail[0].Time
	}
	return s
}

// setTelegramsAside moves a batch's new telegrams to the topic's one file of those, which 'etd import' can read.
func (w *watcher) setTelegramsAside(b *batch, cause error) error {
	folder := filepath.Join(w.folder, setAsideFolder)
	if err := store.MakeFolder(folder); err != nil {
		return err
	}
	path := filepath.Join(folder, fileNameOf(b.topic))
	reason := fmt.Sprintf("telegrams of %s: %v", b.topic, cause)
	if err := store.WriteState(path+reasonSuffix, asideReason{Format: format, Reason: reason}); err != nil {
		return err
	}
	text := append([]byte("\n"), joinTelegrams(b.fresh)...)
	err := appendSynced(path, text)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.Join(store.ReplaceWith(path, text), store.SyncFolder(w.folder))
	}
	if err != nil {
		return err
	}
	headline := fmt.Sprintf("set aside %s in %s", data.Count(len(b.fresh), "telegram"), path)
	w.logDetails(headline, strings.Split(reason, "\n"))
	return w.stream.spool.settle(b, b.tail)
}

type asideReason struct {
	Format int    `json:"format"`
	Reason string `json:"reason"`
}

// telegramsSetAside has the reason of each such file, until the user deletes that.
func (w *watcher) telegramsSetAside() map[string]string {
	folder := filepath.Join(w.folder, setAsideFolder)
	entries, _ := os.ReadDir(folder)
	reasons := map[string]string{}
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); filepath.Ext(path) == ".txt" {
			why := asideReason{Reason: "its reason is lost"}
			_ = store.ReadState(path+reasonSuffix, format, &why)
			reasons[path] = why.Reason
		}
	}
	return reasons
}

func (w *watcher) lastTelegramOf(home data.Household) (at time.Time, isStreamed bool) {
	if w.stream == nil {
		return at, false
	}
	return w.stream.spool.lastHeard(home.Metadata[data.SupplierHouseholdID])
}
