package tui

import (
	"os"
	"testing"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestFeaturesWithoutADataset(t *testing.T) {
	t.Chdir(t.TempDir())
	d := explore(t, store.Workspace("."), 100, 30).press("F").sees("no sources")
	storetest.Must(t, os.WriteFile("a.csv", []byte("time,site,v\n2023-07-01 00:00,a,11\n2023-07-01 01:00,a,22\n2023-07-01 02:00,a,\n2023-07-01 00:00,b,33\n"), 0o666))
	storetest.Must(t, os.WriteFile("pipeline.yaml", []byte("sources: [{class: CsvSource, params: {file_path: a.csv, by: site}}]\ntransformers: [LagTransformer]\nvalidators: [NullCheckValidator]"), 0o666))
	d.press("esc", "F", "ctrl+u", "2023-07-01", "enter").sees("the end").press(" 2023-07-01 out.csv", "enter").sees("site=a › v", "a validator failed", "wrote 4 rows")
	d.press("g", "j").sees("row 2 of 3", "01:00-02:00  22").press("tab").sees("› v_h-1", "01:00-02:00  11").press("]").sees("site=b", "33")
	d.press("y").sees("v is null in 1 row").press("esc", "esc").sees("There is no ETD data here").press("F").sees("site=b").press("F", "enter").sees("out.csv exists")
}

func TestFeaturesOfTheHomes(t *testing.T) {
	folders := workspace(t, "reference", true)
	storetest.Must(t, os.WriteFile("pipeline.yaml", []byte("sources: [EtdSource]\ntransformers: [ResampleTransformer]"), 0o666))
	explore(t, folders, 80, 24).press("F", "enter").sees("HuisIdBSV=", "key 1 of 8", "built").press("v", "Netuit", "enter").sees("› Netuitwisseling").press("1").sees("Projects")
}
