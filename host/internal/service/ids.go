package service

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// checkNewID refuses an id that an export could not give back. It is not cleaned as a file's would be, since its
// sender would then ask for it in vain. An id that is stored already is not checked again.
func checkNewID(field, id string) error {
	cleaned, err := ingest.CleanID(field, id)
	switch {
	case err != nil:
		return err
	case cleaned != id:
		return message.Invalid(field, "id_padded",
			"the id {id:q} has a space or a line end that a file would drop; send it as {cleaned:q}", id, cleaned)
	default:
		return nil
	}
}

// checkNewListedID is checkNewID for a concept or a group, which a file lists with others in one cell.
func checkNewListedID(field, id string) error {
	if strings.Contains(id, "|") {
		return message.Invalid(field, "new_id_has_separator",
			"{id:q} contains |, which separates ids in a file; rename it", id)
	}
	return checkNewID(field, id)
}

// otherSpellings returns an id with its accents stored the other way, as one character or as two. A file takes them
// all for one id.
func otherSpellings(id string) []string {
	var others []string
	for _, spelling := range [...]string{norm.NFC.String(id), norm.NFD.String(id)} {
		if spelling != id {
			others = append(others, spelling)
		}
	}
	return others
}

// respeltStudents finds the new ids that are another spelling of a stored student's, or of an earlier one in the list.
// It gives that first spelling for each.
func respeltStudents(r store.Reader, ids []string) (map[string]string, error) {
	var accented, spellings []string
	checked := set.Set[string]{}
	for _, id := range ids {
		if others := otherSpellings(id); len(others) > 0 && checked.Lacks(id) {
			checked[id] = true
			accented = append(accented, id)
			spellings = append(spellings, id)
			spellings = append(spellings, others...)
		}
	}
	found, err := r.Students(spellings)
	if err != nil {
		return nil, err
	}
	stored := set.Of(idsOf(found))
	respelt := map[string]string{}
	firstOf := map[string]string{} // The spelling that counts, by the composed form.
	for _, id := range accented {
		composed := norm.NFC.String(id)
		own := append([]string{id}, otherSpellings(id)...)
		if place := slices.IndexFunc(own, stored.Has); place >= 0 {
			firstOf[composed] = own[place]
		} else if firstOf[composed] == "" {
			firstOf[composed] = id
		}
		if firstOf[composed] != id {
			respelt[id] = firstOf[composed]
		}
	}
	return respelt, nil
}

func respeltID(field, id, first string) error {
	return message.Invalid(field, "id_respelt",
		"{id:q} differs from another id only in how its accents are encoded, so a file would take the two for one; "+
			"send it as {first}", id, strconv.QuoteToASCII(first))
}

func unknownExercise(id, name string) error {
	return message.Invalid("exercise", "exercise_not_in_dataset",
		"{exercise:q} is not in the dataset {dataset}; correct the id, or add the exercise", id, name)
}
