package pipeline_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/source"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/check"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// This file is a user's program, written from the "From Go" sections of the first release's manual.
// It passes there too. If it must change, so must theirs, and the changelog needs an upgrade step.

type overChecker struct {
	Most float64 `yaml:"most"`
}

func (c *overChecker) Check(_ *check.Table, v *check.Variable) ([]bool, error) {
	failed := make([]bool, len(v.Values))
	for row, value := range v.Values {
		failed[row] = value > c.Most
	}
	return failed, nil
}

type zeroHandler struct{}

func (zeroHandler) Handle(t *check.Table, v *check.Variable, failure check.Failure) error {
	for row := range t.Stamps {
		if failure.Rows[row] {
			v.Values[row] = 0
		}
	}
	return nil
}

type tariffSource struct{}

func (tariffSource) Fetch(_ context.Context, r *source.Request) (source.Series, error) {
	stamps := []data.Stamp{r.Start, r.Start.Add(time.Hour)}
	return source.Of(frame.Numbers("tariff", stamps, []float64{0.25, 0.5}, time.Hour)), nil
}

type doubleTransformer struct{}

func (doubleTransformer) Transform(f *frame.Frame) error {
	tariff, err := f.Column("tariff")
	if err != nil {
		return err
	}
	doubled := slices.Clone(tariff.Values)
	for row := range doubled {
		doubled[row] *= 2
	}
	return f.Add(frame.Numbers("doubled", tariff.Stamps, doubled, tariff.Step))
}

type namesValidator struct{}

func (namesValidator) Inspect(f *frame.Frame) features.Verdict {
	return features.Verdict{Warnings: []string{"it has " + strings.Join(f.Names(), " and ")}}
}

const usersPipeline = `
imports:
  - name: logger
    triggers: \.csv$
    time: {column: time}
    variables:
      - {name: ElektriciteitNetgebruikLaag, column: low}
      - {name: CO2, column: co2}
    quality:
      managers:
        - name: sensor
          checker: {class: OverChecker, params: {most: 900}}
          handlers: [ZeroHandler]
          apply_to: [CO2]
environments:
  production:
sources: [TariffSource]
transformers: [DoubleTransformer]
validators: [NamesValidator]
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// usersWorkspace has a delivery of three days at 1.2 kW, whose CO2 sensor is wrong in the second row.
func usersWorkspace(t *testing.T) {
	t.Chdir(t.TempDir())
	lines := []string{"time,low,co2"}
	start := time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC)
	for row := range 3*288 + 1 {
		at := start.Add(time.Duration(row) * 5 * time.Minute)
		lines = append(lines, fmt.Sprintf("%s,%.1f,450", at.Format(time.RFC3339), 100+0.1*float64(row)))
	}
	lines[2] = strings.Replace(lines[2], ",450", ",999", 1)
	for name, content := range map[string]string{
		"delivery.csv":    strings.Join(lines, "\n") + "\n",
		pipeline.FileName: usersPipeline,
	} {
		must(0, os.WriteFile(name, []byte(content), 0o666))
	}
}

func TestAProgramForTheFirstReleaseStillWorks(t *testing.T) {
	component.Register("OverChecker", func() check.Checker { return &overChecker{} })
	component.Register("ZeroHandler", func() check.Handler { return &zeroHandler{} })
	component.Register("TariffSource", func() source.Source { return &tariffSource{} })
	component.Register("DoubleTransformer", func() features.Transformer { return &doubleTransformer{} })
	component.Register("NamesValidator", func() features.Validator { return &namesValidator{} })
	usersWorkspace(t)
	ctx := t.Context()
	wantIn := func(got, want string) {
		t.Helper()
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}

	file := must(pipeline.Open("."))
	must(importer.Run(ctx, file.ImportOptions("delivery.csv")))
	options := must(file.Options("production"))
	options.Intervals = []data.Interval{"60min"}
	var activities []string
	options.OnProgress = func(p transform.Progress) { activities = append(activities, p.Activity) }
	report := must(transform.Run(ctx, options))
	wantIn(fmt.Sprint(report.Households, " ", len(report.Tables)), "1 11")
	wantIn(fmt.Sprint(activities), "project 1, household 1")

	dataset := must(query.Open(options.Folders, ""))
	scan := must(dataset.Scan(query.Query{Table: "household_default", Columns: []string{"CO2"}, Where: "CO2 < 400"}))
	var text strings.Builder
	must(export.Write(ctx, export.Stdout, &text, scan.Fields, scan))
	wantIn(text.String(), "00:05:00,0.0\n")
	rows := 0
	must(0, scan.Each(ctx, func(columns []*store.Column) error {
		rows += columns[0].Len()
		return nil
	}))
	hours := must(dataset.Select("household_60min", 1))
	wantIn(fmt.Sprint(rows, must(hours.Series("Netuitwisseling"))[1], hours.Grid.Step), "1 1.2 1h0m0s")

	opened := must(audit.Open(options))
	peaks := must(analysis.Run(ctx, opened, analysis.Request{Name: "peaks", Where: "ProjectIdBSV == 1"}, nil))
	wantIn(fmt.Sprint(peaks.Facts), "1.2")

	table := must(file.FeatureOptions(options))
	table.Start = "2023-01-01"
	table.End = "2023-01-01"
	table.Out = filepath.Join(t.TempDir(), "features.csv")
	built := must(features.Run(ctx, table))
	wantIn(fmt.Sprint(built.Summary()), "it has tariff and doubled")
	wantIn(string(must(os.ReadFile(table.Out))), ",0.5,1.0\n")
}
