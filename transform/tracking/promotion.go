package tracking

import (
	"context"

	"github.com/etd-explorer/etd/transform/runs"
)

// Promote registers a run as a new version of the experiment's model,
// and gives that the environment's name as its alias.
func (s *Server) Promote(ctx context.Context, record *runs.Record, environment string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	experiment, err := s.findExperiment(ctx)
	if err != nil {
		return err
	}
	run, err := s.log(ctx, experiment, record)
	if err != nil {
		return err
	}

	model := s.experiment()
	err = s.post(ctx, "registered-models/create", object{"name": model}, nil)
	if err != nil && !isRefusal(err, "RESOURCE_ALREADY_EXISTS") {
		return err
	}
	var created struct {
		Model struct{ Version string } `json:"model_version"`
	}
	version := object{"name": model, "source": run.Artifacts, "run_id": run.ID}
	if err := s.post(ctx, "model-versions/create", version, &created); err != nil {
		return err
	}
	alias := object{"name": model, "alias": environment, "version": created.Model.Version}
	return s.post(ctx, "registered-models/alias", alias, nil)
}
