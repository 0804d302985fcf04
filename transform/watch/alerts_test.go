package watch

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/notify"
)

func TestAnAssertionIsToldOnceUntilItHasHeld(t *testing.T) {
	r := newRig(t, "assertions: [homes != 1, homes != 3]")
	r.deliver("anna.csv", readings(12))
	r.deliver("anna.csv", readings(24))
	r.restart()
	r.pass(0)
	r.wantOutputRows(0)
	r.wantTold(notify.AssertionFailed, 1)
	if m := r.told(notify.AssertionFailed)[0]; m.Run != "1" || !strings.HasSuffix(m.Text, ": homes != 1") {
		t.Errorf("the message is %+v", m)
	}

	r.deliver("bert.csv", readings(12))
	r.wantOutputRows(36)
	r.write("decisions.txt", "exclude 2\n")
	r.pass(0)
	r.wantTold(notify.AssertionFailed, 2)
	r.wantTold(notify.RunFailed, 0)
}

func TestABrokenPipelineFileOrTableIsToldAndSetsNothingAside(t *testing.T) {
	r := newRig(t, "")
	r.pass(0)
	r.configure("run: {metod: etd}")
	r.deliver("anna.csv", readings(12))
	r.pass(0)
	r.wantTold(notify.RunFailed, 1)
	r.configure("")
	r.pass(0)
	r.wantOutputRows(12)

	storetest.Must(t, os.Remove(r.folders().HouseholdPath(1)))
	r.deliver("bert.csv", readings(12))
	r.deliver("bert.csv", readings(24))
	r.wantTold(notify.RunFailed, 2)
	r.wantTold(notify.SetAside, 0)
}

func TestASilentHomeIsToldOnceUntilItIsBack(t *testing.T) {
	r := newRig(t, "")
	r.deliver("anna.csv", readings(12))
	r.deliver("bert.csv", readings(12))
	silence := func() {
		r.memory.Heard[2] = time.Now().Add(-3 * data.Day)
		r.started = time.Now().Add(-time.Hour)
		r.remember()
		r.pass(0)
	}
	r.wantTold(notify.HomeSilent, 0)
	silence()
	r.restart()
	r.pass(0)
	silence()
	r.wantTold(notify.HomeSilent, 1)
	if m := r.told(notify.HomeSilent)[0]; !slices.Equal(m.Households, []int64{2}) || strings.Contains(m.Text, "bert") {
		t.Errorf("the message is %+v", m)
	}
	r.deliver("bert.csv", readings(24))
	silence()
	r.wantTold(notify.HomeSilent, 2)
}

func TestNeitherALateImportNorARetainedTelegramEndsASilence(t *testing.T) {
	all := storetest.Telegrams(1, monday, 10*time.Second, 21)
	r := newRig(t, "")
	r.receive("p1", all[:10]...)
	r.flush(t.Context())
	r.receive("p1", all[10:20]...)
	r.reportSilence(time.Now().Add(time.Hour))
	r.wantTold(notify.HomeSilent, 1)

	r.restart()
	r.receive("p1", all[19])
	r.flush(t.Context())
	r.reportSilence(time.Now())
	r.reportSilence(time.Now().Add(time.Hour))
	r.wantTold(notify.HomeSilent, 1)

	r.receive("p1", all[20])
	r.reportSilence(time.Now())
	r.reportSilence(time.Now().Add(time.Hour))
	r.wantTold(notify.HomeSilent, 2)
}

func TestAFaultIsNewOnlyIfItIsProvenAndOverlapsNoKnownOne(t *testing.T) {
	r := newRig(t, "")
	r.pass(0)
	frozen := func(home int64, first, last data.Stamp, isProven bool) transform.Finding {
		return transform.Finding{
			Homes: []int64{home}, Kind: data.Frozen, State: transform.Open, Proven: isProven,
			Period: data.Period{First: first, Last: last}, Why: "it stays at 5210.6",
		}
	}
	old := frozen(1, 10, 20, true)
	r.reportFaults([]transform.Finding{old}, nil, false)
	r.reportFaults([]transform.Finding{old, frozen(2, 10, 20, false)}, nil, true)
	r.wantTold(notify.FaultProven, 0)
	r.reportFaults([]transform.Finding{old, frozen(2, 10, 30, true)}, nil, true)
	r.remember()
	r.restart()
	r.readSettings()
	r.reportFaults([]transform.Finding{old, frozen(2, 5, 40, true)}, nil, true)
	r.wantTold(notify.FaultProven, 1)
	if m := r.told(notify.FaultProven)[0]; !slices.Equal(m.Households, []int64{2}) || strings.Contains(m.Text, "5210") {
		t.Errorf("the message is %+v", m)
	}
	r.reportFaults([]transform.Finding{old, frozen(1, 50, 60, true)}, nil, true)
	r.wantTold(notify.FaultProven, 2)
}
