package text

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// The kinds of item, as files name them.
const (
	exerciseKind = "exercise"
	conceptKind  = "concept"
)

// vectorFile is the vectors of some items, from a table with the columns kind, id and vector.
type vectorFile struct {
	// current is the fingerprint of the vectors as they are now.
	current fingerprint
	all     tensor.Matrix
	// unread is Pending for each exercise that has no row.
	unread  []Reason
	items   Items
	profile *config.Profile
}

const fileIdentity = "file"

type itemKey struct{ kind, id string }

// openFile needs a vector for each exercise. A concept without one takes the mean of its exercises'.
func openFile(profile *config.Profile, items Items, trained *fingerprint) (*vectorFile, error) {
	f := &vectorFile{
		current: fingerprint{Profile: profile.Name, Identity: fileIdentity},
		unread:  make([]Reason, items.len()), items: items, profile: profile,
	}
	if trained != nil {
		f.current.ProbeOf = trained.ProbeOf
	} else if len(items.Exercises) > 0 {
		f.current.ProbeOf = items.Exercises[0].ID
	}
	wanted := map[itemKey]bool{{exerciseKind, f.current.ProbeOf}: true}
	for row := range items.len() {
		kind, id := items.Key(row)
		wanted[itemKey{kind, id}] = true
	}
	vectors, width, err := readVectors(profile.Vectors, wanted)
	if err != nil {
		return nil, inProfile(profile, err)
	}
	f.current.Probe = vectors[itemKey{exerciseKind, f.current.ProbeOf}]
	if trained != nil && f.current.Probe == nil && trained.ProbeOf != "" {
		return nil, inProfile(profile, message.Invalid(profile.Vectors, "vectors_lack_probe",
			"no row for exercise {exercise:q}, which shows that the vectors are those of training; "+
				"keep its row, or retrain", trained.ProbeOf))
	}
	if err := f.current.check(trained, true); err != nil {
		return nil, inProfile(profile, err)
	}
	f.arrange(vectors, width)
	if missing := slices.Index(f.unread, Pending); missing >= 0 && trained == nil {
		return nil, f.noRow(items.Exercises[missing].ID)
	}
	return f, nil
}

// arrange puts the file's vectors in the order of the items, and marks the exercises that have none.
func (f *vectorFile) arrange(vectors map[itemKey][]float32, width int) {
	f.all = tensor.New(f.items.len(), width)
	rows := f.items.features(f.all, nil)
	sums := map[string][]float32{} // The rows of the concepts that the file lacks.
	for i, concept := range f.items.Concepts {
		if copy(rows.Concepts.Row(i), vectors[itemKey{conceptKind, concept.ID}]) == 0 {
			sums[concept.ID] = rows.Concepts.Row(i)
		}
	}
	for i, exercise := range f.items.Exercises {
		if copy(rows.Exercises.Row(i), vectors[itemKey{exerciseKind, exercise.ID}]) == 0 {
			f.unread[i] = Pending
		}
		for _, id := range exercise.Concepts {
			if sum := sums[id]; sum != nil {
				kernel.Add(sum, sum, rows.Exercises.Row(i))
			}
		}
	}
	for _, sum := range sums {
		normalise(sum)
	}
}

func (f *vectorFile) noRow(exercise string) error {
	return inProfile(f.profile, message.Invalid(f.profile.Vectors, "vectors_lack_exercise",
		"no row for exercise {exercise:q}; add its vector", exercise))
}

// readVectors returns the wanted vectors at length 1.
func readVectors(path string, wanted map[itemKey]bool) (vectors map[itemKey][]float32, width int, err error) {
	vectors = map[itemKey][]float32{}
	err = ingest.ReadColumns(path, []string{"kind", "id", "vector"}, func(cells []string) error {
		key := itemKey{strings.ToLower(cells[0]), cells[1]}
		if key.kind != exerciseKind && key.kind != conceptKind {
			return message.Invalid("kind", "vectors_kind_unknown",
				"{kind:q} is not known; write "+exerciseKind+" or "+conceptKind, cells[0])
		}
		if !wanted[key] {
			return nil
		}
		vector, err := parseVector(cells[2])
		width = cmp.Or(width, len(vector))
		switch {
		case err != nil:
			return err
		case len(vector) != width:
			return message.Invalid("vector", "vectors_widths_differ",
				"{count} numbers where earlier rows have {width}; take all vectors from one model", len(vector), width)
		case vectors[key] != nil && !slices.Equal(vectors[key], vector):
			return message.Invalid("", "vectors_disagree",
				"{kind} {id:q} has another vector in an earlier row; keep one of them", key.kind, key.id)
		}
		vectors[key] = vector
		return nil
	})
	return vectors, width, err
}

// parseVector reads numbers as NumPy, Python or JSON print a list of them.
func parseVector(cell string) ([]float32, error) {
	if decimalComma.MatchString(cell) {
		return nil, message.Invalid("vector", "vector_decimal_commas",
			"its numbers seem to have decimal commas; write them with points")
	}
	var vector []float32
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",[]", r) }
	for field := range strings.FieldsFuncSeq(cell, isSeparator) {
		value, err := strconv.ParseFloat(field, 32)
		if err != nil {
			return nil, message.Invalid("vector", "vector_not_numbers",
				"{value:q} is not a number; write out every number, with spaces or commas between", field)
		}
		vector = append(vector, float32(value))
	}
	if length := float64(norm(vector)); length == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
		return nil, message.Invalid("vector", "vector_empty", "it is empty, zero or not finite; compute it again")
	}
	normalise(vector)
	return vector, nil
}

// decimalComma finds a comma inside a number that a space ends.
var decimalComma = regexp.MustCompile(`^[^.]*\d,\d+\s+-?\d`)

func (f *vectorFile) fingerprint() fingerprint { return f.current }

func (f *vectorFile) reasons() []Reason { return f.unread }

func (f *vectorFile) vectors(_ context.Context, rows []int32) (tensor.Matrix, error) {
	vectors := f.all.TakeRows(rows)
	for _, row := range rows {
		if f.unread[row] != "" {
			return vectors, f.noRow(f.items.Exercises[row].ID)
		}
	}
	return vectors, nil
}
