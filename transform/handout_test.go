package transform_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/engine"
)

// scheduled is a cluster whose scheduler is a function. The tests with a Temporal server are those of the command.
type scheduled func(context.Context, transform.Order) error

func (s scheduled) Compute(ctx context.Context, order transform.Order, _ func(string)) error {
	return s(ctx, order)
}

func workerUnder(root string) scheduled {
	return func(ctx context.Context, order transform.Order) error {
		for _, batch := range order.Batches {
			if err := engine.NewWorker(2).ComputeBatch(ctx, root, order.Folder, batch); err != nil {
				return err
			}
		}
		return nil
	}
}

func rootOf(folders store.Folders) string { return filepath.Dir(folders.Mapped) }

func TestAClusterGivesTheFilesAndTheReportOfALocalRun(t *testing.T) {
	folders := storetest.CopyCase(t, "edges")
	local := transform.Options{Folders: folders}
	local.Folders.Aggregate = t.TempDir()
	for _, when := range []string{"at first", "after one change"} {
		want := mustRun(t, local)
		got := mustRun(t, transform.Options{Folders: folders, Cluster: workerUnder(rootOf(folders))})
		if !maps.Equal(outputs(t, folders), outputs(t, local.Folders)) || got.Copied != want.Copied {
			t.Errorf("%s: the files differ, or some are left over", when)
		}
		if !reflect.DeepEqual(got.Notes, want.Notes) || !maps.Equal(got.Record.Metrics, want.Record.Metrics) {
			t.Errorf("%s: the report is %v, and a local run's %v", when, got.Summary(), want.Summary())
		}
		leaveOut(t, folders, 41)
	}
}

func TestALeftRunIsTakenUpAndALateWorkerChangesNothing(t *testing.T) {
	folders := storetest.CopyCase(t, "edges")
	worker := workerUnder(rootOf(folders))
	var left transform.Order
	ctx, leave := context.WithCancelCause(t.Context())
	options := inParts(published(folders))
	options.Cluster = scheduled(func(ctx context.Context, order transform.Order) error {
		left = order
		leave(transform.ErrLeft)
		return ctx.Err()
	})
	if _, err := transform.Run(ctx, options); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	storetest.Must(t, worker(t.Context(), left))

	options.Cluster = scheduled(func(context.Context, transform.Order) error { return errors.New("asked twice") })
	mustRun(t, options)
	before := storetest.Checksums(t, folders.Aggregate, "*")
	if err := worker(t.Context(), left); !errors.Is(err, engine.ErrRefused) {
		t.Errorf("the late worker: %v", err)
	}
	if !maps.Equal(before, storetest.Checksums(t, folders.Aggregate, "*")) {
		t.Error("the late worker changed the folder")
	}
	storetest.CompareFolders(t, storetest.TestData("edges", "expected"), folders.Aggregate)
}

func TestAWorkerKeepsToItsRoot(t *testing.T) {
	folders := storetest.CopyCase(t, "reference")
	inside := t.TempDir()
	folders.Aggregate = filepath.Join(inside, "aggregate")
	for name, root := range map[string]string{"outputs": rootOf(folders), "inputs": inside} {
		_, err := transform.Run(t.Context(), transform.Options{Folders: folders, Cluster: workerUnder(root)})
		if !errors.Is(err, engine.ErrRefused) || len(outputs(t, folders)) > 0 {
			t.Errorf("with the %s outside the root: %v", name, err)
		}
	}
}

func TestABadTableOnAWorkerIsNamedAndNotSentToTheScheduler(t *testing.T) {
	folders := storetest.CopyCase(t, "reference")
	worker := workerUnder(rootOf(folders))
	var sent error
	cluster := scheduled(func(ctx context.Context, order transform.Order) error {
		sent = errors.Join(os.Truncate(folders.HouseholdPath(2), 100), worker(ctx, order))
		return sent
	})
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders, Cluster: cluster})
	wantError(t, err, "household 2")
	storetest.Must(t, sent)
}
