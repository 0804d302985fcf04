// Package cluster runs the pipeline on several machines that share a folder. Temporal schedules, retries and watches
// the batches of projects. It only gets their numbers and the folder's path: plans and results go by that folder.
//
// Start [Server.Serve] on each machine, and give a run the same [Server] as its Cluster.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/etd-explorer/etd/transform/internal/tlsfiles"
)

// DefaultQueue is the task queue of a [Server] that names none.
const DefaultQueue = "etd"

// dialTimeout is the wait for a server that does not answer at the start. Later outages are waited out.
const dialTimeout = 10 * time.Second

// Server says how to reach a Temporal server.
type Server struct {
	// Address is HOST:PORT.
	Address string
	// Namespace is by default "default". Queue sets apart groups of workers that serve different folders.
	Namespace, Queue string

	// TLS encrypts the connection. An APIKey, a CA or a Certificate also turns it on.
	TLS    bool
	APIKey string
	// CA is a PEM file with the authorities to trust in place of the system's.
	CA string
	// Certificate and Key are PEM files, for a server that asks its clients for a certificate.
	Certificate, Key string
}

// Validate reports settings with which no server could be reached.
func (s Server) Validate() error {
	if _, _, err := net.SplitHostPort(s.Address); err != nil {
		return fmt.Errorf("%q is no address of a Temporal server; write HOST:PORT, as in localhost:7233", s.Address)
	}
	if (s.Certificate == "") != (s.Key == "") {
		return errors.New("a client certificate and its key go together")
	}
	return nil
}

func (s Server) queue() string { return cmp.Or(s.Queue, DefaultQueue) }

func (s Server) dial(ctx context.Context) (client.Client, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	// The SDK's own log would run through the explorer's screen. What matters comes back as an error.
	silent := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	options := client.Options{HostPort: s.Address, Namespace: s.Namespace, Logger: silent}
	if s.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(s.APIKey)
	}
	if s.TLS || s.APIKey != "" || s.CA != "" || s.Certificate != "" {
		config, err := tlsfiles.Config(s.CA, s.Certificate, s.Key)
		if err != nil {
			return nil, err
		}
		options.ConnectionOptions.TLS = config
	}

	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	connection, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, s.blame(err)
	}
	return connection, nil
}

func (s Server) blame(err error) error {
	return fmt.Errorf("the Temporal server at %s: %w", s.Address, err)
}
