package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestAChoiceHoldsUntilItIsChanged(t *testing.T) {
	enterCase(t, "reference")
	says(t, 0, "run --intervals 24h", "method analog")
	says(t, 0, "run --intervals 24h --method etd --bins floor", "method etd; bins floor")
	says(t, 0, "run --intervals 24h", "up to date", "from an earlier run: bins, method")
	says(t, 0, "status", "impute up to date", "settings: method etd; bins floor")
	says(t, 0, "run --intervals 24h --bins exact", "method etd (from an earlier run: method;")
	says(t, 0, "status --defaults", "the method changed")
	says(t, 0, "status", "impute up to date")
	says(t, 0, "run --intervals 24h --defaults", "method analog", "wrote")
	says(t, 0, "status", "impute up to date", "settings: method analog")

	// Another aggregate folder has choices of its own.
	says(t, 0, "run --intervals 24h --method etd --aggregate other")
	says(t, 0, "run --intervals 24h", "method analog", "up to date")
}

func TestTheLaterOfAFlagAndTheFileWins(t *testing.T) {
	enterCase(t, "reference")
	writeFile(t, "pipeline.yaml", "run: {intervals: 24h, method: etd}\nlimits: {Gasgebruik: 2}\n")
	says(t, 0, "run --limit Gasgebruik=3 --limit Zon-opwekTotaal=4")
	says(t, 0, "status", "aggregate up to date", "method etd; limit Gasgebruik=3; limit Zon-opwekTotaal=4")
	says(t, 0, "run", "up to date")

	writeFile(t, "pipeline.yaml", "run: {intervals: 24h, method: etd}\nlimits: {Gasgebruik: 2.5}\n")
	says(t, 0, "run", "limit Gasgebruik=2.5; limit Zon-opwekTotaal=4", "wrote")
	// What only the file said goes with it. A flag that changed nothing still counts.
	says(t, 0, "run --method etd", "up to date")
	writeFile(t, "pipeline.yaml", "run: {intervals: 24h, method: etd}\n")
	says(t, 0, "status", "settings: method etd; limit Zon-opwekTotaal=4")
}

func TestEveryCommandTakesTheMappedFoldersClock(t *testing.T) {
	t.Chdir(t.TempDir())
	// The first release's template had this line.
	writeFile(t, "pipeline.yaml", "clock: UTC\ntimezone: Europe/Amsterdam\nsources: [EtdSource]\n")
	writeFile(t, "P1e.csv", `time,Import T1 kWh,Import T2 kWh,Export T1 kWh,Export T2 kWh
2024-03-04 12:00,1200.0,800.0,310.0,95.0
2024-03-04 12:15,1200.0,800.1,310.0,95.0
2024-03-04 12:30,1200.0,800.9,310.0,95.0
2024-03-04 12:45,1200.0,801.0,310.0,95.0
`)
	says(t, 0, "import P1e.csv --clock UTC+1")
	says(t, 0, "import P1e.csv", "nothing has changed")
	says(t, 0, "run", "clock UTC+1")
	const peak = "2024-03-04 12:15+01:00 3.2"
	says(t, 0, "analyse peaks", peak)
	says(t, 0, "features --start 2024-03-04 --end 2024-03-04 --out -", "11:15:00,0.8")
	says(t, 1, "analyse peaks --clock UTC", "are on UTC+1 and not on UTC")

	storetest.Must(t, os.RemoveAll("mapped"))
	says(t, 0, "analyse peaks", peak)
}

func TestCheckFindsAnUnknownNameInAFeatureTablesFormula(t *testing.T) {
	t.Chdir(t.TempDir())
	const file = "sources: [EtdSource]\ntransformers: [{class: LambdaTransformer, params: {columns: {cost: %s * 2}}}]\n"
	writeFile(t, "pipeline.yaml", fmt.Sprintf(file, "Zelfgebruik"))
	says(t, 0, "check", "is valid")
	writeFile(t, "pipeline.yaml", fmt.Sprintf(file, "Zelfgebruk"))
	says(t, 1, "check", "Zelfgebruk")
}

func TestAReviewNeverMovesToAnotherHome(t *testing.T) {
	enterCase(t, "reference")
	writeFile(t, "review.csv", "HuisIdBSV,HuisIdLeverancier,Meenemen\n1,H0001,0\n")
	says(t, 0, "summary --review review.csv --household 1", "left out")
	writeFile(t, "review.csv", "HuisIdBSV,HuisIdLeverancier,Meenemen\n2,H0001,0\n")
	says(t, 1, "summary --review review.csv", "row 2 is about household 2", "that of household 1")
}
