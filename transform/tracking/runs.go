package tracking

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/runs"
)

const (
	// recordTag tells which record a logged run is, so that none is logged twice.
	recordTag = "etd_record"
	// mostMissed bounds the earlier runs that are logged together with a new one.
	mostMissed = 10
	running    = "RUNNING"
)

// loggedRun is what MLflow says of a run.
type loggedRun struct {
	ID        string `json:"run_id"`
	Status    string `json:"status"`
	Artifacts string `json:"artifact_uri"`
}

func (r loggedRun) isWhole() bool { return r.ID != "" && r.Status != running }

// Log sends the last run of an aggregate folder, and those before it that the server has missed.
func (s *Server) Log(ctx context.Context, folders store.Folders) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var records []*runs.Record
	// A record that cannot be read is for the list of runs to report.
	_ = runs.Runs.Newest(folders, func(record *runs.Record) bool {
		if record.Command == runs.RunCommand {
			records = append(records, record)
		}
		return len(records) <= mostMissed
	})

	experiment, err := s.findExperiment(ctx)
	if err != nil {
		return err
	}
	for i, record := range records {
		logged, err := s.find(ctx, experiment, record)
		if err != nil {
			return err
		}
		if logged.isWhole() {
			records = records[:i]
			break
		}
	}
	// The oldest goes first, so that a break leaves no hole.
	for _, record := range slices.Backward(records) {
		if _, err := s.log(ctx, experiment, record); err != nil {
			return err
		}
	}
	return nil
}

// findExperiment makes it if it is new, and returns its id.
func (s *Server) findExperiment(ctx context.Context) (string, error) {
	type experiment struct {
		ID string `json:"experiment_id"`
	}
	var found struct{ Experiment experiment }
	err := s.get(ctx, "experiments/get-by-name", url.Values{"experiment_name": {s.experiment()}}, &found)
	if isRefusal(err, "RESOURCE_DOES_NOT_EXIST") {
		err = s.post(ctx, "experiments/create", object{"name": s.experiment()}, &found.Experiment)
	}
	return found.Experiment.ID, err
}

// keyOf tells a record from those with its number in other workspaces.
func keyOf(record *runs.Record) string {
	return fingerprint.Short(fingerprint.Of(record.ID(), strconv.FormatInt(record.Started.UnixMilli(), 10)))
}

// find returns a run without an ID if the record has not been logged.
func (s *Server) find(ctx context.Context, experiment string, record *runs.Record) (loggedRun, error) {
	var found struct{ Runs []struct{ Info loggedRun } }
	filter := fmt.Sprintf("tags.%s = '%s'", recordTag, keyOf(record))
	err := s.post(ctx, "runs/search", object{"experiment_ids": []string{experiment}, "filter": filter}, &found)
	if len(found.Runs) == 0 {
		return loggedRun{}, err
	}
	return found.Runs[0].Info, err
}

// log sends what the server lacks of a record.
func (s *Server) log(ctx context.Context, experiment string, record *runs.Record) (loggedRun, error) {
	var created struct{ Run struct{ Info loggedRun } }
	run := &created.Run.Info
	var err error
	if *run, err = s.find(ctx, experiment, record); err != nil || run.isWhole() {
		return *run, err
	}
	if run.ID == "" {
		start := object{
			"experiment_id": experiment,
			"run_name":      "run " + record.ID(),
			"start_time":    record.Started.UnixMilli(),
			"tags":          pairs(tagsOf(record)),
		}
		if err := s.post(ctx, "runs/create", start, &created); err != nil {
			return *run, err
		}
	}

	ended := record.Started.Add(time.Duration(record.Seconds[runs.Total] * float64(time.Second))).UnixMilli()
	batch := object{"run_id": run.ID, "params": pairs(paramsOf(record)), "metrics": metricsOf(record, ended)}
	if err := s.post(ctx, "runs/log-batch", batch, nil); err != nil {
		return *run, err
	}
	if digest := record.Inputs["tables"]; digest != "" {
		input := object{"dataset": object{"name": "mapped", "digest": digest, "source_type": "etd", "source": "{}"}}
		if err := s.post(ctx, "runs/log-inputs", object{"run_id": run.ID, "datasets": []object{input}}, nil); err != nil {
			return *run, err
		}
	}
	return *run, s.post(ctx, "runs/update", object{"run_id": run.ID, "status": statusOf(record), "end_time": ended}, nil)
}

func pairs(values map[string]string) []object {
	list := []object{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		list = append(list, object{"key": key, "value": values[key]})
	}
	return list
}

// tagsOf leaves out the record's error, which can name homes and quote readings.
func tagsOf(record *runs.Record) map[string]string {
	tags := map[string]string{recordTag: keyOf(record), "etd_version": record.Version, "outcome": string(record.Outcome)}
	if record.Environment != "" {
		tags["environment"] = record.Environment
	}
	for name, content := range record.Inputs {
		tags["fingerprint_"+name] = content
	}
	return tags
}

// paramsOf only says that there is a review or a sample, since those are a path and a condition that may have ids.
func paramsOf(record *runs.Record) map[string]string {
	params := maps.Clone(record.Settings)
	for _, name := range []string{settings.Review, settings.Sample} {
		if params[name] != "" {
			params[name] = "given"
		}
	}
	return params
}

func metricsOf(record *runs.Record, moment int64) []object {
	values := map[string]float64{"seconds": record.Seconds[runs.Total]}
	maps.Copy(values, record.Metrics)
	var list []object
	for _, key := range slices.Sorted(maps.Keys(values)) {
		list = append(list, object{"key": key, "value": values[key], "timestamp": moment})
	}
	return list
}

func statusOf(record *runs.Record) string {
	switch {
	case record.Succeeded():
		return "FINISHED"
	case record.Outcome == runs.Cancelled:
		return "KILLED"
	}
	return "FAILED"
}
