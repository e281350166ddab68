package moodle

import (
	"slices"
	"testing"

	"cogdiag/host/internal/dataset"
)

func TestAMarkIsReadInAnyLanguageAndRounding(t *testing.T) {
	for _, test := range []struct {
		mark, state string
		maxMark     float64
		want        float32
	}{
		{"1.50", "gradedpartial", 2, 0.75},
		{"1,50", "mangrpartial", 2, 0.75},
		{"0.33", "gradedright", 0.3333333, 1},
		{"2", "gradedright", 1.5, 1},
		{"0.50", "gradedright", 1, 0.5}, // Right at the second try.
		{"-2.00", "gradedwrong", 1, 0},
		{"3.00", "gradedright", 1, 1},
		{"", "gaveup", 1, 0},
		{"", "needsgrading", 1, dataset.Blank},
	} {
		got, err := question{Mark: &test.mark, State: test.state, MaxMark: test.maxMark}.score()
		if got != test.want || err != nil {
			t.Errorf("%v: got %v, %v", test, got, err)
		}
	}
	if _, err := (question{Mark: new("NaN"), MaxMark: 1}).score(); !IsRefusal(err) {
		t.Errorf("no number gave %v", err)
	}
}

func TestShuffledQuestionsGetTheReportsNumbers(t *testing.T) {
	var got []string
	for _, q := range inReportOrder([]question{
		{Slot: 1, Number: "i", HTML: "a description"},
		{Slot: 2, Number: "1a", State: "gradedright", HTML: "a"},
		{Slot: 4, Number: "2", State: "gradedright", HTML: "c"},
		{Slot: 3, Number: "3", Status: "Finished", HTML: "b"},
	}) {
		got = append(got, q.Number+q.HTML)
	}
	if want := []string{"1aa", "2b", "3c"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func formulation(inside string) string {
	return `<div class="formulation clearfix"><h4 class="accesshide">Question text</h4>` + inside + `</div>`
}

func stem(text string) string { return `<div class="qtext">` + text + `</div>` }

func options(first, second string) string {
	const label = `<div data-region="answer-label"><span class="answernumber">`
	return `<fieldset class="ablock"><div class="answer">` + label + `a. </span>` + first + `</div>` +
		`<div class="specificfeedback">Not ` + first + `</div>` +
		label + `b. </span>` + second + `</div></div></fieldset>`
}

func picture(path string) string {
	return stem(`Name it. <img src="https://moodle.example/pluginfile.php/9/question/questiontext/` + path + `">`)
}

func TestAQuestionIsKnownByWhatEveryStudentSees(t *testing.T) {
	typed := func(answer string) string {
		return stem(`Half of 8 is <label class="visually-hidden">Answer</label><input value="` + answer + `">.`)
	}
	cloze := func(answer string) string {
		return `<p>x<sup>2</sup> is <span class="subquestion"><input value="` + answer + `">` +
			`<span class="feedbackspan">Not ` + answer + `</span></span></p>`
	}
	which := stem("Which?")
	for _, test := range []struct {
		kind, one, other, text string
		isSame                 bool
	}{
		{"shortanswer", typed("4"), typed("five"), "Half of 8 is ___ .", true},
		{"multianswer", cloze("4"), cloze("five"), "x^2 is ___", true},
		{"multichoice", which + options("1", "2"), which + options("2", "1"), "Which?", true},
		{"multichoice", which + options("1", "2"), which + options("1", "3"), "Which?", false},
		{"calculated", stem("Add -3.2 and 2"), stem("Add 7 and 2"), "Add -3.2 and 2", true},
		{"numerical", stem("<p>Add 3</p><p>&amp; 2</p>"), stem("Add 7 &amp; 2"), "Add 3 & 2", false},
		{"essay", picture("31/1/77/image.png"), picture("32/4/77/image.png"), "Name it.", true},
		{"essay", picture("31/1/77/image.png"), picture("31/1/78/image.png"), "Name it.", false},
		{"unknown", "What the student wrote", "What another wrote", "", true},
	} {
		key, text := readWording(test.kind, formulation(test.one))
		otherKey, _ := readWording(test.kind, formulation(test.other))
		if text != test.text || (key == otherKey) != test.isSame {
			t.Errorf("%s: %q has the key %q, and the other %q", test.kind, text, key, otherKey)
		}
	}
}
