package main

import "testing"

func TestImportsAreListedUndoneAndRemoved(t *testing.T) {
	t.Chdir(t.TempDir())
	const header = "HuisId,ReadingDate,Gasgebruik\n"
	writeFile(t, "a.csv", header+"a,2023-07-01 12:00,5\na,2023-07-01 12:05,5.1\n"+
		"b,2023-07-01 12:00,7\nb,2023-07-01 12:05,7.1\n")
	writeFile(t, "b.csv", header+"a,2023-07-01 12:05,5.2\na,2023-07-01 12:10,5.3\n")
	says(t, 0, "import --history", "no import has been recorded")
	says(t, 1, "import --undo", "no import to take back")
	says(t, 0, "import a.csv --supplier s")
	says(t, 1, "import b.csv --supplier s --dry-run", "revised (in conflict): household 1 (a)", "absent: household 2 (b)")
	says(t, 1, "import b.csv --supplier s --json", `"refused": true`, `"kind": "revised"`, `"name": "b"`)
	says(t, 0, "import b.csv --supplier s --on-conflict 1=replace --on-conflict 2=keep", "gas +0.1 m")
	says(t, 0, "import --history i3", "revised (replaced)", "all meters")
	says(t, 2, "import --undo b.csv", "takes no files")
	says(t, 2, "import --undo --remove-home 1", "does not go with")
	says(t, 0, "import --undo .", "took back import i3")
	says(t, 2, "import --remove-home 2", "would remove household 2 (b)", "add --for-good")
	says(t, 0, "import --remove-home 2 --for-good", "until the next run")
	says(t, 0, "import --history", "taken back by i4", "removed household 2")
	says(t, 0, "run", "1 household")
}
