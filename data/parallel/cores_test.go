package parallel_test

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/etd-explorer/etd/data/parallel"
)

func TestALaneGetsHelpOnlyFromOneThatWaits(t *testing.T) {
	const tasks = 50
	var helped atomic.Int64
	work := func(ctx context.Context) error {
		return parallel.ForEach(ctx, 2, tasks, func(worker, _ int) error {
			helped.Add(int64(worker))
			return nil
		})
	}

	isBusy := make(chan struct{})
	mayWait := make(chan struct{})
	task := func(ctx context.Context, turn parallel.Turn) (bool, error) {
		if turn.Task == 1 {
			close(isBusy)
			<-mayWait
			turn.Do("sum", func() {})
			return true, nil
		}
		<-isBusy
		err := work(ctx)
		if helped.Load() > 0 {
			t.Error("a second worker ran while both cores were taken")
		}
		close(mayWait)
		for err == nil && helped.Load() == 0 {
			runtime.Gosched()
			err = work(ctx) // without help, this goes on until the test's time is up
		}
		return true, err
	}
	ctx := parallel.WithCores(t.Context(), 2)
	if err := parallel.InOrder(ctx, 2, 2, task, func(int, bool) error { return nil }); err != nil {
		t.Fatal(err)
	}
}
