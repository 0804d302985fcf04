package transform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/runs"
)

// startRecord leaves a selection out if it is everything.
func (r *run) startRecord(index *store.Index) {
	// A run without the combine stage rests on what the last one read.
	settings := r.entry.Settings
	review := r.manifest.Review
	inputs := r.manifest.Households
	if index != nil {
		review = r.Review
		inputs = currentInputs(r.Folders, index)
	}
	maps.Copy(settings, r.settings())
	settings[reviewSetting] = review
	settings[columnsSetting] = unlessAll(r.Meters, data.NumMeters)
	settings["workers"] = strconv.Itoa(r.Workers)
	settings["stages"] = unlessAll(r.Stages, NumStages)
	settings["intervals"] = unlessAll(r.Intervals, len(data.Intervals()))
	maps.DeleteFunc(settings, func(_, text string) bool { return text == "" })
	if inputs == nil {
		return
	}
	r.entry.Inputs["tables"] = digest(inputs)[:8]
	r.entry.Households = map[int64]string{}
	for id, in := range inputs {
		r.entry.Households[id] = digest(map[int64]input{id: in})[:8]
	}
	r.entry.AddInput("index", r.Folders.IndexPath())
	r.entry.AddInput("decisions", r.Folders.DecisionsPath())
	r.entry.AddInput("review", review)
}

func unlessAll[T any](chosen []T, all int) string {
	if len(chosen) == all {
		return ""
	}
	return data.List(chosen)
}

// RecordedOptions returns the settings of a run, without its folders.
func RecordedOptions(r *runs.Record) (o Options, err error) {
	if err := o.set(r.Settings); err != nil {
		return o, err
	}
	if text := r.Settings["stages"]; text != "" {
		if o.Stages, err = parseList(text, ParseStage); err != nil {
			return o, err
		}
	}
	if text := r.Settings["intervals"]; text != "" {
		o.Intervals, err = parseList(text, data.ParseInterval)
	}
	return o, err
}

func parseList[T any](text string, parse func(string) (T, error)) (values []T, err error) {
	for word := range strings.SplitSeq(text, ", ") {
		value, problem := parse(word)
		values = append(values, value)
		err = cmp.Or(err, problem)
	}
	return values, err
}

// judge measures the imputed data that the run leaves behind, and holds it to the assertions.
// A run that stops before the impute stage has none to judge.
func (r *run) judge(ctx context.Context) (err error) {
	if r.Stages[len(r.Stages)-1] < Impute {
		return nil
	}
	if r.tally.homes == 0 {
		quality := ReadQuality(r.Folders)
		for _, id := range slices.Sorted(maps.Keys(quality)) {
			r.tally.add(quality[id])
		}
	}
	if r.tally.homes > 0 {
		maps.Copy(r.entry.Metrics, r.tally.metrics(len(r.manifest.Households)))
	}
	if _, known := r.entry.Metrics[BacktestMetrics()[0]]; r.Backtest != nil && !known {
		r.advance("backtest")
		scores, err := r.Backtest(ctx, r.Options)
		r.report.BacktestError = err
		if ctx.Err() != nil {
			return ctx.Err()
		}
		maps.Copy(r.entry.Metrics, scores)
		r.entry.Stamp("backtest")
	}
	for _, assertion := range r.Assertions {
		c := assertion.check(r.entry.Metrics)
		r.entry.Checks = append(r.entry.Checks, c)
		if !c.Passed {
			err = errors.Join(err, fmt.Errorf("%w by the assertion %s: %s", ErrRejected, c.Name, strings.Join(c.Details, ", ")))
		}
	}
	if err != nil {
		err = errors.Join(err, r.report.BacktestError)
	}
	return err
}

// judgeUnchanged is judge for outputs that are up to date. It records only what is news.
func (r *run) judgeUnchanged(ctx context.Context) error {
	if r.Backtest == nil && len(r.Assertions) == 0 {
		return nil
	}
	// Without earlier scores the backtest runs again.
	_ = runs.Newest(r.Folders, func(last *runs.Record) bool {
		made := last.Command == runCommand && (last.Outcome == runs.Done || last.Outcome == runs.Measured)
		if made {
			maps.Copy(r.entry.Metrics, last.Metrics)
		}
		return !made
	})
	known := len(r.entry.Metrics)
	if err := r.judge(ctx); err != nil || len(r.entry.Metrics) == known {
		return err
	}
	r.entry.Outcome, r.report.Record = runs.Measured, r.entry
	return r.entry.Write(r.Folders)
}

// Conclude gives a record the outcome of a run that ended in an error.
func Conclude(r *runs.Record, err error) {
	r.Error = err.Error()
	switch {
	case errors.Is(err, context.Canceled):
		r.Outcome = runs.Cancelled
		r.Error = ""
	case errors.Is(err, ErrRejected):
		r.Outcome = runs.Rejected
	default:
		r.Outcome = runs.Failed
	}
}
