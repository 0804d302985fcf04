package dataset_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// rebuild makes the mapped folder anew. Each letter of homes has readings of its own,
// and ids has the supplier's ids, if any.
func rebuild(t *testing.T, folders store.Folders, homes, ids string) {
	storetest.Must(t, os.RemoveAll(folders.Mapped))
	storetest.Must(t, os.MkdirAll(folders.Mapped, 0o777))
	var numbers, ones []float64
	var notes []string
	for i, home := range homes {
		numbers = append(numbers, float64(i+1))
		ones = append(ones, 1)
		notes = append(notes, string(home))
		readings := storetest.Floats(data.Gas.String(), float64(home), float64(home)+1, float64(home)+3)
		storetest.Write(t, folders.HouseholdPath(int64(i+1)), storetest.Minutes(0, 5, 10), readings)
	}
	columns := []store.NamedColumn{
		storetest.Floats(data.HouseholdID, numbers...), storetest.Floats(data.Include, ones...),
		storetest.Texts("Who", notes...),
	}
	if ids != "" {
		var texts []string
		for _, id := range ids {
			texts = append(texts, "street-"+string(id))
		}
		columns = append(columns, storetest.Texts(data.SupplierHouseholdID, texts...))
	}
	storetest.Write(t, folders.IndexPath(), columns...)
}

// leftOut returns the letters of the homes that are, or else the error.
func leftOut(folders store.Folders) (letters string) {
	index, err := dataset.ReadIndex(folders, "")
	if err != nil {
		return "error: " + err.Error()
	}
	for _, h := range index.Households {
		if h.Status == data.LeftOut {
			letters += h.Metadata["Who"]
		}
	}
	return letters
}

func writeDecisions(t *testing.T, folders store.Folders, text string) {
	storetest.Must(t, os.WriteFile(folders.DecisionsPath(), []byte(text), 0o666))
}

func readDecisions(t *testing.T, folders store.Folders) string {
	content, err := os.ReadFile(folders.DecisionsPath())
	storetest.Must(t, err)
	return string(content)
}

func TestADecisionStaysWithItsHome(t *testing.T) {
	for _, c := range []struct{ name, idsBefore, homes, ids, want string }{
		{"another order", "abc", "cab", "cab", "a"},
		{"without supplier ids", "", "cab", "", "a"},
		{"the ids are gone", "abc", "cba", "", "a"},
		{"the ids are new", "", "cba", "cba", "a"},
		{"other readings", "abc", "bx", "ba", "x"},
		{"ids that go by the order", "123", "bac", "123", "error"},
		{"another home has the number", "abc", "bc", "bc", "error"},
		{"and has no id", "", "bc", "", "error"},
		{"two have its readings", "", "baa", "", "error"},
	} {
		for _, typed := range []bool{false, true} {
			folders := store.Workspace(t.TempDir())
			rebuild(t, folders, "abc", c.idsBefore)
			if typed {
				writeDecisions(t, folders, "exclude 1\n")
				storetest.Must(t, dataset.RecordDecisions(folders))
			} else {
				_, err := dataset.Decide(folders, dataset.Decision{Household: 1, Status: data.LeftOut})
				storetest.Must(t, err)
			}
			if text := readDecisions(t, folders); strings.Contains(text, "street") || typed && text != "exclude 1\n" {
				t.Errorf("%s: the file is %q", c.name, text)
			}
			rebuild(t, folders, c.homes, c.ids)
			storetest.Must(t, dataset.RecordDecisions(folders))
			if got, _, _ := strings.Cut(leftOut(folders), ":"); got != c.want {
				t.Errorf("%s, typed %v: got %q, want %q", c.name, typed, leftOut(folders), c.want)
			}
		}
	}
}

func TestDecisionsThroughManyRebuilds(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 6))
	folders := store.Workspace(t.TempDir())
	homes := []rune("abcde")
	out := map[rune]bool{}
	for range 25 {
		random.Shuffle(len(homes), func(i, j int) { homes[i], homes[j] = homes[j], homes[i] })
		rebuild(t, folders, string(homes), string(homes))
		at := random.IntN(len(homes))
		out[homes[at]] = !out[homes[at]]
		decision := dataset.Decision{Household: int64(at + 1), Status: data.Included}
		if out[homes[at]] {
			decision.Status = data.LeftOut
		}
		_, err := dataset.Decide(folders, decision)
		storetest.Must(t, err)
		want := ""
		for _, home := range homes {
			if out[home] {
				want += string(home)
			}
		}
		if got := leftOut(folders); got != want {
			t.Fatalf("got %q, want %q, with:\n%s", got, want, readDecisions(t, folders))
		}
	}
}

func TestTypedLinesWhoseHomesCannotBeTold(t *testing.T) {
	folders := store.Workspace(t.TempDir())
	writeDecisions(t, folders, "exclude 1\nexclude 2\n")
	storetest.Must(t, dataset.RecordDecisions(folders)) // as the first import does
	rebuild(t, folders, "abc", "abc")
	if got := leftOut(folders); !strings.Contains(got, "line 1: the line is older than the mapped folder") {
		t.Errorf("got %q", got)
	}
	storetest.Must(t, os.Remove(strings.TrimSuffix(folders.DecisionsPath(), ".txt")+"-homes.txt"))
	storetest.Must(t, dataset.RecordDecisions(folders))

	rebuild(t, folders, "cab", "cab")
	writeDecisions(t, folders, "exclude 2\nexclude 3\n") // today's numbers, of which one was recorded for another home
	if got := leftOut(folders); !strings.Contains(got, "both this line and line 1 are about household 3") {
		t.Errorf("got %q", got)
	}
}

func TestACopiedLineLosesItsMark(t *testing.T) {
	folders := store.Workspace(t.TempDir())
	rebuild(t, folders, "abc", "abc")
	_, err := dataset.Decide(folders, dataset.Decision{Household: 1, Status: data.LeftOut})
	storetest.Must(t, err)
	writeDecisions(t, folders, strings.Replace(readDecisions(t, folders), "exclude 1", "exclude 3", 1))
	if got := leftOut(folders); got != "c" {
		t.Errorf("got %q", got)
	}
}

func TestDecisionsAsEditorsSaveThem(t *testing.T) {
	plain := func(text string) (string, error) { return text, nil }
	for name, encode := range map[string]func(string) (string, error){
		"UTF-8":     plain,
		"with BOM":  unicode.UTF8BOM.NewEncoder().String,
		"UTF-16 LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		"UTF-16 BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			folders := store.Workspace(t.TempDir())
			rebuild(t, folders, "abc", "abc")
			text, err := encode(fmt.Sprint("# café", end, end, "  Exclude\t2   mine", end, end))
			storetest.Must(t, err)
			writeDecisions(t, folders, text)
			for household, want := range map[int64]string{1: "ab", 2: "b", 3: "bc"} {
				previous, err := dataset.Decide(folders, dataset.Decision{Household: household, Status: data.LeftOut})
				storetest.Must(t, err)
				got := leftOut(folders)
				_, err = dataset.Decide(folders, previous)
				storetest.Must(t, err)
				if after := readDecisions(t, folders); got != want || after != text {
					t.Errorf("%s, %q: got %q for %q, and after undoing %q", name, end, got, want, after)
				}
			}
		}
	}
	folders := store.Workspace(t.TempDir())
	rebuild(t, folders, "abc", "abc")
	writeDecisions(t, folders, "#\x00\r\x00e\x00")
	if got := leftOut(folders); !strings.Contains(got, "save it as UTF-8") {
		t.Errorf("UTF-16 without a mark: %q", got)
	}
}
