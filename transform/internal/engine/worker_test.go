package engine

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

type noObserver struct{}

func (noObserver) Expect(stage.Stage, int)        {}
func (noObserver) Advance(string, ...stage.Stage) {}
func (noObserver) Note(Note)                      {}
func (noObserver) Assess(*coverage.Household)     {}

func openJob(t *testing.T, folders store.Folders, method fill.Method) *Job {
	t.Helper()
	request := Request{
		Folders:   folders,
		Settings:  settings.Settings{Method: method, Bins: data.ExactBins, Limits: data.Limits{data.HeatPump: 1.5}},
		Stages:    stage.All(),
		Intervals: data.Intervals(),
		Workers:   2,
	}
	job, err := Open(t.Context(), request, noObserver{})
	storetest.Must(t, err)
	t.Cleanup(job.Close)
	return job
}

// planByPost returns the plan of a whole run as another machine would get it.
func planByPost(t *testing.T, job *Job) Plan {
	t.Helper()
	planned, err := job.plan(t.Context(), stage.Combine, stage.Aggregate, data.Intervals())
	storetest.Must(t, err)
	sent, err := json.Marshal(planned.Plan)
	storetest.Must(t, err)
	var received Plan
	storetest.Must(t, json.Unmarshal(sent, &received))
	if !reflect.DeepEqual(received.Pass, planned.Pass) {
		t.Fatalf("sent\n%+v\nand received\n%+v", planned.Pass, received.Pass)
	}
	return received
}

// Each project runs at the same time as the others, on a worker of its own that has only its part of the plan.
func TestProjectsRunApartGiveTheFilesOfARun(t *testing.T) {
	for _, method := range []fill.Method{fill.Analog, fill.ETD} {
		folders := storetest.CopyCase(t, "edges")
		job := openJob(t, folders, method)
		plan := planByPost(t, job)

		groups := make([][]RowGroup, len(plan.Projects))
		var workers errgroup.Group
		for i, project := range slices.Backward(plan.Projects) {
			workers.Go(func() error {
				for piece, err := range NewWorker(1+i).Run(t.Context(), plan.Pass, project) {
					if err != nil {
						return err
					}
					groups[i] = append(groups[i], piece.Groups...)
				}
				return nil
			})
		}
		storetest.Must(t, workers.Wait())

		storetest.Must(t, job.Write(t.Context()))
		storetest.Must(t, job.Commit())
		for _, table := range plan.Pass.Tables {
			want, err := os.ReadFile(filepath.Join(folders.Aggregate, table.Name.File()))
			storetest.Must(t, err)
			if !slices.Equal(assemble(t, table, slices.Concat(groups...)), want) {
				t.Errorf("%s: %s differs", method, table.Name)
			}
		}
	}
}

// assemble returns the file that has a table's row groups.
func assemble(t *testing.T, table Table, groups []RowGroup) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), table.Name.File())
	writer, err := store.Create(path, table.Fields)
	storetest.Must(t, err)
	storetest.Must(t, writer.SetNotes(table.notes()))
	for _, group := range groups {
		if group.Table == table.Name {
			storetest.Must(t, writer.Append(group.Chunks))
		}
	}
	storetest.Must(t, writer.Close())
	content, err := os.ReadFile(path)
	storetest.Must(t, err)
	return content
}

func TestAProjectRefusesATableThatWasNotPlanned(t *testing.T) {
	plan := planByPost(t, openJob(t, storetest.CopyCase(t, "reference"), fill.ETD))
	project := plan.Projects[0]
	other, err := os.ReadFile(project.Homes[1].Files[0])
	storetest.Must(t, err)
	storetest.Must(t, os.WriteFile(project.Homes[0].Files[0], other, 0o666))

	var got []error
	for _, err := range NewWorker(1).Run(t.Context(), plan.Pass, project) {
		got = append(got, err)
	}
	if len(got) != 1 || !errors.Is(got[0], store.ErrChanged) {
		t.Errorf("got %v", got)
	}
}

func TestAWorkerGoesOnAfterAProjectThatWasBrokenOff(t *testing.T) {
	plan := planByPost(t, openJob(t, storetest.CopyCase(t, "reference"), fill.Analog))
	collect := func(worker *Worker, most int) (all []Piece) {
		for piece, err := range worker.Run(t.Context(), plan.Pass, plan.Projects[0]) {
			storetest.Must(t, err)
			all = append(all, piece)
			if len(all) == most {
				break
			}
		}
		return all
	}
	want := collect(NewWorker(2), -1)
	for most := 1; most < len(want); most++ {
		worker := NewWorker(2)
		collect(worker, most)
		for i, piece := range collect(worker, -1) {
			if !reflect.DeepEqual(piece.Groups, want[i].Groups) {
				t.Fatalf("after breaking off at piece %d, piece %d differs", most, i)
			}
		}
	}
}

// Whatever a plan says, a worker takes it only if all its homes lie under the worker's folder.
func FuzzPlan(f *testing.F) {
	f.Add(`{"Projects": [{"Homes": [{"Files": ["ROOT/mapped/a.parquet"]}]}]}`)
	f.Add(`{"Projects": [{"Homes": [{"Files": ["ROOT/../a.parquet"]}]}]}`)
	f.Add(`{"Projects": [{"Homes": [{"Files": ["ROOT-beside/a.parquet"]}]}]}`)
	root := store.RealPath(f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "ROOT", filepath.ToSlash(root))
		storetest.Must(t, os.WriteFile(planPath(root, 1), []byte(text), 0o666))
		plan, err := readPlan(root, root, 1)
		if err != nil {
			if !errors.Is(err, ErrRefused) {
				t.Errorf("%v would be tried again", err)
			}
			return
		}
		for _, project := range plan.Projects {
			for _, home := range project.Homes {
				for _, file := range home.Files {
					if inside, err := filepath.Rel(root, file); err != nil || !filepath.IsLocal(inside) {
						t.Errorf("%s is accepted", file)
					}
				}
			}
		}
	})
}
