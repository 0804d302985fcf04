package tui

import (
	"testing"

	"github.com/etd-explorer/etd/data/store"
)

func TestFeaturesWithoutADataset(t *testing.T) {
	t.Chdir(t.TempDir())
	d := explore(t, store.Workspace("."), 100, 30).press("F").sees("no sources")
	writeFile(t, "a.csv", `time,site,v
2023-07-01 00:00,a,11
2023-07-01 01:00,a,22
2023-07-01 02:00,a,
2023-07-01 00:00,b,33
`)
	writeFile(t, "pipeline.yaml", `sources: [{class: CsvSource, params: {file_path: a.csv, by: site}}]
transformers: [LagTransformer]
validators: [NullCheckValidator]`)
	d.press("esc", "F", "ctrl+u", "2023-07-01", "enter").sees("the end")
	d.press(" 2023-07-01 out.csv", "enter").sees("site=a › v", "a validator failed", "wrote 4 rows")
	d.press("g", "j").sees("row 2 of 3", "03:00-04:00  22")
	d.press("tab").sees("› v_h-1", "03:00-04:00  11")
	d.press("]").sees("site=b", "33")
	d.press("i").sees("v is null in 1 row")
	d.press("esc", "esc").sees("There is no ETD data here")
	d.press("F").sees("site=b")
	d.press("F", "enter").sees("out.csv exists")
}

func TestFeaturesOfTheHomes(t *testing.T) {
	folders := enterCase(t, "reference", true)
	writeFile(t, "pipeline.yaml", "sources: [EtdSource]\ntransformers: [ResampleTransformer]")
	d := explore(t, folders, 80, 24)
	d.press("F", "enter").sees("HuisIdBSV=", "key 1 of 8", "built")
	d.press("v", "Netuit", "enter").sees("› Netuitwisseling")
	d.press("1").sees("Projects")
}

func TestGoingToADateNeedsNoDataset(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "pipeline.yaml", "sources: [{class: CalendarSource, params: {country: NL, hour: true}}]")
	d := explore(t, store.Workspace("."), 100, 30).press("F", "ctrl+u", "2023-07-01 2023-07-02", "enter")
	d.press("t").sees("in UTC").press("2023-07-02 06:00", "enter").sees("Sun 2 Jul 2023 06:00-07:00")
}
