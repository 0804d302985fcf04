package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/transform/cluster"
)

func workerCommand() *cobra.Command {
	var temporal clusterFlags
	worker := cluster.Worker{Root: "."}
	command := &cobra.Command{
		Use:   "worker [ROOT]",
		Short: "Compute projects for runs on a cluster",
		Long: `Worker takes batches of projects from a Temporal server, until it is stopped.
'etd run --temporal' hands them out and commits the results.

ROOT is a folder that all machines have at the same path, by default the current
one. The worker refuses a job that has files outside it, or that is from another
version of etd. Start one worker on each machine: it uses all cores.`,
		Example: `  etd worker /shared/etd --temporal scheduler:7233
  etd run /shared/etd/homes --layout parts --temporal scheduler:7233`,
		Args: cobra.MaximumNArgs(1),
	}
	command.RunE = func(_ *cobra.Command, args []string) error {
		isGiven, err := temporal.resolve()
		if err != nil {
			return err
		}
		if !isGiven {
			return errors.New("a worker needs --temporal HOST:PORT")
		}
		if len(args) > 0 {
			worker.Root = args[0]
		}
		worker.Log = logTo(command.OutOrStdout())
		return failed(temporal.server.Serve(command.Context(), worker))
	}
	temporal.register(command)
	command.Flags().IntVar(&worker.Cores, "workers", 0, "compute on `N` cores (default all)")
	return command
}
