package tui

import "context"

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
	l.key, l.serial, l.pending, l.cancel = key, l.serial+1, true, cancel
	serial := l.serial
	m.background(func() change {
		defer cancel()
		value, err := load(ctx)
		return func(m *model) {
			if serial == l.serial {
				l.value, l.err, l.pending = value, err, false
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
