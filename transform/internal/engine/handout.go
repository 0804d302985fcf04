package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
)

// A Cluster has other machines compute batches of projects, in a folder that they share with this one.
type Cluster interface {
	// Compute returns when [ComputeBatch] has succeeded for each batch. If an order with this ID is under way, it
	// waits for that. When its context ends it withdraws the order, unless the cause is [ErrLeft].
	// It may call tell, from any goroutine, with a few words on why nothing happens, or with none.
	Compute(ctx context.Context, order Order, tell func(string)) error
}

// Order names work for a cluster. It has no readings and no ids of homes, since a scheduler stores it.
type Order struct {
	// ID is the same for the same work in the same folder.
	ID      string
	Version string
	Folder  string
	// Batches are the numbers of those that are not done.
	Batches []int
}

// ErrLeft is the cause with which to cancel a run on a cluster that is to go on. The next such run takes it up.
var ErrLeft = fmt.Errorf("the run goes on in the cluster: %w", context.Canceled)

const (
	// handoutsFolder is among the side files. It has a folder for one order, named by its ID.
	handoutsFolder = "cluster"
	// leastBatchRows is about half a second of work, beside which a scheduler's 25 ms for a task are little.
	leastBatchRows = 400_000
	// mostBatches stays within the history that Temporal keeps of a workflow.
	mostBatches = 4000
	// lookEvery is how often the shared folder is asked whether a batch is done.
	lookEvery = 50 * time.Millisecond
)

// HasHandout reports whether a run on a cluster was left before its commit.
func HasHandout(folders store.Folders) bool {
	orders, _ := os.ReadDir(folders.SideFolder(handoutsFolder))
	return len(orders) > 0
}

// handout is an order that a job waits for. End it with close.
type handout struct {
	job     *Job
	pass    *Pass
	folder  string
	batches int
	batchOf map[int64]int // by project

	stop  context.CancelFunc
	ended chan struct{}
	err   error // set before ended is closed
	state atomic.Value

	// taken is the batch whose projects are being read.
	taken *finishedBatch
}

// handOut writes the plan of each batch to the shared folder, and starts the cluster on those that are not done.
func (j *Job) handOut(ctx context.Context, pass *Pass, projects []Project) (*handout, error) {
	batches := inBatches(withAbsolutePaths(projects))
	h := &handout{job: j, pass: pass, batches: len(batches), batchOf: map[int64]int{}, ended: make(chan struct{})}
	plans := make([]string, len(batches))
	for number, batch := range batches {
		plan := Plan{Pass: *pass, Projects: batch}
		plan.Pass.Decisions = store.RealPath(pass.Decisions)
		content, err := json.Marshal(plan)
		if err != nil {
			return nil, err
		}
		plans[number] = string(content)
		for _, project := range batch {
			h.batchOf[project.ID] = number
		}
	}

	all := store.RealPath(j.request.Folders.SideFolder(handoutsFolder))
	order := Order{Version: j.request.Version}
	order.ID = fingerprint.Short(fingerprint.Of(append([]string{order.Version, all}, plans...)...))
	order.Folder = filepath.Join(all, order.ID)
	h.folder = order.Folder
	if err := prepareFolder(order.Folder); err != nil {
		return nil, err
	}
	for number, plan := range plans {
		if isDone(order.Folder, number) {
			continue
		}
		write := func(temporary string) error { return store.WriteSynced(temporary, []byte(plan)) }
		if err := store.Replace(planPath(order.Folder, number), write); err != nil {
			return nil, err
		}
		order.Batches = append(order.Batches, number)
	}

	ctx, h.stop = context.WithCancel(ctx)
	h.state.Store("")
	go func() {
		defer close(h.ended)
		if len(order.Batches) > 0 {
			h.err = j.request.Cluster.Compute(ctx, order, func(state string) { h.state.Store(state) })
		}
	}()
	return h, nil
}

// prepareFolder keeps what an earlier try at the same order has made. Any other order is of inputs that are gone.
func prepareFolder(folder string) error {
	if _, err := os.Stat(folder); err == nil {
		return nil
	}
	if err := os.RemoveAll(filepath.Dir(folder)); err != nil {
		return err
	}
	return store.MakeFolder(folder)
}

func withAbsolutePaths(projects []Project) []Project {
	projects = slices.Clone(projects)
	for p := range projects {
		homes := slices.Clone(projects[p].Homes)
		for h := range homes {
			homes[h].Files = slices.Clone(homes[h].Files)
			for f, path := range homes[h].Files {
				homes[h].Files[f] = store.RealPath(path)
			}
		}
		projects[p].Homes = homes
	}
	return projects
}

// inBatches gathers small projects, in their order.
func inBatches(projects []Project) (batches [][]Project) {
	// A home costs about as much as so many rows, however few it has.
	const rowsPerHome = 2000
	costs := make([]int, len(projects))
	total := 0
	for i, project := range projects {
		for _, home := range project.Homes {
			costs[i] += home.Grid.Len + rowsPerHome
		}
		total += costs[i]
	}
	least := max(leastBatchRows, total/mostBatches)
	start := 0
	cost := 0
	for i := range projects {
		cost += costs[i]
		if cost >= least || i == len(projects)-1 {
			batches = append(batches, projects[start:i+1])
			start = i + 1
			cost = 0
		}
	}
	return batches
}

// results gives those of a project as [Worker.Run] would, once its batch is done. Projects must be taken in order.
func (h *handout) results(ctx context.Context, project Project) iter.Seq2[Piece, error] {
	return sequence(func(give func(Piece) error) (err error) {
		if number := h.batchOf[project.ID]; h.taken == nil || h.taken.number != number {
			if err := h.await(ctx, number); err != nil {
				return err
			}
			h.taken, err = openBatch(h.folder, number, h.pass, h.job.request.Workers)
			if err != nil {
				return err
			}
		}
		return h.taken.give(ctx, project.ID, give)
	})
}

func (h *handout) await(ctx context.Context, number int) error {
	for !isDone(h.folder, number) {
		activity := fmt.Sprintf("the cluster has batch %d of %d", number+1, h.batches)
		if state, _ := h.state.Load().(string); state != "" {
			activity = state
		}
		h.job.observer.Advance(activity)
		select {
		case <-time.After(lookEvery):
		case <-ctx.Done():
			return ctx.Err()
		case <-h.ended:
			if h.err != nil {
				return h.err
			}
			// A network file system may remember for a while that a name was not there. Listing its folder ends that.
			if _, err := os.ReadDir(h.folder); err != nil || !isDone(h.folder, number) {
				return fmt.Errorf("%s has no results although the workers are done; "+
					"do all machines see the same folder there?", h.folder)
			}
		}
	}
	return nil
}

// close withdraws what is left of the order, or leaves it if that is why the run's context has ended.
func (h *handout) close(ctx context.Context, hasAll bool) {
	// With all results in, the scheduler is about to hear of the last, and should list the order as completed.
	const patience = 2 * time.Second
	if hasAll {
		select {
		case <-h.ended:
		case <-time.After(patience):
		}
	}
	h.stop()
	<-h.ended
	if ctx.Err() != nil && !errors.Is(context.Cause(ctx), ErrLeft) {
		h.job.dropHandout()
	}
}

// dropHandout removes the batches' files. A worker that is still at one can no longer finish it.
func (j *Job) dropHandout() {
	// Once they are moved away, no worker adds to them while they go. What is left is for the next run to remove.
	folder := j.request.Folders.SideFolder(handoutsFolder)
	dropped := folder + "-dropped"
	_ = os.RemoveAll(dropped)
	_ = os.Rename(folder, dropped)
	_ = os.RemoveAll(dropped)
}
