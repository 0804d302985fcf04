// Package parallel spreads numbered tasks over cores.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// ForEach runs tasks 0 to n-1 on some workers, in order of their start. Its
// error is the first task's that failed, whatever the number of workers.
func ForEach(ctx context.Context, workers, n int, task func(worker, i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	runNext := func(worker int) (found bool) {
		i := int(next.Add(1)) - 1
		if i >= n || ctx.Err() != nil {
			return false
		}
		errs[i] = Guarded(func() error { return task(worker, i) })
		runtime.Gosched() // lets the writers and an explorer in without waiting for preemption
		return true
	}

	shared := coresOf(ctx)
	var others sync.WaitGroup
	startWorker := func(worker int) {
		shared.take()
		others.Go(func() {
			defer shared.giveBack()
			for runNext(worker) && !shared.isOverdrawn() {
				continue
			}
		})
	}
	started := 1 // this goroutine is the first
	for hasMore := true; hasMore; hasMore = runNext(0) {
		for ; started < min(workers, n) && int(next.Load())+1 < n && shared.hasIdle(); started++ {
			startWorker(started)
		}
	}
	others.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}

// Guarded turns a bug in a worker into an error. Nobody else could recover
// from it, to remove the staged files and restore the terminal.
func Guarded(task func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error, please report it: %v\n%s", p, debug.Stack())
		}
	}()
	return task()
}

// Each is ForEach on all cores, for tasks that need no memory per worker.
func Each(ctx context.Context, n int, task func(i int) error) error {
	return ForEach(ctx, runtime.GOMAXPROCS(0), n, func(_, i int) error { return task(i) })
}
