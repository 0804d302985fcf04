package main

import (
	"bufio"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/importer/draft"
)

const unnamedReadings = "When;Stand\n1-7-2023 12:00;105,5\n1-7-2023 13:00;106\n1-7-2023 14:00;106,25\n"

func TestAGuessIsUsedOnlyOnceItIsAccepted(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "own.csv", unnamedReadings)
	says(t, 1, "import --suggest own.csv", "what does it measure?")
	says(t, 1, "import own.csv --accept-draft", "what does it measure?")
	says(t, 1, "import own.csv --column Stand=petrol", `"petrol" is not`)
	says(t, 1, "import own.csv --column Stand=gas", "gas: readings in m3", "--accept-draft")
	says(t, 0, "import own.csv --column Stand=gas --accept-draft --dry-run", "0.75 m3")
	if _, err := os.Stat("pipeline.yaml"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the draft was saved too soon: %v", err)
	}
	says(t, 0, "init")
	says(t, 0, "import own.csv --column Stand=gas --accept-draft", "saved the draft", "0.75 m3")
	says(t, 0, "import own.csv", "nothing has changed")
}

func TestADraftDoesNotTakeThePlaceOfAKnownFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "P1e.csv", "time,Total gas used\n2023-07-01 12:00,105\n2023-07-01 13:00,106\n")
	says(t, 0, "import --suggest P1e.csv", "etd knows this format", "# imports:")
}

func TestTheConversationAboutADraft(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "own.csv", unnamedReadings)
	for typed, want := range map[string]error{
		"y\ny\n":                       errNotAccepted, // a yes is no answer
		"gas\nn\n":                     errNotAccepted,
		"pv\nStand=gas\nWhen=UTC\ny\n": nil,
	} {
		drafts, err := draft.Make(t.Context(), draft.Options{Files: []string{"own.csv"}})
		storetest.Must(t, err)
		var out strings.Builder
		if err := converse(bufio.NewScanner(strings.NewReader(typed)), &out, drafts); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v, after\n%s", typed, err, want, &out)
		}
		if entries := drafts.Entries(); want == nil && !strings.Contains(entries, "Gasgebruik") {
			t.Errorf("the change is not in\n%s", entries)
		}
	}
}
