package knmi

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/web"
)

func TestOnlyAnAnswerWithHoursIsKept(t *testing.T) {
	web.FirstWait = 0
	june := data.Period{First: newYear(2023).Add(160 * data.Day), Last: newYear(2023).Add(161 * data.Day)}
	for _, c := range []struct {
		status      int
		reply, want string
	}{
		{200, "# STN,YYYYMMDD,HH,T\n260,20230101,1,5\n", "[] <nil>"},
		{200, "# STN,YYYYMMDD,HH,T\n", "no hours"},
		{200, "<!DOCTYPE html><html>Query Error</html>", "a page and no data"},
		{503, "", "503"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			form := []string{r.FormValue("start"), r.FormValue("end"), r.FormValue("stns"), r.FormValue("vars")}
			if strings.Join(form, " ") != "2023010101 2023123124 260 T:FH:U:Q" {
				t.Errorf("the form is %s", form)
			}
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.reply)
		}))
		download := Download{Address: server.URL, Folder: t.TempDir()}
		observations, absent, err := download.Complete(t.Context(), Station{Number: 260}, nil, june)
		server.Close()
		if got := fmt.Sprint(absent, err); !strings.Contains(got, c.want) {
			t.Errorf("%q gives %s", c.reply, got)
		}

		kept, err := os.ReadFile(filepath.Join(download.Folder, "knmi_260_2023.txt"))
		if (err == nil) != (observations != nil) || err == nil && string(kept) != c.reply {
			t.Errorf("%q is kept as %q: %v", c.reply, kept, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("# 260 5.18 52.1 1.9 De Bilt\n# STN,YYYYMMDD,HH,T,FH,U\n" +
		"260,20190101,24,-15,50,80\n260,20190102,1,7,,81\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		c := newCollection()
		if c.parse(bytes.NewReader(text)) != nil {
			return
		}
		all, _ := c.onGrids("the text")
		for _, o := range all {
			if len(o.Temperature) != o.Grid.Len {
				t.Errorf("%d values on a grid of %d", len(o.Temperature), o.Grid.Len)
			}
		}
	})
}
