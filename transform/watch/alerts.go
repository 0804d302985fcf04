package watch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/notify"
	"github.com/etd-explorer/etd/transform/runs"
)

// This file says which conditions hold. The log and the status stay in the workspace, and may quote
// names and values. A message goes out, and is made only of our own words and the numbers of homes.

const (
	// These are how long a home may bring nothing, unless the pipeline file says otherwise.
	silentStream = 15 * time.Minute
	silentFiles  = 2 * data.Day
	// catchUpTime lets a watch that was away take what waits for it, before it calls a home silent.
	catchUpTime = 2 * time.Minute

	seeStatus = "; 'etd watch --status' says why"
)

func (w *watcher) message(text string, homes []int64, record *runs.Record) notify.Message {
	m := notify.Message{Text: "etd: " + text, Households: homes, Environment: w.Workspace.Options.Environment}
	if record != nil {
		m.Run = record.ID()
	}
	return m
}

// showTrouble logs a failure, unless the same one stands.
func (w *watcher) showTrouble(what string, cause error) {
	if w.status.change(func(s *Status) { s.Trouble = what + ": " + cause.Error() }) {
		w.logDetails(what, strings.Split(cause.Error(), "\n"))
	}
}

func (w *watcher) reportFailure(event notify.Event, what string, cause error) {
	w.showTrouble(what, cause)
	w.outbox.Update(event, []string{what}, func([]string) notify.Message { return w.message(what+seeStatus, nil, nil) })
}

func (w *watcher) clearFailure(event notify.Event) {
	w.outbox.Update(event, nil, nil)
	stands := func(other notify.Event) bool { return len(w.outbox.Standing(other)) > 0 }
	if !slices.ContainsFunc([]notify.Event{notify.RunFailed, notify.AssertionFailed, notify.ImportFailed}, stands) {
		w.status.change(func(s *Status) { s.Trouble = "" })
	}
}

func (w *watcher) reportFailedRun(cause error, record *runs.Record) {
	const what = "the run failed, and the outputs are as they were"
	w.showTrouble(what, cause)
	assertions := failedAssertions(cause, record)
	if len(assertions) == 0 {
		describe := func([]string) notify.Message { return w.message(what+seeStatus, nil, record) }
		w.outbox.Update(notify.RunFailed, []string{what}, describe)
		return
	}
	w.outbox.Update(notify.RunFailed, nil, nil)
	w.outbox.Update(notify.AssertionFailed, assertions, func(fresh []string) notify.Message {
		return w.message("the run was rejected, since this does not hold: "+strings.Join(fresh, "; "), nil, record)
	})
}

// reportFaults knows a fault by its home, kind and meters, in a period that overlaps the one that it had.
func (w *watcher) reportFaults(findings []transform.Finding, record *runs.Record, mayTell bool) {
	var known []knownFault
	byKey := map[string]transform.Finding{}
	for _, f := range findings {
		if !f.Proven || f.State == transform.Mended {
			continue
		}
		subject := fmt.Sprint(f.Who(), " ", f.Kind, " ", f.Meters)
		key := fmt.Sprint(subject, " ", f.Period.First)
		isSame := func(k knownFault) bool { return k.Subject == subject && f.Overlaps(k.Period) }
		if at := slices.IndexFunc(w.memory.Faults, isSame); at >= 0 {
			key = w.memory.Faults[at].Key
		}
		known = append(known, knownFault{Key: key, Subject: subject, Period: f.Period})
		byKey[key] = f
	}
	w.memory.Faults = known
	w.memory.KnowsFaults = true

	describe := func(fresh []string) notify.Message {
		var titles []string
		var homes []int64
		for _, key := range fresh {
			f := byKey[key]
			titles = append(titles, fmt.Sprintf("%s (%s)", f.Who(), f.Title()))
			homes = append(homes, f.Homes...)
		}
		slices.Sort(homes)
		text := fmt.Sprintf("%s: %s; 'etd faults' has the evidence",
			data.Count(len(fresh), "new proven fault"), data.Some(titles))
		return w.message(text, slices.Compact(homes), record)
	}
	if !mayTell {
		describe = nil
	}
	w.outbox.Update(notify.FaultProven, slices.Collect(maps.Keys(byKey)), describe)
}

func (w *watcher) reportSetAside() {
	var all []Aside
	var keys []string
	for name, file := range w.memory.Files {
		if file.Reason != "" {
			all = append(all, Aside{File: name, Reason: file.Reason})
			keys = append(keys, name+" "+file.Version) // a correction that is bad too is news
		}
	}
	for name, reason := range w.telegramsSetAside() {
		all = append(all, Aside{File: name, Reason: reason})
		keys = append(keys, name)
	}
	slices.SortFunc(all, func(a, b Aside) int { return cmp.Compare(a.File, b.File) })
	w.status.change(func(s *Status) { s.SetAside = all })
	w.outbox.Update(notify.SetAside, keys, func(fresh []string) notify.Message {
		return w.message("set aside "+data.Count(len(fresh), "file")+seeStatus, nil, nil)
	})
}

// includedHomes is the last that could be read. A run tells what is wrong with the index.
func (w *watcher) includedHomes() []data.Household {
	version := w.inputsVersion()
	if version == w.includedVersion {
		return w.included
	}
	w.includedVersion = version
	if index, err := dataset.ReadIndex(w.folders(), w.Workspace.Options.Review); err == nil {
		isLeftOut := func(home data.Household) bool { return home.Status != data.Included }
		w.included = slices.DeleteFunc(index.Households, isLeftOut)
	}
	return w.included
}

// reportSilence goes by when values arrived, and only for the homes that a watch has had values of.
func (w *watcher) reportSilence(now time.Time) {
	told := w.outbox.Standing(notify.HomeSilent)
	var silent []int64
	for _, home := range w.includedHomes() {
		heard, isWatched := w.memory.Heard[home.ID]
		if !isWatched {
			continue
		}
		_, isTold := slices.BinarySearch(told, strconv.FormatInt(home.ID, 10))
		usual := silentFiles
		if received, isStreamed := w.lastTelegramOf(home); isStreamed {
			usual = silentStream
			if isTold || !received.IsZero() { // the later import of its last telegrams is no sign of life
				heard = received
			}
		}
		limit := cmp.Or(time.Duration(w.Workspace.File.Notify.SilentAfter), usual)
		hasCaughtUp := now.Sub(w.started) > min(limit, catchUpTime)
		if now.Sub(heard) > limit && (isTold || hasCaughtUp) {
			silent = append(silent, home.ID)
		}
	}
	if w.status.change(func(s *Status) { s.Silent = silent }) && len(silent) > 0 {
		w.log("silent: " + nameHomes(silent))
	}
	w.outbox.Update(notify.HomeSilent, data.Texts(silent), func(fresh []string) notify.Message {
		isOld := func(id int64) bool { return !slices.Contains(fresh, strconv.FormatInt(id, 10)) }
		homes := slices.DeleteFunc(slices.Clone(silent), isOld)
		return w.message(nameHomes(homes)+" fell silent", homes, nil)
	})
}
