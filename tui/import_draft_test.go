package tui

import (
	"os"
	"testing"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestImportAnUnknownFile(t *testing.T) {
	t.Chdir(t.TempDir())
	const rows = "When;Stand\n1-7-2023 12:00;105,5\n1-7-2023 13:00;106\n1-7-2023 14:00;106,25\n"
	storetest.Must(t, os.WriteFile("own-june.csv", []byte(rows), 0o666))
	storetest.Must(t, os.WriteFile("own-july.csv", []byte(rows), 0o666))

	d := explore(t, store.Workspace("."), 80, 24)
	d.press("I", "ow", "tab").sees("> own-ju", "own-july.csv, own-june.csv")
	d.press("l", "tab", "enter").sees("No import fits own-july.csv", "what does it measure?")
	d.press("y").sees("Stand has a question")
	d.press("enter", "esc").sees("No import fits")
	d.press("enter", "gas", "enter").sees("gas: readings in m3")
	d.press("y").sees("1 added")
	d.press("I", "enter").sees("0 added, 0 extended")
}
