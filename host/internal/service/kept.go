package service

import (
	"context"
	"encoding/binary"
	"maps"
	"math"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/lock"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// keptScopes is how many quizzes or periods a view keeps results for, beside those from all the answers.
const keptScopes = 3

// resultsByScope has the students' results that were worked out with one view of a model.
// It is safe for concurrent use.
type resultsByScope struct {
	whole keptResults

	mu      sync.Mutex
	limited *simplelru.LRU[scopeKey, *keptResults]
}

type scopeKey struct {
	quiz, zone  string
	since, asOf int64
}

func newResultsByScope() *resultsByScope {
	limited, _ := simplelru.NewLRU[scopeKey, *keptResults](keptScopes, nil) // It refuses only a size under 1.
	return &resultsByScope{limited: limited}
}

func (r *resultsByScope) of(scope analysis.Scope) *keptResults {
	if scope.IsWhole() {
		return &r.whole
	}
	key := scopeKey{scope.Quiz, scope.Zone.String(), scope.Period.Since.UnixMilli(), scope.Period.AsOf.UnixMilli()}
	r.mu.Lock()
	defer r.mu.Unlock()
	kept, ok := r.limited.Get(key)
	if !ok {
		kept = &keptResults{}
		r.limited.Add(key, kept)
	}
	return kept
}

// forgetErased drops the results of the students who are no longer in a dataset. It waits for an update that is under
// way, which may have read them.
func (r *resultsByScope) forgetErased(ctx context.Context, from store.Store, name string) {
	r.mu.Lock()
	r.limited.Purge()
	r.mu.Unlock()

	r.whole.busy.Lock()
	defer r.whole.busy.Unlock()
	if len(r.whole.students) == 0 {
		return
	}
	var present set.Set[string]
	// If the dataset cannot be read, nobody is present and all is forgotten.
	_ = from.Read(ctx, name, func(reader store.Reader) error {
		ids, err := reader.Roster(store.Roster{})
		present = set.Of(ids)
		return err
	})
	maps.DeleteFunc(r.whole.students, func(id string, _ keptEntry) bool { return present.Lacks(id) })
}

// keptResults has students' results in one scope, by id. Whoever uses it holds busy.
type keptResults struct {
	busy         lock.Mutex
	bankRevision uint64
	students     map[string]keptEntry
}

// startOverUnless forgets everything if the bank has changed, since results name exercises by their places in it.
func (k *keptResults) startOverUnless(bankRevision uint64) {
	if k.students == nil || k.bankRevision != bankRevision {
		k.bankRevision, k.students = bankRevision, map[string]keptEntry{}
	}
}

// keptEntry is one student's results, with what they were made from.
type keptEntry struct {
	results *analysis.Results
	// fingerprint is of their whole history, which last had it at the dataset's revision.
	fingerprint, revision uint64
	isAnswered, isDated   bool
}

func (e keptEntry) has(need depth) bool {
	return e.results != nil && (need == firstAttempts || e.results.IsDiagnosed())
}

// fingerprintOf hashes all that results depend on in a history. Every process gets the same, so it may be stored.
func fingerprintOf(history []dataset.Response) uint64 {
	var fingerprint uint64
	for i := range history {
		r := &history[i]
		mark := uint64(math.Float32bits(r.Score))
		if r.DateOnly {
			mark |= 1 << 32
		}
		fingerprint = hashOfNumbers(fingerprint, hashOf(r.Exercise), hashOf(r.Choice), hashOf(r.Sitting),
			uint64(r.Time), uint64(r.Order), uint64(r.Arrival), mark)
	}
	return fingerprint
}

func hashOfNumbers(numbers ...uint64) uint64 {
	encoded := make([]byte, 0, 64)
	for _, number := range numbers {
		encoded = binary.LittleEndian.AppendUint64(encoded, number)
	}
	return xxhash.Sum64(encoded)
}

func hashOf(text string) uint64 {
	if text == "" {
		return 0
	}
	return xxhash.Sum64String(text)
}

// viewBasis is what a view's figures follow from, so that a view which is made again from the same can keep the
// results of the one before.
type viewBasis struct {
	trained     *model.Snapshot
	bank        *dataset.Dataset
	respondents uint64
}

func basisOf(trained *model.Snapshot, bank, respondents *dataset.Dataset) viewBasis {
	basis := viewBasis{trained: trained, bank: bank}
	var history []dataset.Response
	for student := range respondents.Students {
		history = history[:0]
		for lo, hi := respondents.Span(student); lo < hi; lo++ {
			history = append(history, respondents.Response(lo))
		}
		basis.respondents = hashOfNumbers(basis.respondents, fingerprintOf(history))
	}
	return basis
}
