package main

import (
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform"
)

type statusFlags struct {
	dataset datasetFlags
	asJSON  bool
}

func statusCommand() *cobra.Command {
	f := statusFlags{dataset: datasetFlags{access: readsOnly}}
	command := &cobra.Command{
		Use:   "status [DIR]",
		Short: "Say which outputs are out of date, and why",
		Long:  `Status compares the outputs with the inputs and the settings. It writes nothing.`,
		Example: `  etd status ~/etd
  etd status --review new-review.xlsx
  etd status --json | jq .up_to_date`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	addJSON(command, &f.asJSON)
	f.dataset.register(command)
	return command
}

// statusReport is what the command prints, as text or as JSON.
type statusReport struct {
	UpToDate bool          `json:"up_to_date"`
	Stages   []stageStatus `json:"stages"`
	Reasons  []string      `json:"reasons"`
	Warnings []string      `json:"warnings"`
	Settings string        `json:"settings"`
	// Remembered names the settings that come from an earlier run.
	Remembered []string `json:"remembered"`
	// Fingerprint is that of the included homes, and Projects has that of each project. Both need the mapped folder.
	Fingerprint string           `json:"fingerprint,omitempty"`
	Projects    map[int64]string `json:"projects,omitempty"`
}

type stageStatus struct {
	Stage   string    `json:"stage"`
	State   string    `json:"state"`
	Written time.Time `json:"written,omitzero"`
	// Lacks names the tables that a stage which has run did not write.
	Lacks []string `json:"lacks,omitempty"`
}

func (f *statusFlags) run(command *cobra.Command, args []string) error {
	options, err := f.dataset.options(args, "")
	if err != nil {
		return err
	}
	opened, err := transform.OpenDataset(options)
	if err != nil {
		return failed(err)
	}
	status, err := transform.CheckStatus(options, opened.Index)
	if err != nil {
		return failed(err)
	}

	report := statusReport{
		UpToDate:    true,
		Reasons:     orEmpty(status.Reasons),
		Warnings:    orEmpty(opened.Index.Warnings()),
		Settings:    options.DescribeSettings(),
		Remembered:  orEmpty(options.Remembered()),
		Fingerprint: status.Fingerprint,
		Projects:    status.Projects,
	}
	for _, stage := range transform.Stages() {
		report.Stages = append(report.Stages, statusOf(stage, status))
		report.UpToDate = report.UpToDate && status.Stages[stage] == transform.UpToDate
	}
	if f.asJSON {
		return failed(printJSON(command.OutOrStdout(), report))
	}
	return failed(report.print(command.OutOrStdout()))
}

func statusOf(stage transform.Stage, status transform.Status) stageStatus {
	s := stageStatus{Stage: stage.String(), State: status.Stages[stage].String(), Written: status.Written[stage]}
	if status.Stages[stage] == transform.NotRun {
		return s
	}
	for _, table := range stage.Tables(data.Intervals()) {
		if status.Tables[table] == transform.NotRun {
			s.Lacks = append(s.Lacks, string(table))
		}
	}
	return s
}

func (s stageStatus) details() string {
	var parts []string
	if !s.Written.IsZero() {
		parts = append(parts, "written "+s.Written.Format(time.DateTime)+" UTC")
	}
	if len(s.Lacks) > 0 {
		parts = append(parts, "lacks "+strings.Join(s.Lacks, ", "))
	}
	return strings.Join(parts, "; ")
}

func (r statusReport) print(out io.Writer) error {
	stages := export.NewResultTable("stages", "", "", "")
	for _, stage := range r.Stages {
		stages.Add(stage.Stage, stage.State, stage.details())
	}
	if err := stages.Print(out); err != nil {
		return err
	}
	printLines(out, "because: ", r.Reasons...)
	printLines(out, "warning: ", r.Warnings...)
	if r.Fingerprint != "" {
		printLines(out, "fingerprint: ", r.Fingerprint)
	}
	printLines(out, "settings: ", r.Settings)
	if len(r.Remembered) > 0 {
		printLine(out, "from an earlier run: %s; 'etd run --defaults' undoes that", data.List(r.Remembered))
	}
	return nil
}
