package tui

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/etd-explorer/etd/transform"
)

// loader holds the result of the latest request of one kind.
type loader[K comparable, V any] struct {
	key     K
	serial  int // of the latest request; 0 before the first
	pending bool
	cancel  context.CancelFunc

	// value and err are of the last request that finished, which may have had an earlier key.
	value V
	err   error
}

// need starts load in the background, unless it is for the key of the latest request.
func (l *loader[K, V]) need(m *model, key K, load func(context.Context) (V, error)) {
	if l.serial > 0 && l.key == key {
		return
	}
	if l.cancel != nil {
		l.cancel()
	}
	ctx, cancel := context.WithCancel(m.ctx)
	l.key = key
	l.serial = l.serial + 1
	l.pending = true
	l.cancel = cancel
	serial := l.serial
	m.background(func() change {
		defer cancel()
		value, err := load(ctx)
		return func(m *model) {
			if serial == l.serial {
				l.value = value
				l.err = err
				l.pending = false
				m.loadFailed(err)
			}
		}
	})
}

// current returns the value if it is the latest request's, and that succeeded.
func (l *loader[K, V]) current() (V, bool) {
	if l.serial == 0 || l.pending || l.err != nil {
		var none V
		return none, false
	}
	return l.value, true
}

// slowLoader is a loader whose work tells how far it is. The screen is redrawn meanwhile.
type slowLoader[K comparable, V any] struct {
	loader[K, V]
	progress *atomic.Int64 // percent
}

func (l *slowLoader[K, V]) need(m *model, key K, load func(ctx context.Context, progress func(transform.Progress)) (V, error)) {
	before := l.serial
	progress := &atomic.Int64{}
	done := make(chan struct{})
	l.loader.need(m, key, func(ctx context.Context) (V, error) {
		defer close(done)
		return load(ctx, func(p transform.Progress) { progress.Store(int64(100 * p.Fraction)) })
	})
	if l.serial != before {
		l.progress = progress
		m.redrawUntil(done)
	}
}

func (l *slowLoader[K, V]) percent() int64 { return l.progress.Load() }

func (m *model) redrawUntil(done <-chan struct{}) {
	m.background(func() change {
		select {
		case <-done:
			return func(*model) {}
		case <-time.After(progressEvery):
			return func(m *model) { m.redrawUntil(done) }
		}
	})
}
