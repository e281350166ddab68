package service

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// Batch is responses that a platform sends as they happen.
type Batch struct {
	Dataset string
	// Key names the batch, so that sending it again stores nothing. It may be empty.
	Key       string
	Responses []dataset.Response
	// Faults has what was wrong with each response as it was sent, by its place. The rest is checked all the same.
	Faults map[int]message.Faults
}

// Receipt says that a batch of responses is on disk.
type Receipt struct {
	Responses int `json:"responses" doc:"How many the batch had."`
	Added     int `json:"added" doc:"How many of them are further attempts."`
	Corrected int `json:"corrected" doc:"How many gave a stored response another mark. The rest were stored already."`

	FirstID int64   `json:"first_id" doc:"The added responses' ids count up from this, by their places in the batch."`
	IDs     []int64 `json:"ids,omitempty" doc:"Each response's id, or 0 if it was left out. It is absent if all were added."`

	Repeated bool `json:"repeated" doc:"The batch had been stored under this idempotency key, so nothing was stored."`
	OfErased int  `json:"of_erased_students,omitzero" required:"false" doc:"How many were left out, as erased."`

	Warnings []message.Message `json:"warnings,omitempty"`
}

const appendAction = "append-responses"

// Append stores a batch whole or not at all. A refusal names every fault.
func (s *Service) Append(ctx context.Context, who auth.Identity, batch Batch) (receipt Receipt, err error) {
	edit := store.Edit{Dataset: batch.Dataset, Action: appendAction}
	err = s.edit(ctx, who, edit, func(e store.Editor) error {
		earlier, err := batch.earlierReceipt(e)
		if err != nil {
			return err
		}
		if earlier != nil {
			receipt = *earlier
			return store.ErrUnchanged
		}
		h := editHistories(e)
		if receipt, err = batch.store(h); err != nil {
			return err
		}
		// Batches that only add are too many to list among the changes.
		if receipt.Corrected > 0 {
			if _, err := h.keepChange(who, edit); err != nil {
				return err
			}
		}
		return batch.keepReceipt(e, receipt)
	})
	if receipt.OfErased > 0 {
		receipt.Warnings = []message.Message{message.New("erased_responses_left_out",
			"responses that were left out, as their students have been erased: {count}; "+
				"stop sending them, or readmit a student who has come back", receipt.OfErased)}
	}
	now := time.Now()
	isAhead := func(response dataset.Response) bool { return dataset.IsFarAhead(response.Time, now) }
	if place := slices.IndexFunc(batch.Responses, isAhead); place >= 0 {
		receipt.Warnings = append(receipt.Warnings, message.New("response_in_future", "responses[{place}] is dated in "+
			"the future, so it will count as its student's latest; correct its time if that is a slip", place))
	}
	return receipt, err
}

func (b *Batch) store(h *historyEditor) (Receipt, error) {
	faults, err := b.check(h)
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{Responses: len(b.Responses), FirstID: h.NewResponseIDs(len(b.Responses))}
	responses, err := withCurrentIDs(h, b.Responses)
	if err != nil {
		return Receipt{}, err
	}
	// A platform cannot be asked about the erased, and a refusal would lose the other students' answers.
	erased, err := absentErased(h, len(responses), func(i int) dataset.Student {
		return dataset.Student{ID: responses[i].Student}
	})
	if err != nil {
		return Receipt{}, err
	}
	arriving, places := foldEvents(responses, erased, receipt.FirstID, faults)
	matches, reused, err := h.match(arriving)
	if err != nil {
		return Receipt{}, err
	}
	for _, i := range reused {
		place := int(arriving[i].ID - receipt.FirstID)
		faults[place] = append(faults[place], dataset.EventReused(arriving[i].Event))
	}
	for i, match := range matches {
		if match.Stored == nil {
			continue
		}
		if err := match.Stored.CheckCorrection(arriving[i]); err != nil {
			place := int(arriving[i].ID - receipt.FirstID)
			faults[place] = append(faults[place], err)
		}
	}
	if len(faults) > 0 {
		return Receipt{}, listFaults(faults)
	}

	if err := addStudentsOf(h, arriving); err != nil {
		return Receipt{}, err
	}
	if err := h.apply(arriving, matches); err != nil {
		return Receipt{}, err
	}
	receipt.Added, receipt.Corrected = h.added, h.corrected
	if receipt.Added < receipt.Responses {
		for _, place := range places {
			if place == leftOut {
				receipt.OfErased++
				receipt.IDs = append(receipt.IDs, 0)
				continue
			}
			id := arriving[place].ID
			if stored := matches[place].Stored; stored != nil {
				id = stored.ID
			}
			receipt.IDs = append(receipt.IDs, id)
		}
	}
	h.SetDetail(h.detail() + countDetail("responses of erased students left out", receipt.OfErased))
	return receipt, nil
}

// addStudentsOf adds the students who are new.
func addStudentsOf(e store.Editor, responses []dataset.Response) error {
	ids := make([]string, len(responses))
	for i := range responses {
		ids[i] = responses[i].Student
	}
	return e.AddMissingStudents(ids)
}

// check returns the faults of each response that has any, by its place.
func (b *Batch) check(r store.Reader) (map[int]message.Faults, error) {
	faults := map[int]message.Faults{}
	students := make([]string, len(b.Responses))
	for i, response := range b.Responses {
		students[i] = response.Student
	}
	respelt, err := respeltStudents(r, students)
	if err != nil {
		return nil, err
	}
	for i, response := range b.Responses {
		own := slices.Concat(b.Faults[i], response.Faults())
		if dataset.CheckID("student", response.Student) == nil {
			if err := checkNewID("student", response.Student); err != nil {
				stored, readErr := r.Students([]string{response.Student})
				if readErr != nil {
					return nil, readErr
				}
				if len(stored) == 0 {
					own = append(own, err)
				}
			}
		}
		if first, ok := respelt[response.Student]; ok {
			own = append(own, respeltID("student", response.Student, first))
		}
		_, known := r.Bank().ExerciseIndex(response.Exercise)
		if !known && dataset.CheckID("exercise", response.Exercise) == nil {
			own = append(own, unknownExercise(response.Exercise, b.Dataset))
		}
		if len(own) > 0 {
			faults[i] = own
		}
	}
	return faults, nil
}

// listFaults keeps the first fault of each field, since a value that could not be read also fails the later checks.
func listFaults(byPlace map[int]message.Faults) error {
	var all message.Faults
	for _, place := range slices.Sorted(maps.Keys(byPlace)) {
		blamed := set.Set[string]{}
		for _, fault := range byPlace[place] {
			if field := message.Of(fault).Field; blamed.Lacks(field) {
				blamed[field] = true
				all = append(all, Within("responses", place, "", fault))
			}
		}
	}
	return all.Err()
}

// leftOut is the place of an erased student's response among the folded ones.
const leftOut = -1

// foldEvents numbers the responses from firstID, and lets each that repeats an event correct the first that has it.
// places says which of the folded ones stands for each. An event on two different answers is added to faults.
func foldEvents(
	responses []dataset.Response, erased set.Set[string], firstID int64, faults map[int]message.Faults,
) (folded []dataset.Response, places []int) {
	folded, places = make([]dataset.Response, 0, len(responses)), make([]int, len(responses))
	byEvent := map[string]int{}
	for i, response := range responses {
		place, seen := byEvent[response.Event]
		switch {
		case erased.Has(response.Student):
			place = leftOut
		case !seen:
			place, response.ID = len(folded), firstID+int64(i)
			folded = append(folded, response)
			if response.Event != "" {
				byEvent[response.Event] = place
			}
		case folded[place].Student == response.Student && folded[place].Exercise == response.Exercise:
			if err := folded[place].CheckCorrection(response); err != nil {
				faults[i] = append(faults[i], err)
			}
			folded[place] = folded[place].CorrectedBy(response)
		default:
			faults[i] = append(faults[i], dataset.EventReused(response.Event))
		}
		places[i] = place
	}
	return folded, places
}

// keptReceipt is a receipt with a hash of its batch. One from a store of format 1 has only its first id.
type keptReceipt struct {
	Receipt
	Digest []byte `json:"digest"`
}

// earlierReceipt returns nil unless the batch has been stored before under its key.
func (b *Batch) earlierReceipt(e store.Editor) (*Receipt, error) {
	if b.Key == "" || len(b.Faults) > 0 {
		return nil, nil
	}
	encoded, err := e.Receipt(b.Key)
	if err != nil || encoded == nil {
		return nil, err
	}
	kept := keptReceipt{Receipt: Receipt{Responses: len(b.Responses), Added: len(b.Responses)}, Digest: b.digest()}
	if err := json.Unmarshal(encoded, &kept); err != nil {
		return nil, err
	}
	if !bytes.Equal(kept.Digest, b.digest()) {
		return nil, message.Conflict("idempotency_key_reused",
			"this idempotency key came with other responses before; give each batch its own")
	}
	kept.Repeated = true
	return &kept.Receipt, nil
}

func (b *Batch) keepReceipt(e store.Editor, receipt Receipt) error {
	if b.Key == "" {
		return nil
	}
	encoded, err := json.Marshal(keptReceipt{receipt, b.digest()})
	if err != nil {
		return err
	}
	return e.PutReceipt(b.Key, encoded)
}

func (b *Batch) digest() []byte {
	var all []byte
	for _, r := range b.Responses {
		for _, text := range [...]string{r.Student, r.Exercise, r.Event, r.Choice} {
			all = binary.AppendUvarint(all, uint64(len(text)))
			all = append(all, text...)
		}
		all = binary.LittleEndian.AppendUint32(all, math.Float32bits(r.Score))
		all = binary.AppendVarint(all, r.Time)
		all = binary.AppendVarint(all, r.Order)
	}
	sum := sha256.Sum256(all)
	return sum[:]
}
