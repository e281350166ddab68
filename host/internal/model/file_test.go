package model_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"cogdiag/host/internal/dataset"
	. "cogdiag/host/internal/model"
	"cogdiag/sdk"
)

func TestTheCardListsWhatWasLeftOut(t *testing.T) {
	data := with(school(), func(b *dataset.Builder) {
		check(b.AddExercise(dataset.Exercise{ID: "unanswered", Concepts: []string{"untested"}}))
		check(b.AddExercise(dataset.Exercise{ID: "untagged"}))
		for range 3 {
			check(b.AddResponse(dataset.Response{Student: "late", Exercise: "untagged", Score: 1}))
		}
	})
	s := newPlain().open(t, "factors", data)
	card := s.Model().Card
	got := fmt.Sprint(card.UnansweredExercises, card.UntestedConcepts, card.UntaggedExercises,
		card.SetAside, card.Exercises, card.Concepts)
	const want = "[unanswered] [untested] [untagged] 0 61 3"
	if got != want || len(card.Warnings()) != 3+len(card.Concerns) {
		t.Errorf("the card has %s, want %s; its warnings are %q", got, want, card.Warnings())
	}
	rows := must(diagnose(t, s, data, Filter{Students: []string{"late"}}))
	if len(rows) != 4 || !(rows[[2]string{"late", "untested"}][1] > 0) {
		t.Errorf("what was left out must be diagnosed, and the hidden concept not: %v", rows)
	}
}

func TestABadFileIsRefusedWithItsCause(t *testing.T) {
	file := must(newPlain().train(t, "factors", school())).Encode()
	newer := slices.Clone(file)
	binary.LittleEndian.PutUint32(newer[len(Magic):], FormatVersion+1)
	for cause, bad := range map[string][]byte{
		"empty":               nil,
		"not a cogdiag model": []byte("student,exercise\n"),
		"upgrade":             newer,
		"checksum":            append(slices.Clone(file), '\n'),
	} {
		_, err := Decode(bad)
		wantError(t, err, cause)
	}
	for position := 1; position < len(file); position += 1 + position/8 {
		_, err := Decode(file[:position])
		wantError(t, err, "truncated")
		flipped := slices.Clone(file)
		flipped[position] ^= 1
		if _, err := Decode(flipped); sdk.CodeOf(err) != sdk.CodeInvalid {
			t.Fatalf("a change to byte %d gave %v", position, err)
		}
	}
}

func TestAnotherStateVersionIsRefusedByName(t *testing.T) {
	p := newPlain()
	trained := must(p.train(t, "plain", school()))
	p.Description.StateVersion++
	_, err := trained.Open(t.Context(), p.Runtime())
	wantError(t, err, "state version 1 of plain", "version 2")
}

func TestSaveReplacesOnlyAModel(t *testing.T) {
	dir, trained := t.TempDir(), must(newPlain().train(t, "factors", school()))
	path, other := filepath.Join(dir, "model"), filepath.Join(dir, "responses.csv")
	check(trained.Save(path))
	check(trained.Save(path))
	if must(Load(path)).Digest() != trained.Digest() {
		t.Error("another model was read back")
	}
	check(os.WriteFile(other, []byte("student"), 0o600))
	wantError(t, trained.Save(other), "is not a model")
	wantError(t, trained.Save(dir), "is not a file")
	wantError(t, trained.Save(filepath.Join(dir, "missing", "model")), "no folder")
	if entries := must(os.ReadDir(dir)); len(entries) != 2 {
		t.Errorf("the folder has %v", entries)
	}
}

func TestAModelThatHoldsStudentsIsSavedPrivately(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no permission bits")
	}
	p, dir := newPlain(), t.TempDir()
	p.Description.Capabilities.HoldsStudents = true
	trained, replaced := must(p.train(t, "plain", school())), filepath.Join(dir, "replaced")
	check(must(p.train(t, "factors", school())).Save(replaced))
	for _, path := range []string{filepath.Join(dir, "fresh"), replaced} {
		check(trained.Save(path))
		if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o600 {
			t.Errorf("%s has mode %o", path, mode)
		}
	}
}

func TestAModelDependsOnTheAnswersAlone(t *testing.T) {
	eachKind(t, func(t *testing.T, name string) {
		data := school()
		first := must(newPlain().train(t, name, data))
		reordered := with(data, func(b *dataset.Builder) {
			check(b.AddStudent(dataset.Student{ID: "!absent", Name: "Absent"}))
		})
		if second := must(newPlain().train(t, name, reordered)); !bytes.Equal(first.Encode(), second.Encode()) {
			t.Error("the order of rows, or a student with no answers, changed the file")
		}
		for _, student := range data.Students {
			if bytes.Contains(first.Encode(), []byte(`"`+student.ID+`"`)) ||
				bytes.Contains(first.Encode(), []byte(first.StudentKey(student.ID))) {
				t.Fatalf("the file names student %s", student.ID)
			}
		}
		held := first.Card.HeldOut
		if held.Responses < 50 || held.Responses > 100 || held.LogLoss > 0.69 || held.LogLoss < 0.3 {
			t.Errorf("of 1,500 responses, the card has %+v", held)
		}
	})
}

func TestARefusalNamesAModelThatFits(t *testing.T) {
	partial := with(school(), func(b *dataset.Builder) {
		check(b.AddResponse(dataset.Response{Student: "late", Exercise: school().Exercises[0].ID, Score: 0.5}))
	})
	for reason, limit := range map[string]func(*sdk.Description){
		"at most 2 concepts, and there are 3": func(d *sdk.Description) { d.Limits.MaxConcepts = 2 },
		"at most 1 concepts an exercise":      func(d *sdk.Description) { d.Limits.MaxTags = 1 },
		"partial credit":                      func(d *sdk.Description) { d.Capabilities.PartialCredit = false },
	} {
		p := newPlain()
		limit(&p.Description)
		_, err := p.train(t, "plain", partial)
		wantError(t, err, reason, "fits: factors")
	}
}
