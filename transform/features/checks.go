package features

import (
	"errors"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/runs"
)

// mostDetails are kept of a validator's findings, which may be some for each of a thousand homes.
const mostDetails = 8

// startChecks gives the record a check for each validator, in the order of a frame's verdicts.
func (b *build) startChecks() {
	names := slices.Concat(labels(sourceValidatorsList, b.SourceValidators), labels(validatorsList, b.Validators))
	for _, name := range names {
		b.Record.Checks = append(b.Record.Checks, runs.Check{Name: name, Passed: true})
	}
	b.findings = make([]int, len(names))
}

// tally adds a frame's verdicts to the checks.
func (b *build) tally(r *built) {
	prefix := ""
	if len(r.Key) > 0 {
		prefix = r.Key.String() + ": "
	}
	for i, verdict := range r.verdicts {
		check := &b.Record.Checks[i]
		if check.Passed && verdict.Failures != nil {
			check.Passed = false
			// Failures must not be crowded out by the warnings before them.
			check.Details = check.Details[:min(len(check.Details), mostDetails/4)]
		}
		for _, text := range verdict.Failures {
			check.Details = append(check.Details, prefix+text)
		}
		for _, text := range verdict.Warnings {
			check.Details = append(check.Details, "warning: "+prefix+text)
		}
		check.Details = check.Details[:min(len(check.Details), mostDetails)]
		b.findings[i] += len(verdict.Failures) + len(verdict.Warnings)
	}
}

// endChecks counts the findings that were left out. With Raise, it returns those of the validators that failed.
func (b *build) endChecks() error {
	for i := range b.Record.Checks {
		check := &b.Record.Checks[i]
		if more := b.findings[i] - len(check.Details); more > 0 {
			check.Details = append(check.Details, fmt.Sprintf("and %s more", data.Thousands(int64(more))))
		}
	}
	if b.OnInvalid != Raise {
		return nil
	}
	// The later validators have not seen the frames that the sources' validators stopped.
	if ofSources := b.Record.Checks[:len(b.SourceValidators)]; anyFailed(ofSources) {
		b.Record.Checks = ofSources
	}
	var rejections []error
	for _, check := range b.Record.Checks {
		if check.Passed {
			continue
		}
		for _, detail := range check.Details {
			rejections = append(rejections, fmt.Errorf("%w by %s: %s", runs.ErrRejected, check.Name, detail))
		}
	}
	return errors.Join(rejections...)
}
