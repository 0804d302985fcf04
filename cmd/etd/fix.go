package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/audit"
)

type fixFlags struct {
	dataset datasetFlags
	remove  bool
}

func fixCommand() *cobra.Command {
	var f fixFlags
	command := &cobra.Command{
		Use:   "fix [DIR] [CORRECTION...]",
		Short: "Add, remove or list corrections",
		Long: `Fix adds corrections to DIR/decisions.txt, all or none. Quote each, or give - to read
a line each from standard input. Without any, it lists those that runs apply.
The mapped folder never changes, and the next run recomputes only their projects.

  blank HOMES [METERS] from TIME to TIME     fill it in as a gap
  leave-out HOMES [METERS] [PERIOD]          no values, and no fill
  replaced HOMES [METERS] at TIME            a new meter starts
  swap HOMES tariffs|directions|A,B [PERIOD]
  shift HOMES [METERS] by -1h [PERIOD]       or: local Europe/Amsterdam
  scale HOMES METERS by 0.001 [PERIOD]
  trust HOMES [KIND] [METERS] [PERIOD]       the data is true
  exclude HOMES

A PERIOD is "from TIME", "to TIME" or both, in the stamps as they were delivered.
METERS are import, export, pv, heat-pump and so on. A note may follow a #.`,
		Example: `  etd fix 'blank 5 heat-pump from 2023-01-15 to 2023-02-14 # logger hung'
  etd fix ~/etd 'swap 3 tariffs' 'shift 4 by -1h'
  etd fix --remove 'swap 3 tariffs'`,
		RunE: f.run,
	}
	command.Flags().BoolVar(&f.remove, "remove", false, "take these corrections out again")
	f.dataset.registerFolders(command)
	return command
}

func (f *fixFlags) run(command *cobra.Command, args []string) error {
	var dir []string
	if len(args) > 0 && store.IsFolder(args[0]) {
		dir = args[:1]
		args = args[1:]
	}
	corrections, err := readCorrections(command.InOrStdin(), args)
	if err != nil {
		return err
	}
	a, err := f.dataset.open(dir, "")
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return failed(listCorrections(command, a))
	}

	done := "added"
	if f.remove {
		done = "removed"
		err = dataset.Withdraw(a.Folders, corrections...)
	} else {
		_, err = a.Correct(corrections...)
	}
	if err != nil {
		return failed(err)
	}
	printLines(command.OutOrStdout(), done+" ", data.Texts(corrections)...)
	if slices.ContainsFunc(corrections, data.Correction.ChangesOutputs) {
		printLines(command.OutOrStdout(), "", "'etd run' brings the outputs up to date")
	}
	return nil
}

// readCorrections takes the words of one correction, or a whole one in each argument.
func readCorrections(in io.Reader, lines []string) (all []data.Correction, err error) {
	const mostBytes = 16 << 20 // about 200,000 lines
	switch {
	case slices.Equal(lines, []string{"-"}):
		text, err := io.ReadAll(io.LimitReader(in, mostBytes+1))
		if err != nil || len(text) > mostBytes {
			return nil, fmt.Errorf("standard input cannot be read, or has over %d MiB", mostBytes>>20)
		}
		lines = strings.Split(string(text), "\n")
	case len(lines) > 0 && !strings.Contains(lines[0], " "):
		lines = []string{strings.Join(lines, " ")}
	}
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		corrections, err := dataset.ParseCorrections(line)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", line, err)
		}
		all = append(all, corrections...)
	}
	return all, nil
}

func listCorrections(command *cobra.Command, a *audit.Audit) error {
	list, err := a.FindingsOf(command.Context(), audit.Cohort{})
	if err != nil {
		return err
	}
	table := list.CorrectionsTable(a.Households)
	if len(table.Rows) == 0 {
		printLines(command.OutOrStdout(), "", "there are no corrections; 'etd faults' suggests some, and --help shows how")
	}
	return printTables(command.OutOrStdout(), table)
}
