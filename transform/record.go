package transform

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/runs"
)

// startRecord notes what the run was given. It leaves out a selection that is everything.
func (r *run) startRecord() {
	homes, review := r.job.Inputs()
	chosen := r.request.Settings
	chosen.Review = review
	chosen.Meters = chosen.Selection()
	text := r.record.Settings
	maps.Copy(text, chosen.Text())
	text[settings.Workers] = strconv.Itoa(r.request.Workers)
	if len(r.request.Stages) < NumStages {
		text[settings.Stages] = data.List(r.request.Stages)
	}
	if len(r.request.Intervals) < len(data.Intervals()) {
		text[settings.Intervals] = data.List(r.request.Intervals)
	}
	if homes == nil {
		return
	}

	r.record.Inputs["tables"] = fingerprint.Short(homes.Whole())
	r.record.Households = make(map[int64]string, len(homes))
	for id, home := range homes {
		r.record.Households[id] = fmt.Sprintf("%s in project %d", fingerprint.Short(home.Content), home.Project)
	}
	r.record.AddInput("index", r.options.Folders.IndexPath())
	r.record.AddInput("decisions", r.options.Folders.DecisionsPath())
	r.record.AddInput("review", review)
}

// judge measures the imputed data that the run leaves behind, and holds it to the assertions.
// A run that stops before the impute stage has none to judge.
func (r *run) judge(ctx context.Context) error {
	r.findFindings()
	if slices.Max(r.request.Stages) < Impute {
		return nil
	}
	r.measure()
	if err := r.backtest(ctx); err != nil {
		return err
	}
	var rejections []error
	for _, assertion := range r.options.Assertions {
		check := assertion.check(r.record.Metrics)
		r.record.Checks = append(r.record.Checks, check)
		if !check.Passed {
			details := strings.Join(check.Details, ", ")
			rejections = append(rejections, fmt.Errorf("%w by the assertion %s: %s", ErrRejected, check.Name, details))
		}
	}
	if len(rejections) == 0 {
		return nil
	}
	return errors.Join(append(rejections, r.report.BacktestError)...)
}

// findFindings goes by the last combine stage, which need not be this run's.
func (r *run) findFindings() {
	findings := r.job.Result.Findings
	if findings == nil {
		found := engine.ReadFound(r.options.Folders, r.job.RunOf(data.Default), r.request.Clock)
		if len(found.ByProject) == 0 {
			return
		}
		findings = found.All()
	}
	r.report.Findings = faults.Unclosed(findings, r.job.Households())
	for _, metric := range measureFindings(r.report.Findings) {
		r.record.Metrics[metric.name] = data.Round10(metric.value)
	}
}

// measure goes by the last impute stage, which need not be this run's.
func (r *run) measure() {
	if r.tally.homes == 0 {
		for home, err := range engine.FindQualities(r.options.Folders, r.job.RunOf(data.Imputed)).All() {
			if err != nil {
				return // a damaged cache is no cache
			}
			r.tally.add(home)
		}
	}
	if r.tally.homes > 0 {
		homes, _ := r.job.Inputs()
		maps.Copy(r.record.Metrics, r.tally.metrics(len(homes)))
	}
}

// backtest fails only if it is cancelled. Any other error is for the report.
func (r *run) backtest(ctx context.Context) error {
	_, isKnown := r.record.Metrics[stepErrorMetric]
	if r.options.Backtest == nil || isKnown {
		return nil
	}
	r.Advance("backtest")
	scores, err := r.options.Backtest(ctx, r.options)
	r.report.BacktestError = err
	maps.Copy(r.record.Metrics, scores)
	r.record.Stamp("backtest")
	return ctx.Err()
}

// judgeUnchanged is judge for outputs that are up to date. It leaves a record only if that has news.
func (r *run) judgeUnchanged(ctx context.Context) error {
	if r.options.Backtest == nil && len(r.options.Assertions) == 0 {
		r.findFindings()
		return nil
	}
	// Without earlier scores the backtest runs again.
	_ = runs.Runs.Newest(r.options.Folders, func(earlier *runs.Record) bool {
		madeThem := earlier.Command == runs.RunCommand && earlier.Succeeded()
		if madeThem {
			maps.Copy(r.record.Metrics, earlier.Metrics)
		}
		return !madeThem
	})
	known := len(r.record.Metrics)
	if err := r.judge(ctx); err != nil {
		return err
	}
	if len(r.record.Metrics) == known {
		return nil
	}
	r.record.Outcome = runs.Measured
	r.report.Record = r.record
	return r.record.End(r.options.Folders, nil)
}
