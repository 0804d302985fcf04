package analysis

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/carpet"
)

// CarpetSource is the mean that the analyses of a request rest on. The result has its basis and notes, but no answer.
// Means, unless it is nil, is as for [RunOnMeans].
func CarpetSource(ctx context.Context, a *audit.Audit, request Request, means Means) (carpet.Source, *Result, error) {
	var source carpet.Source
	about := Analysis{Name: "carpet", Title: "Carpet", Uses: UsesVariable | UsesStep, Unit: kW}
	about.run = func(j *job) (err error) {
		source, err = j.carpetSource()
		return err
	}
	result, err := carryOut(ctx, a, about, request, func(j *job) { j.givenMeans = means })
	return source, result, err
}

func (j *job) carpetSource() (carpet.Source, error) {
	v, err := j.variable(data.ImportTotal)
	if err != nil {
		return carpet.Source{}, err
	}
	// A picture is no finer than this, so homes with that step can join those of five minutes.
	if j.Step == 0 && slices.ContainsFunc(j.homes, func(h *home) bool { return h.Grid.Step == carpet.UsualSlot }) {
		j.Step = carpet.UsualSlot
	}
	if err := j.chooseHomes(v, j.Step); err != nil {
		return carpet.Source{}, err
	}
	imputed := make([]float64, j.grid.Len)
	homes := make([]float64, j.grid.Len)
	mean, err := j.mean(v, func(_ *home, s placed) {
		for row, value := range s.values {
			if at := s.offset + row; at >= 0 && at < len(homes) && !data.IsNull(value) {
				homes[at]++
			}
		}
		for row := range s.imputed {
			if at := s.offset + row; at >= 0 && at < len(imputed) {
				imputed[at] += 1 / float64(s.ownRows)
			}
		}
	})
	if err != nil {
		return carpet.Source{}, err
	}
	for row := range imputed {
		imputed[row] /= max(homes[row], 1)
	}
	j.unit(v, j.grid.Step)
	return carpet.Source{
		Steps:    frame.Series{Values: mean.values, Grid: j.grid},
		Variable: v,
		Imputed:  imputed,
		Wall:     j.wall(),
	}, nil
}
