package service

import (
	"slices"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/connect/xapi"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// The records of an [actorIndex].
const (
	// actorKind leads from an identifier to the id of the student who has it, or to [severalHolders].
	actorKind = "xapi-actor"
	// sharedActorKind lists the holders of such an identifier, under keys that start with its own.
	sharedActorKind = "xapi-shared-actor"
	// actorsIndexedKind has one record: the revision up to which the students have been indexed.
	actorsIndexedKind, actorsIndexedKey = "xapi-indexed", "revision"

	// severalHolders is no student's id, since it is not UTF-8.
	severalHolders = "\xff"
)

// actorIndex finds students by their aliases, so that a new actor does not cost a read of all the students.
//
// Other edits do not keep it. So whatever it finds is checked against the student, and before an actor is taken to be
// new, it catches up with the students who have changed. Each record belongs to a student, and is erased with them.
type actorIndex struct{ store.Editor }

func actorKey(identifier dataset.Alias) string { return platformKey(identifier.Source, identifier.ID) }

// holders returns, for each actor, the indexed students who have one of their identifiers.
func (x actorIndex) holders(actors []xapi.Actor) ([][]dataset.Student, error) {
	identifiers := make([]dataset.Alias, 0, len(actors))
	owners := make([]int, 0, len(actors)) // Each identifier's actor.
	for i, actor := range actors {
		for _, identifier := range actor.Identifiers() {
			identifiers = append(identifiers, identifier)
			owners = append(owners, i)
		}
	}
	byIdentifier, err := x.find(identifiers)
	if err != nil {
		return nil, err
	}
	holders := make([][]dataset.Student, len(actors))
	for i, found := range byIdentifier {
		if holders[owners[i]] == nil { // An actor's first identifier that anybody has decides.
			holders[owners[i]] = found
		}
	}
	return holders, nil
}

// candidate is a student who may have the identifier at a place in a list.
type candidate struct {
	student string
	place   int
}

// find returns the indexed students who have each identifier. One who has the id that their account would get needs no
// record, which saves most of the index's reads and writes.
func (x actorIndex) find(identifiers []dataset.Alias) ([][]dataset.Student, error) {
	found := make([][]dataset.Student, len(identifiers))
	usual := make([]candidate, 0, len(identifiers))
	for place, identifier := range identifiers {
		if !(xapi.Actor{Alias: identifier}).IsMailbox() {
			usual = append(usual, candidate{change.UsualID(identifier.Source, identifier.ID), place})
		}
	}
	if err := x.confirm(found, identifiers, usual); err != nil {
		return nil, err
	}
	var missing []int
	for place := range identifiers {
		if found[place] == nil {
			missing = append(missing, place)
		}
	}
	recorded, err := x.recorded(identifiers, missing)
	if err != nil {
		return nil, err
	}
	return found, x.confirm(found, identifiers, recorded)
}

// recorded returns whom the records name for the identifiers at some places.
func (x actorIndex) recorded(identifiers []dataset.Alias, places []int) ([]candidate, error) {
	keys := make([]string, len(places))
	for i, place := range places {
		keys[i] = actorKey(identifiers[place])
	}
	values, err := x.RecordValues(actorKind, keys)
	if err != nil {
		return nil, err
	}
	candidates := make([]candidate, 0, len(keys))
	for i, value := range values {
		if string(value) == severalHolders {
			shared, err := x.Records(sharedActorKind, store.Span{Prefix: keys[i] + " "})
			if err != nil {
				return nil, err
			}
			for _, record := range shared {
				candidates = append(candidates, candidate{string(record.Value), places[i]})
			}
		} else if value != nil {
			candidates = append(candidates, candidate{string(value), places[i]})
		}
	}
	return candidates, nil
}

// confirm adds to found the candidates who exist and have their identifier.
func (x actorIndex) confirm(found [][]dataset.Student, identifiers []dataset.Alias, candidates []candidate) error {
	ids := make([]string, len(candidates))
	for i, c := range candidates {
		ids[i] = c.student
	}
	students, err := x.Students(ids)
	for _, c := range candidates {
		if len(students) == 0 || students[0].ID != c.student {
			continue
		}
		if slices.Contains(xapi.IdentifiersOf(students[0]), identifiers[c.place]) {
			found[c.place] = append(found[c.place], students[0])
		}
		students = students[1:]
	}
	return err
}

// catchUp indexes the students who have changed since it last did. After an erasure it takes them all, since the
// records that went may have led to others too.
func (x actorIndex) catchUp() error {
	var indexed uint64
	isKept, err := readRecord(x, actorsIndexedKind, actorsIndexedKey, &indexed)
	info := x.Info()
	if err != nil || indexed == info.Revision {
		return err
	}
	var ids []string
	if isKept && info.ErasureRevision <= indexed && indexed < info.Revision {
		ids, err = x.ChangedSince(indexed)
	} else {
		ids, err = x.Roster(store.Roster{})
	}
	if err != nil {
		return err
	}
	students, err := x.Students(ids)
	if err != nil {
		return err
	}
	if err := x.add(students); err != nil {
		return err
	}
	var records recordList
	records.add(actorsIndexedKind, actorsIndexedKey, "", info.Revision)
	return records.put(x)
}

// add indexes stored students. It writes only what the index lacks.
func (x actorIndex) add(students []dataset.Student) error {
	var identifiers []dataset.Alias
	holders := make(map[dataset.Alias][]string, len(students))
	for _, student := range students {
		for _, identifier := range xapi.IdentifiersOf(student) {
			if holders[identifier] == nil {
				identifiers = append(identifiers, identifier)
			}
			holders[identifier] = append(holders[identifier], student.ID)
		}
	}
	indexed, err := x.find(identifiers)
	if err != nil {
		return err
	}
	var records []store.Record
	for i, identifier := range identifiers {
		all := append(idsOf(indexed[i]), holders[identifier]...)
		slices.Sort(all)
		all = slices.Compact(all)
		if len(all) > len(indexed[i]) {
			records = append(records, actorRecords(actorKey(identifier), all)...)
		}
	}
	return x.PutRecords(records)
}

func actorRecords(key string, holders []string) []store.Record {
	if len(holders) == 1 {
		return []store.Record{{Kind: actorKind, Key: key, Student: holders[0], Value: []byte(holders[0])}}
	}
	records := []store.Record{{Kind: actorKind, Key: key, Student: holders[0], Value: []byte(severalHolders)}}
	for _, id := range holders {
		record := store.Record{Kind: sharedActorKind, Key: key + " " + id, Student: id, Value: []byte(id)}
		records = append(records, record)
	}
	return records
}
