package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// logReader reads a logger's lines of words.
type logReader struct{}

func (logReader) Read(_ context.Context, file sheet.File, visit func(*sheet.Sheet) error) error {
	content, err := os.ReadFile(file.Path)
	if err != nil {
		return err
	}
	rows := [][]string{{"time", "pulses"}}
	for line := range strings.Lines(string(content)) {
		rows = append(rows, strings.Fields(line))
	}
	return visit(sheet.Of(rows))
}

// pulseConverter has a param, which is a field with a yaml tag.
type pulseConverter struct {
	PerUnit float64 `yaml:"per_unit"`
}

func (c *pulseConverter) Convert(values []float64, _ string) error {
	for i := range values {
		values[i] /= c.PerUnit
	}
	return nil
}

// A program adds its own classes by registering them before it loads the file.
// The same call takes checkers, handlers, sources, transformers and validators.
func Example_register() {
	component.Register("LogReader", func() sheet.Reader { return &logReader{} })
	component.Register("PulseConverter", func() ingest.Converter { return &pulseConverter{PerUnit: 1000} })

	dir, _ := os.MkdirTemp("", "etd")
	defer os.RemoveAll(dir)
	_ = os.WriteFile(filepath.Join(dir, "roof.log"), []byte("2023-07-01T12:00 0\n2023-07-01T12:05 200\n"), 0o666)
	_ = os.WriteFile(filepath.Join(dir, pipeline.FileName), []byte(`
imports:
  - name: logger
    triggers: \.log$
    reader: LogReader
    time: {column: time}
    variables:
      - name: Zon-opwekTotaal
        column: pulses
        converters: [{class: PulseConverter, params: {per_unit: 800}}]
`), 0o666)

	file, err := pipeline.Open(dir)
	if err != nil {
		log.Panic(err)
	}
	report, err := importer.Run(context.Background(), file.ImportOptions(filepath.Join(dir, "roof.log")))
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(report.Totals[0].Amount, report.Totals[0].Unit)
	// Output: 0.25 kWh
}
