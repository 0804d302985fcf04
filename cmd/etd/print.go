package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
)

// printLines prints each line after a prefix. Text from a file cannot get an escape code past it.
func printLines(out io.Writer, prefix string, lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(out, prefix+data.Printable(line))
	}
}

// printLine is printLines for one line, from a format.
func printLine(out io.Writer, format string, args ...any) {
	printLines(out, "", fmt.Sprintf(format, args...))
}

// printTables prints the tables that have rows, with an empty line between them.
func printTables(out io.Writer, tables ...*export.ResultTable) error {
	separator := ""
	for _, table := range tables {
		if len(table.Rows) == 0 {
			continue
		}
		fmt.Fprint(out, separator)
		if err := table.Print(out); err != nil {
			return err
		}
		separator = "\n"
	}
	return nil
}

func printJSON(out io.Writer, document any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// orEmpty makes JSON give an empty list, and not null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// terminalWidth is 0 for anything but a terminal.
func terminalWidth(out io.Writer) int {
	file, ok := out.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return width
}
