package parallel

import (
	"context"
	"sync/atomic"
)

// cores counts those that have nothing to do. It is negative while more goroutines work than there are cores.
// A nil one has no end of them.
type cores struct{ idle atomic.Int64 }

type coresKey struct{}

// WithCores has the calls under a context share a number of cores. Each task of [InOrder] has one while it does not
// wait, and [ForEach] starts a worker only on one that is idle. So a lane that is behind gets the help of the others.
func WithCores(ctx context.Context, count int) context.Context {
	shared := &cores{}
	shared.idle.Store(int64(count))
	return context.WithValue(ctx, coresKey{}, shared)
}

func coresOf(ctx context.Context) *cores {
	shared, _ := ctx.Value(coresKey{}).(*cores)
	return shared
}

// take never waits. A worker that has borrowed the core gives it back after its task.
func (c *cores) take() {
	if c != nil {
		c.idle.Add(-1)
	}
}

func (c *cores) giveBack() {
	if c != nil {
		c.idle.Add(1)
	}
}

func (c *cores) hasIdle() bool { return c == nil || c.idle.Load() > 0 }

func (c *cores) isOverdrawn() bool { return c != nil && c.idle.Load() < 0 }
