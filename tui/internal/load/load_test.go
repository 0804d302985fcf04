package load_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/etd-explorer/etd/tui/internal/load"
)

func TestALaterRequestCancelsAndOutlivesAnEarlierOne(t *testing.T) {
	loop := load.NewLoop(t.Context(), func(err error) { t.Errorf("a stale load was reported: %v", err) })
	var latest load.Latest[string, string]
	for _, key := range []string{"first", "second", "second"} {
		latest.Need(loop, key, func(ctx context.Context) (string, error) { return key, ctx.Err() })
	}
	started := loop.Take()
	if len(started) != 2 {
		t.Fatalf("%d loads were started for 2 keys", len(started))
	}
	for _, work := range slices.Backward(started) {
		work()()
	}
	if got, ok := latest.Current(); !ok || got != "second" {
		t.Errorf("the current value is %q, %v", got, ok)
	}
}

func TestAFailureIsReportedAndEndsWithTheNextRequest(t *testing.T) {
	broken := errors.New("broken")
	var reported error
	loop := load.NewLoop(t.Context(), func(err error) { reported = err })
	var latest load.Latest[int, int]
	fail := func(context.Context) (int, error) { return 0, broken }

	latest.Need(loop, 1, fail)
	loop.Take()[0]()()
	if !errors.Is(latest.Err(), broken) || !errors.Is(reported, broken) {
		t.Errorf("the error is %v, and %v was reported", latest.Err(), reported)
	}
	latest.Need(loop, 2, fail)
	if latest.Err() != nil || !latest.Pending() {
		t.Errorf("a pending request has the error %v", latest.Err())
	}
}
