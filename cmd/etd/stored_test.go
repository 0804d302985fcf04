package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// openStored enters a copy of a workspace that a release made.
// Git keeps no times, so the tables get back those in the manifest.
func openStored(t *testing.T, name string) {
	dir := t.TempDir()
	storetest.Must(t, os.CopyFS(dir, os.DirFS(storetest.TestData("workspaces", name))))
	t.Chdir(dir)
	var manifest struct {
		Households map[int64]struct{ Modified time.Time }
	}
	content, err := os.ReadFile(filepath.Join("aggregate", ".etd", "manifest.json"))
	storetest.Must(t, err)
	storetest.Must(t, json.Unmarshal(content, &manifest))
	for id, h := range manifest.Households {
		storetest.Must(t, os.Chtimes(store.Workspace(".").HouseholdPath(id), h.Modified, h.Modified))
	}
}

func TestEveryReleasesWorkspaceOpens(t *testing.T) {
	entries, err := os.ReadDir(storetest.TestData("workspaces"))
	storetest.Must(t, err)
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) {
			openStored(t, entry.Name())
			want, err := os.ReadFile("exported.csv") // by that release
			storetest.Must(t, err)
			says(t, 0, "verify", "the checksums of 15 files", "0 problems")
			says(t, 0, "status", "limit Gasgebruik=2")
			says(t, 0, "summary --household 3", "left out")
			const export = "export --table household_60min --with-metadata --out -"
			if got := says(t, 0, export); got != string(want) {
				t.Errorf("the export is now:\n%s", got)
			}
			says(t, 0, "run --force --limit Gasgebruik=2 --intervals 60min,6h,24h", "2 households", "1 left out")
		})
	}
}

func TestStoredRecordsSettingsAndFlags(t *testing.T) {
	openStored(t, "2")
	says(t, 0, "status", "this version of etd has other rules")
	says(t, 0, "runs", "features", "production")
	says(t, 0, "runs show 1", "homes_with_values >= 90 passed", "limit Gasgebruik 2")
	says(t, 0, "run --env production", "the settings of run 1 pinned")
	says(t, 0, "import delivery.csv", "nothing has changed")
	says(t, 0, "features --start 2023-06-01 --end 2023-06-01 --out features --partition-by HuisIdBSV", "2 partitions")

	newer := strings.NewReplacer("format 1", "format 99")
	anyFormat := regexp.MustCompile(`"format": \d+`)
	for path, command := range map[string]string{
		"decisions.txt":                "status",
		"aggregate/.etd/manifest.json": "status",
		"aggregate/.etd/runs/1.json":   "runs",
	} {
		content, err := os.ReadFile(path)
		storetest.Must(t, err)
		writeFile(t, path, anyFormat.ReplaceAllString(newer.Replace(string(content)), `"format": 99`))
		says(t, 1, command, fmt.Sprintf("%s has format 99, from a newer etd", filepath.FromSlash(path)))
		writeFile(t, path, string(content))
	}
}

func TestStoredCorrections(t *testing.T) {
	openStored(t, "5")
	says(t, 0, "fix", "scale 2 import-high,import-low,import-single by 2 from 2023-06-01 12:00 user a test")
	says(t, 0, "run --force --stages impute,calculate")
	says(t, 0, "verify", "0 problems")
}

func TestStoredFineDataAndWhatAnImportRemembers(t *testing.T) {
	openStored(t, "8")
	says(t, 0, "export --table fine --household 1 --out -", "2023-06-01 10:01:00,0.54,60") // 9 Wh in a minute

	const header = "Meter,Timestamp,Import\n"
	writeFile(t, "new.csv", header+"e,2023-06-01 10:05,0.1\ne,2023-06-01 10:10,0.2\n")
	says(t, 0, "import new.csv", "added 1 household: 5") // 4 was removed

	writeFile(t, "more.csv", header+"a,2023-06-01 12:05,0.1\na,2023-06-01 12:10,0.2\n")
	history := filepath.Join("mapped", ".etd", "household_1.json")
	writeFile(t, history, `{"format": 99}`)
	says(t, 1, "import more.csv", history+" has format 99, from a newer etd")
	writeFile(t, history, `{"low_tariff": "1"}`) // format 1 has no number
	says(t, 0, "import more.csv", "0.3 kWh")
}

func TestStoredChoicesClockAndTypes(t *testing.T) {
	for _, name := range []string{"3", "4"} {
		t.Run(name, func(t *testing.T) {
			openStored(t, name)
			says(t, 0, "status", "method analog; limit Gasgebruik=2; clock UTC+1")
			says(t, 0, "analyse peaks", "method analog", "stamps are UTC+1")
			// Without the mapped folder, the types are read and not previewed.
			storetest.Must(t, os.RemoveAll("mapped"))
			says(t, 0, "summary --household 1", "coarse rise")
		})
	}
}

func TestAnEarlierDefaultDoesNotStick(t *testing.T) {
	openStored(t, "1")
	says(t, 0, "analyse peaks", "method etd")
	says(t, 0, "run", "method analog; limit Gasgebruik=2")
}

func TestAnotherProgramsTypesAreNotNamedAsOurs(t *testing.T) {
	t.Chdir(t.TempDir())
	storetest.Must(t, os.CopyFS("aggregate", os.DirFS(storetest.TestData("foreign"))))
	if out := says(t, 0, "summary", "type 8589934592", "type 17179869184"); strings.Contains(out, "analog fill") {
		t.Error(out)
	}
}
