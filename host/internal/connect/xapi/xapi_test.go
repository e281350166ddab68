package xapi_test

import (
	"fmt"
	"strings"
	"testing"

	"cogdiag/host/internal/connect/xapi"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

const plain = `"id": "ABCDEF00-0000-4000-8000-000000000001", "actor": {"mbox": "mailto:ada@example.org"},
	"verb": {"id": "http://adlnet.gov/expapi/verbs/answered"}, "object": {"id": "https://example.org/q"},
	"result": {"success": true}`

// with returns a plain statement in which some fields take the place of its own.
func with(fields string) []byte {
	own := plain
	for _, name := range []string{"id", "actor", "verb", "object", "result"} {
		if strings.HasPrefix(fields, `"`+name+`"`) {
			own = strings.Replace(own, `"`+name+`"`, `"unread"`, 1)
		}
	}
	return []byte("{" + own + "," + fields + "}")
}

func decode(t *testing.T, fields string) xapi.Statement {
	t.Helper()
	statements, err := xapi.Decode(with(fields))
	if err != nil {
		t.Fatalf("%s: %v", fields, err)
	}
	return statements[0]
}

func TestAResultIsAMarkOrNoAnswer(t *testing.T) {
	for result, want := range map[string]string{
		`{"score": {"raw": 3, "max": 4}}`:                            "3/4",
		`{"score": {"raw": 3, "min": 1, "max": 5}}`:                  "2/4",
		`{"score": {"raw": 1, "max": 3, "scaled": 0.3333}}`:          "1/3",
		`{"score": {"raw": 4, "max": 4, "scaled": 0.5}}`:             "2/4",
		`{"score": {"raw": -1, "max": 4}}`:                           "0/4",
		`{"score": {"raw": 0, "max": 4}, "success": true}`:           "0/4",
		`{"score": {"scaled": 0.25}, "success": false}`:              "0.25/1",
		`{"score": {"scaled": -0.5}}`:                                "0/1",
		`{"score": {"raw": 7}, "success": true}`:                     "1/1",
		`{"score": {"max": 5}, "success": true}`:                     "5/5",
		`{"score": null, "success": false}`:                          "0/1",
		`{"success": false, "completion": false, "response": "b"}`:   "0/1",
		`{"success": false, "completion": false}`:                    "no answer",
		`{"score": {"raw": 7}}`:                                      "no answer",
		`{"score": {"raw": 0, "min": 0, "max": 0}, "success": true}`: "no answer",
		`{"score": {"raw": 1, "min": -1e308, "max": 1e308}}`:         "no answer",
		`{"response": "an essay", "completion": true}`:               "no answer",
		`null`: "no answer",
	} {
		statement, got := decode(t, `"result": `+result), "no answer"
		if statement.Kind == xapi.Answer {
			got = fmt.Sprintf("%v/%v", statement.Response.Mark(), statement.Response.FullMarks())
		}
		if got != want {
			t.Errorf("%s is %s, want %s", result, got, want)
		}
	}
}

func TestATimestampIsReadInAnyZone(t *testing.T) {
	const want = "2026-10-01 09:00:00.123 +0000 UTC"
	for _, fields := range []string{
		`"timestamp": "2026-10-01T09:00:00.123Z", "stored": "2026-10-02T00:00:00Z"`,
		`"timestamp": "2026-10-01T11:00:00.123456+02:00"`,
		`"timestamp": "2026-10-01T11:00:00.123+0200"`,
		`"timestamp": "2026-10-01T11:00:00.123+02"`,
		`"timestamp": "2026-10-01T09:00:00.123"`,
		`"stored": "2026-10-01T09:00:00.123Z"`,
	} {
		if got := decode(t, fields).Response.When().String(); got != want {
			t.Errorf("%s is %s", fields, got)
		}
	}
	for _, fields := range []string{
		`"timestamp": null`, `"timestamp": "0001-01-01T00:00:00Z"`, `"timestamp": "2199-01-01T00:00:00Z"`,
	} {
		if response := decode(t, fields).Response; response.Time != 0 {
			t.Errorf("%s is %s", fields, response.When())
		}
	}
}

func TestAnActivityIsAnExerciseThatADatasetCanHold(t *testing.T) {
	long := "https://example.org/" + strings.Repeat("é", dataset.MaxIDBytes)
	first := decode(t, `"object": {"id": "`+long+`1", "definition": {"name": {"fr": "Un", "de": "Eins", "en": " "}}}`)
	second := decode(t, `"object": {"id": "`+long+`2", "definition": {"name": 2, "interactionType": "long-fill-in"}}`)
	one, two := first.Exercise(), second.Exercise()
	if one.ID == two.ID || dataset.CheckID("exercise", one.ID) != nil || one.Text != "Eins" || !two.Subjective {
		t.Errorf("got %+v and %+v", one, two)
	}
}

func TestAnExercisesTextIsPlain(t *testing.T) {
	for description, want := range map[string]string{
		"<p>What is <b>4</b>&nbsp;&times; 3<sup>2</sup>?</p>\n<p>Say why.</p>": "What is 4 × 3^2? Say why.",
		"<p>Find x<sub>2</sub>.</p>": "Find x_2.",

		"Is x<y and y>z, if a&b &copy c?":    "Is x<y and y>z, if a&b &copy c?",
		"Is 1 &lt; 2, Tom &amp; Jo&#039;s?":  "Is 1 < 2, Tom & Jo's?",
		"One<br>two<script>three()</script>": "One two",
		`<img src="a.png" alt="A square">`:   "A square",
		`<img src="a.png">`:                  "The name",
	} {
		statement := decode(t, fmt.Sprintf(`"object": {"id": "a:b",
			"definition": {"name": {"en": "The name"}, "description": {"en-US": %q}}}`, description))
		if got := statement.Exercise().Text; got != want {
			t.Errorf("%q is %q, want %q", description, got, want)
		}
	}
}

func TestTheTotalOfASetOfQuestionsIsNoAnswer(t *testing.T) {
	statement := decode(t, `"object": {"id": "a:b", "definition": {"interactionType": "compound"}}`)
	if statement.Kind != xapi.Unattributable {
		t.Errorf("got %+v", statement)
	}
}

func TestAFaultNamesItsStatementAndField(t *testing.T) {
	for fields, want := range map[string]string{
		`"id": "1"`: "[1].id statement_id_malformed",
		`"id": "abcdef00-0000-4000-8000-000000000002"`:     "[1].id statement_listed_twice",
		`"actor": {"name": "Ada"}`:                         "[1].actor actor_not_identified",
		`"actor": {"mbox": "mailto:a@b", "openid": "a:b"}`: "[1].actor actor_not_identified",
		`"actor": {"mbox": "ada@example.org"}`:             "[1].actor.mbox mailbox_malformed",
		`"actor": {"mbox_sha1sum": "abc"}`:                 "[1].actor.mbox_sha1sum mailbox_hash_malformed",
		`"actor": {"account": {"name": "5"}}`:              "[1].actor.account.homePage blank_id",
		`"verb": {}`:                                       "[1].verb.id blank_id",

		`"verb": {"id": "http://adlnet.gov/expapi/verbs/voided"}`: "[1].object.objectType voiding_needs_reference",

		`"object": {}`:                              "[1].object statement_object_missing",
		`"result": {"score": {"scaled": 75}}`:       "[1].result.score.scaled scaled_out_of_range",
		`"result": {"score": {"min": 2, "max": 1}}`: "[1].result.score.min min_above_max",
		`"timestamp": "yesterday"`:                  "[1].timestamp timestamp_unreadable",
	} {
		first := with(`"id": "ABCDEF00-0000-4000-8000-000000000002"`)
		_, err := xapi.Decode(fmt.Appendf(nil, "[%s,%s]", first, with(fields)))
		if err == nil {
			t.Errorf("%s is taken", fields)
		} else if fault := message.Of(err); fault.Field+" "+fault.Code != want {
			t.Errorf("%s: got %s %s, want %s", fields, fault.Field, fault.Code, want)
		}
	}
}

func FuzzDecodeGivesOnlyResponsesThatCanBeStored(f *testing.F) {
	f.Add(with(`"result": {"score": {"raw": 3, "min": -1, "max": 4, "scaled": 0.8}, "response": "b"}`))
	f.Add(fmt.Appendf(nil, "[%s]", with(`"actor": {"account": {"homePage": "https://a.example", "name": "5"}}`)))
	f.Add(append(with(`"timestamp": "2026-10-01T09:00:00Z"`), "\n{}"...))
	f.Fuzz(func(t *testing.T, body []byte) {
		statements, err := xapi.Decode(body)
		if err != nil {
			return
		}
		for _, statement := range statements {
			statement.Response.Student = statement.Actor.ID
			if faults := statement.Response.Faults(); statement.Kind == xapi.Answer && len(faults) > 0 {
				t.Error(faults)
			}
		}
	})
}
