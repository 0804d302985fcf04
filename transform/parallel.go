package transform

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
)

// forEach runs tasks 0 to n-1 on some workers, in order of their start. Its
// error is the first task's that failed, whatever the number of workers.
func forEach(ctx context.Context, workers, n int, task func(worker, i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	work := func(worker int) {
		for ctx.Err() == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			errs[i] = task(worker, i)
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < min(workers, n); worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}
