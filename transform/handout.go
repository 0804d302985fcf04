package transform

import (
	"github.com/etd-explorer/etd/transform/internal/engine"
)

// A Cluster has other machines compute a run's projects, in a folder that they share with this one.
// The run still plans, judges and commits.
type Cluster = engine.Cluster

// Order is what a [Cluster] gets of a run.
type Order = engine.Order

// ErrLeft is the cause with which to cancel the context of a run on a [Cluster] that is to go on.
// The next such run with the same inputs and settings takes it up, and commits it.
var ErrLeft = engine.ErrLeft
