package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/engine"
)

// heartbeatEvery is also about how long a worker goes on with a batch that is no longer wanted.
const heartbeatEvery = time.Second

// Worker describes one machine's part in a cluster.
type Worker struct {
	// Root is the folder outside which it reads and writes nothing. All machines must have it at the same path.
	Root string
	// Cores is the number of goroutines that compute. Zero means one per core.
	Cores int
	// Log, if set, gets a line when the worker is ready, and for each batch.
	Log func(line string)
}

// Serve computes batches, one at a time, until its context ends. A batch that it is at then goes to another worker.
func (s Server) Serve(ctx context.Context, w Worker) error {
	w.Root = store.RealPath(w.Root)
	if !store.IsFolder(w.Root) {
		return fmt.Errorf("there is no folder %s", w.Root)
	}
	if err := (transform.Options{Folders: store.Workspace(w.Root), Workers: w.Cores}).Validate(); err != nil {
		return err
	}
	connection, err := s.dial(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()

	fatal := make(chan error, 1)
	serving := worker.New(connection, s.queue(), worker.Options{
		// A batch uses all cores, and the engine's memory serves one at a time.
		MaxConcurrentActivityExecutionSize: 1,
		MaxHeartbeatThrottleInterval:       heartbeatEvery,
		// Any worker must be able to go on with the workflow soon after the one that had it dies.
		StickyScheduleToStartTimeout: heartbeatEvery,
		OnFatalError:                 func(err error) { fatal <- err },
	})
	b := batches{Worker: w, engine: engine.NewWorker(cmp.Or(w.Cores, runtime.GOMAXPROCS(0)))}
	serving.RegisterWorkflowWithOptions(runOrder, workflow.RegisterOptions{Name: workflowName})
	serving.RegisterActivityWithOptions(b.compute, activity.RegisterOptions{Name: activityName})
	if err := serving.Start(); err != nil {
		return s.blame(err)
	}
	w.logf("serving %s for %s, queue %s, as etd %s", w.Root, s.Address, s.queue(), transform.Version())
	select {
	case <-ctx.Done():
		serving.Stop()
		return nil
	case err := <-fatal:
		return s.blame(err)
	}
}

func (w Worker) logf(format string, args ...any) {
	if w.Log != nil {
		w.Log(fmt.Sprintf(format, args...))
	}
}

// batches carries out the activity.
type batches struct {
	Worker
	engine *engine.Worker
}

func (b batches) compute(ctx context.Context, t task) error {
	name := fmt.Sprintf("batch %d of run %s", t.Batch+1, filepath.Base(t.Folder))
	b.logf("%s: started", name)
	started := time.Now()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go beat(ctx)

	err := fmt.Errorf("%w: it is from etd %s, and the worker is etd %s", engine.ErrRefused, t.Version, transform.Version())
	if t.Version == transform.Version() {
		err = b.engine.ComputeBatch(ctx, b.Root, t.Folder, t.Batch)
	}
	if err == nil {
		b.logf("%s: done in %.1f s", name, time.Since(started).Seconds())
		return nil
	}
	b.logf("%s: %v", name, err)
	options := temporal.ApplicationErrorOptions{NonRetryable: errors.Is(err, engine.ErrRefused)}
	return temporal.NewApplicationErrorWithOptions(err.Error(), "", options)
}

// beat also learns that the batch is no longer wanted, which ends the activity's context.
func beat(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(heartbeatEvery):
			activity.RecordHeartbeat(ctx)
		}
	}
}
