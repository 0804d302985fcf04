package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

const deliveryImport = `imports:
  - name: Supplier
    time: {column: When}
    home: {column: Home}
    variables: [{name: ElektriciteitNetgebruikHoog, column: Import}]
`

// twoDeliveries enters a workspace in which anna uses 0.1 kWh an hour and bert 0.2.
func twoDeliveries(t *testing.T, settings string) {
	t.Chdir(t.TempDir())
	writeFile(t, "pipeline.yaml", deliveryImport+settings)
	for name, perHour := range map[string]float64{"anna": 0.1, "bert": 0.2} {
		text := "When,Home,Import\n"
		for hour := range 24 {
			text += fmt.Sprintf("2023-06-01 %02d:00,%s,%.1f\n", hour, name, 100+perHour*float64(hour))
		}
		writeFile(t, name+".csv", text)
	}
	says(t, 0, "import anna.csv")
	says(t, 0, "import bert.csv")
}

func TestAnExcludedHomeStaysOutAfterARebuild(t *testing.T) {
	twoDeliveries(t, "")
	writeFile(t, "decisions.txt", "# format 1\rexclude 1\r")
	before := storetest.Checksums(t, ".", "*")
	says(t, 0, "status")
	says(t, 0, "summary")
	if !maps.Equal(before, storetest.Checksums(t, ".", "*")) {
		t.Error("a command that promises to write nothing did")
	}
	says(t, 0, "run", "1 left out")
	storetest.Must(t, os.RemoveAll("mapped"))
	storetest.Must(t, os.RemoveAll("aggregate"))
	says(t, 0, "import bert.csv")
	says(t, 1, "run", "decisions.txt: line 2: household 1 is not the home that it was")
	says(t, 0, "import anna.csv")
	says(t, 0, "run", "1 left out")
	got := says(t, 0, "export --table household_24h --columns HuisIdLeverancier --out -", "bert")
	if strings.Contains(got, "anna") {
		t.Errorf("anna is back:\n%s", got)
	}
	if got := readText(t, "decisions.txt") + readText(t, "decisions-homes.txt"); strings.Contains(got, "anna") {
		t.Errorf("a supplier's id would go into git:\n%s", got)
	}
}

func TestAssertionsCompareNames(t *testing.T) {
	twoDeliveries(t, "")
	for assertion, want := range map[string]string{
		"homes == homes":             "1 assertion held",
		"not homes < 2":              "1 assertion held",
		"imputed <= worst_imputed":   "1 assertion held",
		"imputed != imputed":         "rejected",
		"not (homes == 2 or 1 == 1)": "rejected",
		"homes != hoems":             "did you mean homes?",
		"homes != many":              "cannot be compared",
		"homes > 5 or":               "a comparison is missing",
	} {
		writeFile(t, "pipeline.yaml", "assertions: ['"+assertion+"']")
		code := exitFailure
		if strings.Contains(want, "held") {
			code = 0
		}
		says(t, code, "run --force", want)
	}
	storetest.Must(t, os.Remove("pipeline.yaml"))
	says(t, 0, "summary --where imputed==missing")
	says(t, 1, "summary --where imputed!=lots", "cannot be compared")
}

func TestPromoteAddsOnlyThePromotion(t *testing.T) {
	const mine = `
# my key
sources:
    - class: EntsoeSource
      params: {api_key: 'literal-key',   country_code: NL, type: price}

limits: &limits {Gasgebruik: 2.50}
environments:
    production:
        limits: *limits
`
	const after = "\n# the end\ntimezone: \"UTC\""
	twoDeliveries(t, "")
	says(t, 0, "run --bins floor")
	crlf := strings.NewReplacer("\n", "\r\n")
	writeFile(t, "pipeline.yaml", crlf.Replace(mine+after))
	says(t, 0, "runs promote 1 --env production")
	says(t, 0, "runs promote 1 --env production")
	added, _ := strings.CutPrefix(readText(t, "pipeline.yaml"), crlf.Replace(mine))
	added, kept := strings.CutSuffix(added, crlf.Replace(after))
	if !kept || !strings.HasPrefix(added, "        promotions:\r\n") || strings.Count(added, "bins: floor\r\n") != 2 {
		t.Errorf("the file is now %q", readText(t, "pipeline.yaml"))
	}
	says(t, 0, "run --env production", "bins floor")
}

func TestOutReplacesOnlyAnExport(t *testing.T) {
	other := storetest.CopyCase(t, "reference")
	says(t, 0, "run "+filepath.Dir(other.Mapped))
	twoDeliveries(t, `environments: {trial: {}, later: {review: review.xlsx}}
sources: [{class: CsvSource, params: {file_path: prices.csv}}]
`)
	says(t, 0, "run")
	says(t, 0, "run --env trial")
	writeFile(t, "review.xlsx", "mine")
	writeFile(t, "prices.csv", "mine")
	writeFile(t, "next.csv", readText(t, "anna.csv")+"\n")
	const export = "export --table household_60min --out "
	for _, command := range []string{export, "summary --out ", "analyse peaks --out ", "backtest --out "} {
		says(t, 2, command+"next.csv", "next.csv exists", "--overwrite")
		for _, path := range []string{
			"anna.csv",
			"review.xlsx",
			"prices.csv",
			"mapped/new.csv",
			"aggregate/project_60min.parquet",
			"aggregate/project_5min.parquet",
			"aggregate/.etd/x.csv", "aggregate-trial/household_60min.parquet", "aggregate-later/household_60min.parquet",
			other.IndexPath(), filepath.Join(other.Mapped, "new.csv"), filepath.Join(other.Aggregate, "household_60min.parquet"),
		} {
			says(t, 2, command+path+" --overwrite", "belongs to the dataset")
		}
	}

	for _, path := range []string{
		"out.csv",
		"out.parquet",
		"out.xlsx",
		"out.jsonl",
		"aggregate/mine.parquet",
		"household_60min.parquet",
	} {
		says(t, 0, export+path)
		says(t, 0, "summary --out "+path)
		says(t, 0, export+path)
		writeFile(t, "copy"+filepath.Ext(path), readText(t, path)) // as the first release left its exports
		says(t, 0, export+"copy"+filepath.Ext(path))
	}
	says(t, 0, "analyse peaks --out plot.png")
	says(t, 0, "analyse peaks --out plot.png")
	writeFile(t, "out.csv", "my remark,"+readText(t, "out.csv"))
	says(t, 2, export+"out.csv", "--overwrite")
	says(t, 0, export+"out.csv --overwrite")
}

func TestOutKeepsAUsersOwnFiles(t *testing.T) {
	twoDeliveries(t, "")
	says(t, 0, "run")
	const exportTo = "export --table household_60min --out "
	says(t, 0, exportTo+"export.csv")
	exported := readText(t, "export.csv")
	for name, content := range map[string]string{
		"review.csv":   "HuisIdBSV,Meenemen,Opmerking\n1,nee,long manual work\n",
		"stations.csv": "ProjectIdBSV,Weerstation\n1,De Bilt\n",
		"tenants.csv":  "HuisIdBSV,Huurder,Oppervlakte\n1,Jan,80\n",
		"raw.csv":      "ProjectIdBSV,HuisIdBSV,ReadingDate,Gasgebruik\n1,1,2023-01-01 00:00:00,1.5\n",
		"raw.jsonl":    `{"ProjectIdBSV":1,"HuisIdBSV":1,"ReadingDate":"2023-01-01T00:00:00"}`,
		"noted.csv":    strings.ReplaceAll(exported, "\n", ",my_note\n"),
	} {
		writeFile(t, name, content)
		for _, command := range []string{exportTo, "summary --out ", "analyse peaks --out "} {
			says(t, 2, command+name, "not an unchanged export", "--overwrite")
		}
		if readText(t, name) != content {
			t.Errorf("%s was replaced", name)
		}
	}
	writeFile(t, "thesis.html", "<html>mine</html>")
	says(t, 2, "report --out thesis.html", "--overwrite")

	header, _, _ := strings.Cut(exported, "\n")
	writeFile(t, "export.csv", strings.Replace(exported, "0.1", "0.7", 1))
	if export.CheckReplace("export.csv", strings.Split(header, ",")) != nil { // not every disk can tell
		says(t, 2, exportTo+"export.csv", "--overwrite")
	}
}

func TestOutReplacesWhatTheFirstReleaseWrote(t *testing.T) {
	twoDeliveries(t, "sources: [{class: EtdSource, params: {with_metadata: true}}]")
	says(t, 0, "run")
	// withOldHeader leaves a file without a seal, and with the columns that the first release gave it.
	withOldHeader := func(command, today, then string) {
		t.Helper()
		says(t, 0, command+" --out new.csv")
		header, _, _ := strings.Cut(readText(t, "new.csv"), "\n")
		storetest.Must(t, os.RemoveAll("old.csv"))
		writeFile(t, "old.csv", strings.Replace(header+"\n", today, then, 1))
		says(t, 0, command+" --out old.csv")
	}
	withOldHeader("summary", ",removed,", ",")
	withOldHeader("analyse peaks", ",imputed_percent", "")
	withOldHeader("export --table household_60min --with-metadata", "\n", ",HuisIdLeverancier\n")
	withOldHeader("features --from 2023-06-01 --to 2023-06-01", "\n", ",HuisIdLeverancier\n")

	says(t, 0, "report --out new.html")
	writeFile(t, "old.html", readText(t, "new.html"))
	says(t, 0, "report --out old.html")
}

func TestRunKeepsOutOfOthersFolders(t *testing.T) {
	other := storetest.CopyCase(t, "reference")
	says(t, 0, "run "+filepath.Dir(other.Mapped))
	twoDeliveries(t, "environments: {trial: {}}")
	says(t, 2, "run --aggregate aggregate-trial/", "use --env trial")
	says(t, 2, "run --env trial --aggregate ./aggregate", "without an environment")
	says(t, 2, "run --aggregate "+other.Aggregate, "the outputs of another dataset")
	says(t, 1, "run --aggregate "+filepath.Join(other.Mapped, "sub"), "which is a mapped folder")
	says(t, 0, "run --env trial --aggregate aggregate-trial")
	says(t, 0, "export --aggregate aggregate-trial --table project_24h --out -")
}

func TestOnlyHarmlessColumnsComeUnasked(t *testing.T) {
	folders := storetest.Project(t, []store.NamedColumn{
		storetest.Minutes(0, 60, 120), storetest.Floats(data.ImportHigh.String(), 1, 2, 3),
		storetest.Texts("Bewoner", "SECRET", "SECRET", "SECRET"), storetest.Floats("Meternr", 777777, 777777, 777777),
	})
	index := []store.NamedColumn{
		storetest.Floats(data.HouseholdID, 1), storetest.Floats(data.ProjectID, 1), storetest.Floats(data.Include, 1),
		storetest.Floats(data.FloorArea, 95), storetest.Texts("Kookinstallatie", "Inductie"),
		storetest.Floats("GasgebruikVoorRenovatie", 777777),
	}
	for _, name := range []string{
		"Huurder",
		"Woonadres",
		"GasEAN",
		"Telefoonnummer",
		"Postal code",
		"validate_name",
		data.Notes,
		data.SupplierHouseholdID,
	} {
		index = append(index, storetest.Texts(name, "SECRET"))
	}
	storetest.Write(t, folders.IndexPath(), index...)
	t.Chdir(filepath.Dir(folders.Mapped))
	writeFile(t, "stations.csv", "ProjectIdBSV,Weerstation,Latitude,Longitude\n1,De Bilt,52.777777,5.777777\n")
	writeFile(t, "pipeline.yaml", `stations: stations.csv
sources: [{class: EtdSource, params: {with_metadata: true, columns: '*'}}]`)

	all := says(t, 0, "run") + says(t, 0, "runs --json") + says(t, 0, "summary --json") + says(t, 0, "summary --out -")
	for _, table := range []string{
		"mapped",
		"household_default",
		"household_calculated",
		"household_60min",
		"project_24h",
		"impute_gap_stats",
	} {
		export := "export --with-metadata --out - --table " + table
		all += says(t, 0, export, "95,Inductie,De Bilt", "named in full", "Huurder, Woonadres")
		all += says(t, 0, export+" --columns *")
	}
	all += says(t, 0, "features --from 2023-06-01 --to 2023-06-01 --out -", "Inductie")
	says(t, 0, "report --where Huurder==SECRET --out report.html")
	all += readText(t, "report.html") + readText(t, "aggregate/.etd/warnings.txt")
	if strings.Contains(all, "SECRET") || strings.Contains(all, "777777") {
		t.Errorf("something personal came out:\n%s", all)
	}
	says(t, 1, "export --table mapped --columns Bew* --out -", "name them in full: Bewoner")
	says(t, 0, "export --table mapped --columns Bewoner,huurder,Latitude --out -", "SECRET,SECRET,52.777777")
}

func TestExportAndSummaryNameTheirMethod(t *testing.T) {
	twoDeliveries(t, "")
	says(t, 0, "run --method etd")
	const export = "export --table project_24h --out -"
	if data := says(t, 0, export, "filled by method etd, in exact bins"); strings.Contains(data, "method") {
		t.Errorf("the note is in the data:\n%s", data)
	}
	says(t, 0, export+" --method etd --bins exact")
	says(t, 0, "export --table mapped --out - --method analog")
	for _, flags := range []string{" --method analog", " --bins floor"} {
		if data := says(t, 1, export+flags, "run the pipeline"); data != "" {
			t.Errorf("%s gave data:\n%s", flags, data)
		}
	}
	says(t, 0, "summary", "method etd")
	says(t, 0, "summary --method analog --json", `"method": "analog"`)
	storetest.Must(t, os.RemoveAll("mapped"))
	says(t, 1, "summary --method analog", "run the pipeline")
}

func TestCheckFindsUnknownNamesInFormulas(t *testing.T) {
	t.Chdir(t.TempDir())
	const checker = `    quality:
      managers:
        - {name: m, checker: {class: CheckExpression, params: {fail_if: '%s'}}, handlers: [RemoveFailedValues]}`
	const known = "x > 2 * previous and ElektriciteitNetgebruikHoogDiff > time"
	writeFile(t, "pipeline.yaml", deliveryImport+fmt.Sprintf(checker, known))
	says(t, 0, "check")
	writeFile(t, "pipeline.yaml", deliveryImport+fmt.Sprintf(checker, "x > 2 * prevous"))
	says(t, 1, "check", `fail_if: nothing is called "prevous"`)
	converter := "column: Import, converters: [{class: ExpressionConverter, params: {expression: y / 10}}]"
	writeFile(t, "pipeline.yaml", strings.Replace(deliveryImport, "column: Import", converter, 1))
	says(t, 1, "check", "and no y")
}

func TestCheckManyEnvironments(t *testing.T) {
	t.Chdir(t.TempDir())
	var file strings.Builder
	file.WriteString("environments:\n  <<: {e1: {aggregate: aggregate-e2}, merged: {}}\n")
	for i := range 3000 {
		fmt.Fprintf(&file, "  e%d: {}\n", i)
	}
	writeFile(t, "pipeline.yaml", file.String())
	says(t, 0, "check", "3,001 environments")
	writeFile(t, "pipeline.yaml", file.String()+"  last: {aggregate: aggregate-e7}\n")
	says(t, 1, "check", "environment e7 needs an aggregate folder of its own")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stderr strings.Builder
	execute(ctx, []string{"check"}, io.Discard, &stderr)
	wantText(t, stderr.String(), "cancelled")
}

func TestADecisionOlderThanTheMappedFolderIsRefused(t *testing.T) {
	twoDeliveries(t, "")
	writeFile(t, "decisions.txt", "exclude 1\n")
	storetest.Must(t, os.RemoveAll("mapped"))
	says(t, 0, "import bert.csv")
	says(t, 0, "import anna.csv")
	says(t, 1, "run", "line 1: the line is older than the mapped folder")
}

func TestARememberedReviewNeverMovesToAnotherHome(t *testing.T) {
	twoDeliveries(t, "")
	rebuild := func(first, second string) {
		storetest.Must(t, os.RemoveAll("mapped"))
		says(t, 0, "import "+first)
		says(t, 0, "import "+second)
	}
	writeFile(t, "review.csv", "HuisIdBSV,Meenemen\n1,nee\n2,ja\n")
	says(t, 0, "run --review review.csv", "1 left out")
	rebuild("anna.csv", "bert.csv")
	says(t, 0, "run --force", "1 left out")
	rebuild("bert.csv", "anna.csv")
	for _, command := range []string{"run", "summary", "run --review review.csv"} {
		says(t, 1, command, "review.csv: row 2: the home that was household 1 is now 2", "etd-numbers.txt")
	}
	writeFile(t, "review.csv", "HuisIdBSV,Meenemen\n2,nee\n1,ja\n")
	storetest.Must(t, os.Remove("etd-numbers.txt"))
	says(t, 0, "run", "1 left out")

	// The supplier's ids vouch for the numbers.
	rebuild("anna.csv", "bert.csv")
	writeFile(t, "review.csv", "HuisIdBSV,HuisIdLeverancier,Meenemen\n1,anna,nee\n2,bert,ja\n")
	says(t, 0, "run", "1 left out")
}

func TestAStationNeverMovesToAnotherProject(t *testing.T) {
	twoDeliveries(t, "stations: stations.csv")
	rebuild := func(first, second string) {
		storetest.Must(t, os.RemoveAll("mapped"))
		says(t, 0, "import "+first+".csv --supplier-project "+first)
		says(t, 0, "import "+second+".csv --supplier-project "+second)
	}
	writeFile(t, "stations.csv", "ProjectIdBSV,Weerstation\n1,De Bilt\n2,Eelde\n")
	const export = "export --table mapped --household 1 --columns Weerstation --out -"
	rebuild("anna", "bert")
	says(t, 0, export, "De Bilt")
	rebuild("anna", "bert")
	says(t, 0, export, "De Bilt")
	rebuild("bert", "anna")
	says(t, 1, export, "stations.csv: project 1 is not the project that it was")
}

func TestFeaturesReplaceOnlyAnExport(t *testing.T) {
	twoDeliveries(t, "sources: [{class: EtdSource, params: {with_metadata: true}}]")
	says(t, 0, "run")
	const features = "features --from 2023-06-01 --to 2023-06-01 --out "
	writeFile(t, "next.csv", readText(t, "anna.csv")+"\n")
	says(t, 2, features+"next.csv", "--overwrite")
	says(t, 0, features+"next.csv --overwrite")
	says(t, 0, features+"next.csv", "may be personal")
}

func TestAnExportThatWasImportedIsAnInput(t *testing.T) {
	source := filepath.Dir(storetest.CopyCase(t, "reference").Mapped)
	t.Chdir(t.TempDir())
	says(t, 0, "export "+source+" --table mapped --household 1 --out home.csv")
	says(t, 0, "import home.csv")
	says(t, 0, "run")
	storetest.Must(t, os.Rename("home.csv", "moved.csv"))
	says(t, 2, "export --table household_24h --overwrite --out moved.csv", "belongs to the dataset")
}
