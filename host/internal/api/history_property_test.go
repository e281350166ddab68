package api_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/service"
)

// sent is a response as a platform writes it.
type sent struct {
	Student  string  `json:"student"`
	Exercise string  `json:"exercise"`
	Score    float64 `json:"score"`
	MaxScore float64 `json:"max_score"`
	Time     string  `json:"time,omitempty"`
	Event    string  `json:"event,omitempty"`
	Choice   string  `json:"choice,omitempty"`
	// arrival counts the requests before the one that first brought it.
	arrival int
}

func (s sent) hasTimeOfDay() bool { return strings.Contains(s.Time, "T") }

func (s sent) milliseconds() int64 {
	if s.Time == "" {
		return 0
	}
	return must(time.Parse(time.RFC3339[:len(s.Time)], s.Time)).UnixMilli()
}

func (s sent) String() string {
	return fmt.Sprintf(responseForm,
		s.Exercise, s.Score, s.MaxScore, s.milliseconds(), s.hasTimeOfDay(), s.Event, s.Choice)
}

// responseForm writes all that is kept of a response, so that one that was sent can be compared with one that is read.
const responseForm = "%s=%v/%v@%d,%t#%s:%s"

func describeResponse(r dataset.Response) string {
	return fmt.Sprintf(responseForm, r.Exercise, r.Mark(), r.FullMarks(), r.Time, r.HasTimeOfDay(), r.Event, r.Choice)
}

// randomTerm sends a server all kinds of responses. It knows which are corrections because it made them so, and keeps
// the true attempts in a plain list.
type randomTerm struct {
	*testServer
	random   *rand.Rand
	attempts []sent
	requests int
	// minutes makes each exact time, and each event, a new one.
	minutes int
}

var termStudents = []string{"007", "Zoë, Jr", "=s"}

// attempt makes up a further attempt, which has an exact time, a bare date or neither.
func (t *randomTerm) attempt() sent {
	t.minutes++
	s := sent{
		Student: termStudents[t.random.IntN(len(termStudents))], Exercise: fmt.Sprint("e", t.random.IntN(3)),
		Score: float64(t.random.IntN(7)) / 2, MaxScore: 3, arrival: t.requests,
	}
	day := time.Date(2026, time.September, 1+t.random.IntN(3), 0, 0, 0, 0, time.UTC)
	switch t.random.IntN(3) {
	case 0:
		s.Time = day.Add(time.Duration(t.minutes) * time.Minute).Format("2006-01-02T15:04:05")
	case 1:
		s.Time = day.Format(time.DateOnly)
	}
	if t.random.IntN(3) == 0 {
		s.Event, s.Choice = fmt.Sprint("event-", t.minutes), "B, surely"
	}
	return s
}

// regrades changes some marks that can be identified, and repeats others. Each is sent with just one of its identities.
func (t *randomTerm) regrades() (again []sent) {
	for i := range t.attempts {
		attempt := &t.attempts[i]
		if attempt.Event == "" && !attempt.hasTimeOfDay() || t.random.IntN(6) > 0 {
			continue
		}
		attempt.Score = float64(t.random.IntN(4))
		regrade := *attempt
		if regrade.Event == "" || regrade.hasTimeOfDay() && t.random.IntN(2) == 0 {
			regrade.Event = ""
		} else {
			regrade.Time = ""
		}
		again = append(again, regrade)
	}
	return again
}

func (t *randomTerm) sendBatch() {
	responses := t.regrades()
	added := 1 + t.random.IntN(6)
	for range added {
		t.attempts = append(t.attempts, t.attempt())
		responses = append(responses, t.attempts[len(t.attempts)-1])
	}
	body := string(must(json.Marshal(map[string]any{"responses": responses})))
	sender := t.with("Idempotency-Key", fmt.Sprint(t.requests))
	for range 1 + t.random.IntN(2) {
		receipt := ask[service.Receipt](sender, post, maths+"/responses", body, http.StatusOK)
		if receipt.Added != added {
			t.tb.Fatalf("a batch with %d attempts gave %+v", added, receipt)
		}
	}
}

// sendFile sends regrades, new attempts, and sometimes all the attempts that nothing identifies once more.
func (t *randomTerm) sendFile() {
	rows := t.regrades()
	whole := t.random.IntN(2) == 0
	for _, attempt := range t.attempts {
		if whole && attempt.Event == "" && !attempt.hasTimeOfDay() {
			rows = append(rows, attempt)
		}
	}
	for range 4 {
		// Only beside the earlier tries of its day is an unidentified row plainly one more.
		if attempt := t.attempt(); attempt.hasTimeOfDay() {
			t.attempts, rows = append(t.attempts, attempt), append(rows, attempt)
		} else if whole && !t.hasEventAt(attempt) {
			attempt.Event, attempt.Choice = "", ""
			t.attempts, rows = append(t.attempts, attempt), append(rows, attempt)
		}
	}
	file := "student,exercise,score,max_score,time,event,choice\n"
	for _, row := range rows {
		file += fmt.Sprintf("%q,%s,%v,%v,%s,%s,%q\n",
			row.Student, row.Exercise, row.Score, row.MaxScore, row.Time, row.Event, row.Choice)
	}
	if len(rows) > 0 {
		sender, body := t.form("responses.csv", file)
		// A regrade may return to an earlier mark, which is a question.
		sender.raw(post, maths+"/files?answer=older=use", body, http.StatusOK)
	}
}

// hasEventAt reports whether a row without an event could be taken for a stored attempt that has one.
func (t *randomTerm) hasEventAt(row sent) bool {
	return slices.ContainsFunc(t.attempts, func(a sent) bool {
		return a.Event != "" && a.Student == row.Student && a.Exercise == row.Exercise && a.Time == row.Time
	})
}

// story writes a student's attempts sitting by sitting, from the rules alone.
func (t *randomTerm) story(student string) string {
	type placed struct {
		time    int64
		arrival int
		sent
	}
	var history []placed
	for _, attempt := range t.attempts {
		if attempt.Student != student {
			continue
		}
		p := placed{time: attempt.milliseconds(), sent: attempt}
		if attempt.Time == "" { // It follows all that had arrived before it.
			p.arrival = attempt.arrival
			for _, other := range t.attempts {
				if other.Student == student && other.arrival < attempt.arrival {
					p.time = max(p.time, other.milliseconds())
				}
			}
		}
		history = append(history, p)
	}
	byPlace := func(a, b placed) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.arrival, b.arrival)) }
	slices.SortStableFunc(history, func(a, b placed) int {
		return cmp.Or(byPlace(a, b), cmp.Compare(a.Exercise, b.Exercise))
	})
	var story strings.Builder
	for i, p := range history {
		if i > 0 && byPlace(history[i-1], p) != 0 {
			story.WriteString("\n")
		}
		fmt.Fprint(&story, p.sent, " ")
	}
	return story.String()
}

func storyIn(data *dataset.Dataset, id string) string {
	var story strings.Builder
	student, _ := data.StudentIndex(id)
	positions := data.History(student)
	for i, position := range positions {
		if i > 0 && data.Responses.Step(int(positions[i-1])) != data.Responses.Step(int(position)) {
			story.WriteString("\n")
		}
		story.WriteString(describeResponse(data.Response(int(position))) + " ")
	}
	return story.String()
}

func (t *randomTerm) checkExport(what string) {
	data := t.export()
	for _, student := range termStudents {
		if got, want := storyIn(data, student), t.story(student); got != want {
			t.tb.Fatalf("%s has this history for %s:\n%s\nwant\n%s", what, student, got, want)
		}
	}
}

func (t *randomTerm) checkListing() {
	var got, want []string
	for _, attempt := range t.attempts {
		if attempt.Student == termStudents[0] {
			want = append(want, fmt.Sprint(attempt.Exercise, attempt.Score, attempt.Event))
		}
	}
	for _, r := range fetch[api.ResponsePage](t.client, maths+"/students/007/responses?limit=1000").Responses {
		got = append(got, fmt.Sprint(r.Exercise, r.Mark.Score, r.Event))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.tb.Fatalf("the store lists %v, want %v", got, want)
	}
}

func TestRandomTermsAgreeWithAPlainListInTheStoreTheExportAndItsReimport(t *testing.T) {
	for seed := range uint64(8) {
		term := &randomTerm{testServer: newTestServer(t), random: rand.New(rand.NewPCG(seed, 14))}
		term.raw(put, maths, "", http.StatusOK)
		term.raw(patch, maths, `{"students": [{"id": "007"}, {"id": "Zoë, Jr"}, {"id": "=s"}], "exercises": [
			{"id": "e0", "concepts": ["c"]},
			{"id": "e1", "concepts": ["c"]},
			{"id": "e2", "concepts": ["c"]}]}`, http.StatusOK)
		for term.requests = 1; term.requests <= 20; term.requests++ {
			switch choice := term.random.IntN(12); {
			case choice == 0:
				term.restart()
			case choice < 5:
				term.sendFile()
			default:
				term.sendBatch()
			}
		}
		term.checkListing()
		term.checkExport(fmt.Sprint("the export of term ", seed))

		archive := term.raw(get, maths+"/files", "", http.StatusOK)
		sender := term.with("Content-Type", "application/zip")
		for _, query := range []string{"", "?replace=true"} {
			sender.raw(post, maths+"/files"+query, archive, http.StatusOK)
			term.checkListing()
			term.checkExport(fmt.Sprintf("term %d, with its export uploaded to /files%s,", seed, query))
		}
		term.stop()
	}
}

func TestUploadingAnExportChangesNothingWhateverMixOfTimesAndOrdersItHas(t *testing.T) {
	c, random := bankServer(t), rand.New(rand.NewPCG(1, 2))
	c.raw(patch, maths, `{"exercises": [{"id": "f", "concepts": ["c"]}]}`, http.StatusOK)
	const students = 40
	for sent := range 6 {
		var answers []string
		for i := range 2 * students {
			place := 100 + 2*sent + i%2
			when := []string{"", "", "2026-09-02", fmt.Sprintf("2026-09-02T09:00:%02dZ", place%100)}[random.IntN(4)]
			const form = `{"student": "%d", "exercise": "%c", "score": %d, "time": %q, "order": %d}`
			answers = append(answers, fmt.Sprintf(form,
				i/2, "ef"[random.IntN(2)], random.IntN(2), when, place*random.IntN(2)))
		}
		c.raw(post, maths+"/responses", batch(answers...), http.StatusOK)
	}
	listings := func() (all []string) {
		for student := range students {
			all = append(all, c.raw(get, fmt.Sprint(maths, "/students/", student, "/responses"), "", http.StatusOK))
		}
		return all
	}
	before := listings()
	archive := c.raw(get, maths+"/files", "", http.StatusOK)
	c.with("Content-Type", "application/zip").raw(post, maths+"/files", archive, http.StatusOK)
	for student, after := range listings() {
		if after != before[student] {
			t.Fatalf("student %d had\n%s\nand now has\n%s", student, before[student], after)
		}
	}
}
