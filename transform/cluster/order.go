package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/etd-explorer/etd/transform"
)

const (
	// askEvery is how often the server is asked whether it is there, and has workers.
	askEvery = 2 * time.Second
	// withdrawTimeout keeps a server that is down from holding up a cancel.
	withdrawTimeout = 3 * time.Second
)

// Compute implements [transform.Cluster].
func (s Server) Compute(ctx context.Context, order transform.Order, tell func(string)) error {
	connection, err := s.dial(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()
	options := client.StartWorkflowOptions{
		ID:                       "etd-" + order.ID,
		TaskQueue:                s.queue(),
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}
	run, err := connection.ExecuteWorkflow(ctx, options, workflowName, order)
	if err == nil {
		watching, stop := context.WithCancel(ctx)
		defer stop()
		go s.watch(watching, connection, tell)
		err = await(ctx, run)
	}

	if ctx.Err() != nil {
		if !errors.Is(context.Cause(ctx), transform.ErrLeft) {
			withdraw(ctx, connection, options.ID)
		}
		return ctx.Err()
	}
	return s.explain(err)
}

// await waits out a server that is down. The workflow goes on when it is back.
func await(ctx context.Context, run client.WorkflowRun) error {
	for {
		err := run.Get(ctx, nil)
		_, isDown := errors.AsType[*serviceerror.Unavailable](err)
		_, isSlow := errors.AsType[*serviceerror.DeadlineExceeded](err)
		if !isDown && !isSlow && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(askEvery):
		}
	}
}

// withdraw terminates the workflow. Cancelling would take a worker to carry it out, and there may be none.
func withdraw(ctx context.Context, connection client.Client, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	// If this fails, the workflow ends when a worker misses its plans.
	_ = connection.TerminateWorkflow(ctx, id, "", "the run was cancelled, or has failed")
}

func (s Server) watch(ctx context.Context, connection client.Client, tell func(string)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(askEvery):
		}
		asking, cancel := context.WithTimeout(ctx, askEvery)
		queue, err := connection.DescribeTaskQueue(asking, s.queue(), enums.TASK_QUEUE_TYPE_WORKFLOW)
		cancel()
		switch {
		case err != nil:
			tell("waiting for the Temporal server at " + s.Address)
		case len(queue.GetPollers()) == 0:
			tell("waiting for a worker: etd worker --temporal " + s.Address)
		default:
			tell("")
		}
	}
}

// explain gives a worker's own words, without Temporal's ids around them.
func (s Server) explain(err error) error {
	if err == nil {
		return nil
	}
	activity, isOfBatch := errors.AsType[*temporal.ActivityError](err)
	if !isOfBatch {
		return s.blame(err)
	}
	if failure, isOwn := errors.AsType[*temporal.ApplicationError](err); isOwn {
		return fmt.Errorf("worker %s: %s", activity.Identity(), failure.Message())
	}
	return fmt.Errorf("a batch was tried %d times, and its worker fell silent: %w", mostTries, activity.Unwrap())
}
