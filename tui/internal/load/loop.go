// Package load keeps I/O off the explorer's main loop.
//
// The explorer's state is only ever touched in the main loop. Work in the background
// takes copies of what it needs, and hands its result back as a [Change].
package load

import (
	"context"
	"time"
)

const (
	// RedrawEvery is how often the screen is redrawn while work reports its progress.
	RedrawEvery = 50 * time.Millisecond
	// batchTime is how long a [Batch] works before the screen shows what it has so far.
	batchTime = 60 * time.Millisecond
)

// Change applies the result of some work in the main loop. Nil changes nothing.
type Change func()

// Loop collects the work that is started while one message is handled.
type Loop struct {
	ctx     context.Context
	failed  func(error)
	started []func() Change
}

// NewLoop returns a loop whose work ends with a context. Failed hears of every load that fails.
func NewLoop(ctx context.Context, failed func(error)) *Loop {
	return &Loop{ctx: ctx, failed: failed}
}

// Context ends when the explorer does.
func (l *Loop) Context() context.Context { return l.ctx }

// Go runs work in the background, and then applies the change that it returns.
func (l *Loop) Go(work func(context.Context) Change) {
	l.started = append(l.started, func() Change { return work(l.ctx) })
}

// Take returns the work that was started since the last call, for the caller to run.
func (l *Loop) Take() []func() Change {
	started := l.started
	l.started = nil
	return started
}

// Report passes on the error of a load, if it had one. Call it in the main loop.
func (l *Loop) Report(err error) {
	if err != nil {
		l.failed(err)
	}
}

// Batch reads the first of some items, as many as there is time for between two frames.
func Batch[T, R any](items []T, read func(T) R) []R {
	var results []R
	start := time.Now()
	for _, item := range items {
		results = append(results, read(item))
		if time.Since(start) >= batchTime {
			break
		}
	}
	return results
}
