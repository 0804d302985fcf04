package features_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/pipeline"
)

func (b *bench) checkNames(config string) error {
	b.write(pipeline.FileName, config)
	file, err := pipeline.Open(".")
	storetest.Must(b, err)
	return file.CheckNames(b.Context())
}

func TestUnknownNamesAreFoundWithoutData(t *testing.T) {
	b := newBench(t, "", "")
	b.write("a.csv", "time,issued,v\n2023-07-01 00:00,2023-06-30 00:00,1\n")
	for sources, known := range map[string]string{
		"sources: [EtdSource]\n": "Netuitwisseling",
		"sources: [{class: EtdSource, params: {columns: netuitwisseling, rename: {Netuitwisseling: net}}}]\n": "net",
		"sources: [{class: CalendarSource, params: {country: NL, hour: true}}]\n":                             "hour",
		"sources: [{class: KnmiSource, " +
			"params: {prefix: k}}]\n": "k_Temperatuur",
		entsoeSource("country_code: NL, type: [price, " +
			"generation]"): "generation_solar_forecast",
		meteoSource("api: archive"):       "rain",
		forecastSource(`origin: "00:00"`): "lead",
		fromFile:                          "v",
	} {
		sound := sources + fmt.Sprintf(`source_validators: [{class: NullCheckValidator, params: {columns: %[1]s}}]
transformers:
  - {class: LambdaTransformer, params: {columns: {twice: 2 * %[1]s, more: twice + 1}}}
  - {class: ResampleTransformer, params: {agg: {more: [min, max]}}}
  - {class: LagTransformer, params: {columns: more_max}}
validators: [{class: CoverageValidator, params: {columns: more_max_h-1}}]`, known)
		if err := b.checkNames(sound); err != nil {
			t.Errorf("%s: %v", sources, err)
		}
		for right, step := range map[string]string{
			"columns: " + known: "source_validators.NullCheckValidator",
			"2 * " + known:      "transformers.LambdaTransformer",
			"more: twice":       "transformers.LambdaTransformer",
			"columns: more_max": "transformers.LagTransformer",
		} {
			at := len(sources) + strings.Index(sound[len(sources):], right) + len(right)
			b.wantText(fmt.Sprint(b.checkNames(sound[:at]+"x"+sound[at:])), step, "no such column")
		}
		b.wantText(fmt.Sprint(b.checkNames(strings.Replace(sound, "h-1", "h-2", 1))), "validators.CoverageValidator")
	}
	unknowable := "sources: [{class: CsvSource, params: {file_path: later.csv}}]\n" + step("Lambda", "columns: {a: b}")
	storetest.Must(t, b.checkNames(unknowable))
}

func TestTheExamplesNameOnlyKnownColumns(t *testing.T) {
	paths, _ := filepath.Glob("../../docs/examples/*.yaml")
	var texts []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		storetest.Must(t, err)
		texts = append(texts, string(text))
	}
	if len(texts) == 0 {
		t.Fatal("there are no examples")
	}
	t.Setenv("OUT", "out")
	for _, text := range texts {
		storetest.Must(t, newBench(t, "", "").checkNames(text))
	}
}
