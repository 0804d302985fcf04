package parallel

import (
	"context"
	"sync"
)

// InOrder runs tasks 0 to n-1 side by side in some lanes, and has take see their results in order, in the caller's
// goroutine. A lane has one task at a time, so it can have memory of its own. The first error in order ends it all.
func InOrder[T any](
	ctx context.Context, lanes, n int,
	task func(ctx context.Context, turn Turn) (T, error), take func(i int, result T) error,
) error {
	type outcome struct {
		result T
		err    error
	}
	ctx, cancel := context.WithCancel(ctx)
	q := newQueue(coresOf(ctx))
	var running sync.WaitGroup
	defer running.Wait()
	defer q.abandon()
	defer cancel()

	outcomes := make([]chan outcome, lanes)
	start := func(i int) {
		ended := make(chan outcome, 1)
		outcomes[i%lanes] = ended
		q.cores.take()
		running.Go(func() {
			var o outcome
			o.err = Guarded(func() (err error) {
				o.result, err = task(ctx, Turn{Task: i, Lane: i % lanes, queue: q})
				return err
			})
			q.cores.giveBack()
			ended <- o
		})
	}
	for i := range min(lanes, n) {
		start(i)
	}
	for i := range n {
		o := <-outcomes[i%lanes]
		if o.err != nil {
			return o.err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		q.end(i)
		if i+lanes < n {
			start(i + lanes)
		}
		if err := take(i, o.result); err != nil {
			return err
		}
	}
	return nil
}

// Turn is a task's place in [InOrder].
type Turn struct {
	Task, Lane int
	queue      *queue
}

// Do runs a step after the earlier tasks have had theirs, so that a sum gets its terms in the same order whatever
// the number of lanes. What names the thing that the step changes. A task has at most one step for each.
func (t Turn) Do(what any, step func()) {
	if t.queue.await(t.Task, what) {
		step()
		t.queue.pass(t.Task, what)
	}
}

// queue knows how far the tasks are.
type queue struct {
	mu      sync.Mutex
	changed sync.Cond
	// ended counts the tasks that are over, and next has the task after the last one that had each step.
	ended       int
	next        map[any]int
	isAbandoned bool
	cores       *cores
}

func newQueue(shared *cores) *queue {
	q := &queue{next: map[any]int{}, cores: shared}
	q.changed.L = &q.mu
	return q
}

// await is false if the results are no longer wanted.
func (q *queue) await(task int, what any) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.isAbandoned && q.next[what] != task && q.ended < task {
		q.cores.giveBack()
		q.changed.Wait()
		q.cores.take()
	}
	return !q.isAbandoned
}

func (q *queue) pass(task int, what any) { q.change(func() { q.next[what] = task + 1 }) }

func (q *queue) end(task int) { q.change(func() { q.ended = task + 1 }) }

func (q *queue) abandon() { q.change(func() { q.isAbandoned = true }) }

func (q *queue) change(update func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	update()
	q.changed.Broadcast()
}
