package viewed

import (
	"context"

	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/selection"
)

// Ahead reads the home that the user is likely to step to next, so that it is in the audit's caches by then.
// The zero Ahead is ready for use.
type Ahead struct {
	reading load.Latest[seriesKey, struct{}]
}

// ReadAhead starts to read the next home. Call it once all of the home in view has loaded.
// A project is left alone, as it takes the time of all its homes.
func (l *Loader) ReadAhead(ahead *Ahead, read func(ctx context.Context, next Key, variable string) error) {
	id, found := l.at.LikelyNext()
	if !found || l.at.OfProject {
		return
	}
	key := seriesKey{Key: l.KeyOfHome(id), variable: l.at.VariableName()}
	ahead.reading.Need(l.loop, key, func(ctx context.Context) (struct{}, error) {
		// The error is not shown, but it may tell that another process has replaced the files.
		return struct{}{}, read(ctx, key.Key, key.variable)
	})
}

// KeyOfHome names the table in view of any home, also while a project is in view.
func (l *Loader) KeyOfHome(id int64) Key {
	home, _ := l.dataset.Audit.Household(id)
	return Key{Audit: l.dataset.Audit, Table: l.at.HomeTable(), ID: id, Subject: selection.HomeTitle(home)}
}

func readAndTrace(ctx context.Context, key Key, variable string) error {
	series, err := key.Read(ctx, variable)
	if err != nil {
		return err
	}
	_, err = series.View.Provenance(ctx, series.Variable.Name)
	return err
}
