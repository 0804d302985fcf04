package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/cluster"
)

// apiKeyVariable is the one that Temporal's own tools read. A flag would show the key in the list of processes.
const apiKeyVariable = "TEMPORAL_API_KEY"

// clusterFlags say how to reach a Temporal server.
type clusterFlags struct{ server cluster.Server }

func (f *clusterFlags) register(command *cobra.Command) {
	flags := command.Flags()
	const addressUsage = "the Temporal server at `HOST:PORT`, through which workers compute a run"
	flags.StringVar(&f.server.Address, "temporal", "", addressUsage)
	flags.StringVar(&f.server.Namespace, "temporal-namespace", "", "that server's `NAMESPACE` (default default)")
	flags.StringVar(&f.server.Queue, "temporal-queue", "", "the workers' task `QUEUE` (default "+cluster.DefaultQueue+")")
	flags.BoolVar(&f.server.TLS, "temporal-tls", false, "connect by TLS, as a key in $"+apiKeyVariable+" also does")
	flags.StringVar(&f.server.CA, "temporal-ca", "", "connect by TLS, and trust the authorities in this PEM `FILE`")
	flags.StringVar(&f.server.Certificate, "temporal-cert", "", "show the server the certificate in this PEM `FILE`")
	flags.StringVar(&f.server.Key, "temporal-key", "", "the PEM `FILE` with that certificate's key")
}

// resolve reports whether the flags name a server, and adds the API key.
func (f *clusterFlags) resolve() (isGiven bool, err error) {
	if f.server == (cluster.Server{}) {
		return false, nil
	}
	if err := f.server.Validate(); err != nil {
		return false, fmt.Errorf("--temporal: %w", err)
	}
	f.server.APIKey = os.Getenv(apiKeyVariable)
	return true, nil
}

// applyTo has runs go to the server, if there is one.
func (f *clusterFlags) applyTo(options *transform.Options) error {
	isGiven, err := f.resolve()
	if isGiven {
		options.Cluster = f.server
	}
	return err
}
