package features

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/source"
)

// CheckNames reports the columns that a transformer or a validator names, and that no step before it can give.
// It takes a frame without values through the steps, and is silent if a source cannot tell its columns beforehand.
func (s Steps) CheckNames(ctx context.Context) error {
	f := s.outline(ctx)
	if f == nil {
		return nil
	}
	problems := unknownNames(f, sourceValidatorsList, s.SourceValidators)
	err := s.transform(f)
	if err == nil {
		problems = append(problems, unknownNames(f, validatorsList, s.Validators)...)
	} else if errors.Is(err, frame.ErrNoColumn) { // any other error may be due to the lack of values
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// outline joins the columns that the sources may give. It is nil if those are not known.
func (s Steps) outline(ctx context.Context) *frame.Frame {
	anyDay := data.StampOf(time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC))
	request := &source.Request{
		Span:     frame.Span{Start: anyDay, End: anyDay.Add(time.Hour), Zone: time.UTC},
		Note:     func(string) {},
		HoldBack: func(...string) {},
	}
	var key frame.Key
	var columns []*frame.Column
	for _, spec := range s.Sources {
		keys, fields, known := source.Outline(ctx, spec.Value, request)
		if !known {
			return nil
		}
		for _, name := range keys {
			key = append(key, frame.KeyPart{Name: name, Value: "any"})
		}
		columns = append(columns, fields...)
	}
	f, err := frame.Join(request.Span, key, cache.New(sharedBytes), columns...)
	if err != nil {
		return nil
	}
	return f
}

func unknownNames(f *frame.Frame, list string, validators []component.Spec[Validator]) (problems []error) {
	for i, label := range labels(list, validators) {
		for _, failure := range validators[i].Value.Inspect(f).Failures {
			if strings.HasPrefix(failure, frame.ErrNoColumn.Error()) {
				problems = append(problems, fmt.Errorf("%s: %s", label, failure))
			}
		}
	}
	return problems
}
