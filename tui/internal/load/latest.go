package load

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/etd-explorer/etd/transform"
)

// Latest holds the result of the latest request of one kind. A request with a new key
// cancels the one before it, and drops its result. The zero Latest is ready for use.
type Latest[K comparable, V any] struct {
	key     K
	serial  int // of the latest request; 0 before the first
	pending bool
	cancel  context.CancelFunc

	// value and err are of the last request that finished, which may have had an earlier key.
	value V
	err   error
}

// Need starts a load in the background, unless the latest request had the same key.
func (l *Latest[K, V]) Need(loop *Loop, key K, load func(context.Context) (V, error)) {
	if l.isFor(key) {
		return
	}
	if l.cancel != nil {
		l.cancel()
	}
	ctx, cancel := context.WithCancel(loop.ctx)
	l.key = key
	l.serial++
	l.pending = true
	l.cancel = cancel

	serial := l.serial
	loop.Go(func(context.Context) Change {
		defer cancel()
		value, err := load(ctx)
		return func() {
			if serial != l.serial {
				return
			}
			l.value = value
			l.err = err
			l.pending = false
			loop.Report(err)
		}
	})
}

func (l *Latest[K, V]) isFor(key K) bool { return l.serial > 0 && l.key == key }

// Current returns the value of the latest request, once that has succeeded.
func (l *Latest[K, V]) Current() (V, bool) {
	if l.serial == 0 || l.pending || l.err != nil {
		var none V
		return none, false
	}
	return l.value, true
}

// Last returns the value that was loaded last, which a screen can show while the next one loads.
func (l *Latest[K, V]) Last() V { return l.value }

// Key returns the key of the latest request.
func (l *Latest[K, V]) Key() K { return l.key }

// Pending reports whether the latest request is still loading.
func (l *Latest[K, V]) Pending() bool { return l.pending }

// Err returns the error of the latest request, once that has failed.
func (l *Latest[K, V]) Err() error {
	if l.pending {
		return nil
	}
	return l.err
}

// Slow is a [Latest] whose loads tell how far they are. The screen is redrawn meanwhile.
type Slow[K comparable, V any] struct {
	Latest[K, V]
	percent *atomic.Int64
}

// Need is [Latest.Need] for a load that reports its progress.
func (s *Slow[K, V]) Need(loop *Loop, key K, load func(context.Context, func(transform.Progress)) (V, error)) {
	if s.isFor(key) {
		return
	}
	percent := &atomic.Int64{}
	s.percent = percent
	done := make(chan struct{})
	s.Latest.Need(loop, key, func(ctx context.Context) (V, error) {
		defer close(done)
		return load(ctx, func(p transform.Progress) { percent.Store(int64(100 * p.Fraction)) })
	})
	redrawUntil(loop, done)
}

// Percent is how far the pending load is.
func (s *Slow[K, V]) Percent() int64 { return s.percent.Load() }

func redrawUntil(loop *Loop, done <-chan struct{}) {
	loop.Go(func(context.Context) Change {
		select {
		case <-done:
			return nil
		case <-time.After(RedrawEvery):
			return func() { redrawUntil(loop, done) }
		}
	})
}
