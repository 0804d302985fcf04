package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
)

// Policy says what happens when two values for one home, variable and stamp differ.
type Policy string

// The policies. Empty means Refuse.
const (
	Refuse  Policy = "refuse"
	Keep    Policy = "keep"    // the earlier value
	Replace Policy = "replace" // by the later one
)

// ErrConflict marks values that disagree, which Refuse lets stop an import.
var ErrConflict = errors.New("conflict")

// conflicts counts those of one variable, and keeps the first few.
type conflicts struct {
	count    int
	examples []string
}

func (c *conflicts) add(example func() string) {
	const mostExamples = 3
	c.count++
	if c.count <= mostExamples {
		c.examples = append(c.examples, example())
	}
}

// refuse returns the error of some conflicts, unless there are none or the policy has settled them.
func (p Policy) refuse(what string, c conflicts) error {
	if c.count == 0 || p.settles() {
		return nil
	}
	return fmt.Errorf("%w: %s, in %s: %s", ErrConflict, what, data.Count(c.count, "value"), strings.Join(c.examples, "; "))
}

func (p Policy) settles() bool { return p == Keep || p == Replace }

// answerConflicts takes a list such as "keep,8=replace", and adds it to what was answered before.
func (a *Answers) answerConflicts(text string) error {
	for item := range strings.SplitSeq(text, ",") {
		at := strings.LastIndex(item, "=")
		var policy Policy
		if err := data.OneOf(&policy, []byte(item[at+1:]), Refuse, Keep, Replace); err != nil {
			return err
		}
		if at < 0 {
			a.OnConflict = policy
			continue
		}
		name := strings.TrimSpace(item[:at])
		if earlier := cmp.Or(a.OnConflictOf[name], policy); earlier != policy {
			return fmt.Errorf("home %s was given both %s and %s", name, earlier, policy)
		}
		// Copies of the answers share the map, so it is not changed.
		policies := map[string]Policy{name: policy}
		maps.Copy(policies, a.OnConflictOf)
		a.OnConflictOf = policies
	}
	return nil
}

// settlePolicies finds the homes that have a policy of their own.
func (j *job) settlePolicies(x *index) error {
	for _, name := range slices.Sorted(maps.Keys(j.OnConflictOf)) {
		ids := x.homesCalled(name)
		if len(ids) == 0 {
			return fmt.Errorf("--%s: there is no household %q", OnConflictFlag, name)
		}
		if len(ids) > 1 {
			return fmt.Errorf("--%s: %q may be household %s; give its number", OnConflictFlag, name, data.Some(ids))
		}
		policy := j.OnConflictOf[name]
		if earlier := cmp.Or(j.policies[ids[0]], policy); earlier != policy {
			return fmt.Errorf("--%s: household %d was given both %s and %s", OnConflictFlag, ids[0], earlier, policy)
		}
		j.policies[ids[0]] = policy
	}
	j.recorder.addPolicies(j.policies)
	return nil
}

// homesCalled returns the home with a number, or else those of the delivery with that supplier's id.
func (x *index) homesCalled(name string) (ids []int64) {
	id, err := dataset.ParseID(name)
	if _, isListed := x.byID[id]; isListed && err == nil {
		return []int64{id}
	}
	for _, h := range x.job.homes {
		if fold(h.name) == fold(name) {
			ids = append(ids, h.id)
		}
	}
	return ids
}

func (j *job) policyOf(id int64) Policy { return cmp.Or(j.policies[id], j.OnConflict) }

// explainConflict adds what the delivery would have brought, and how to go on.
func (j *job) explainConflict(err error) error {
	lines := j.report.changeLines()
	lines = append(lines, "nothing was imported; --on-conflict keep or replace settles it, "+
		"and --home or --supplier names another home")
	if at := slices.IndexFunc(j.homes, func(h *home) bool { return h.inConflict }); at >= 0 && len(j.homes) > 1 {
		h := j.homes[at]
		name := fmt.Sprint(h.id)
		if h.isNew {
			name = h.name
		}
		lines = append(lines, fmt.Sprintf("to settle it for one home, give --on-conflict %s=keep or %[1]s=replace", name))
	}
	return fmt.Errorf("%w\n%s", err, strings.Join(lines, "\n"))
}
