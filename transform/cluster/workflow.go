package cluster

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/etd-explorer/etd/transform"
)

// The names by which Temporal knows the workflow and its activity.
const (
	workflowName = "etd-run"
	activityName = "etd-batch"
)

const (
	// heartbeatTimeout is the silence after which a worker is taken for dead, and its batch goes to another.
	heartbeatTimeout = 10 * time.Second
	// longestBatch is far above the time of the largest project. Temporal needs some limit.
	longestBatch = 7 * 24 * time.Hour
	// mostTries ends a run whose batch kills every worker, or whose disk stays full.
	mostTries = 10
	// longestPause is the most time between two tries.
	longestPause = 10 * time.Second
	// mostPending is half of what Temporal allows a workflow.
	mostPending = 1000
)

// task is one batch of an order.
type task struct {
	Version, Folder string
	Batch           int
}

// runOrder is the workflow. It ends at the first batch that fails for good.
func runOrder(ctx workflow.Context, order transform.Order) (err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: longestBatch,
		HeartbeatTimeout:    heartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: mostTries, MaximumInterval: longestPause},
		// Else the worker that runs the workflow takes batches ahead of those that are waiting.
		DisableEagerExecution: true,
	})
	selector := workflow.NewSelector(ctx)
	ended := func(batch workflow.Future) { err = batch.Get(ctx, nil) }
	started := 0
	for done := range order.Batches {
		for ; started < min(done+mostPending, len(order.Batches)); started++ {
			next := task{Version: order.Version, Folder: order.Folder, Batch: order.Batches[started]}
			selector.AddFuture(workflow.ExecuteActivity(ctx, activityName, next), ended)
		}
		selector.Select(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}
