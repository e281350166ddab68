package message

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

func TestMessagesInJSONAreWordedWhereverTheyAre(t *testing.T) {
	warning := New("day_order", "choose with {option}", Option{"dates", "dmy"}).About("a.csv")
	stored, _ := jsonv1.Marshal(map[string]any{
		"version":  1.50,
		"warnings": []Message{warning},
		"other":    map[string]string{"code": "x", "name": "not a message"},
	})
	document := struct {
		Error  *Message       `json:"error"`
		Result jsontext.Value `json:"result"`
	}{&warning, stored}

	coded := flags
	coded.Coded = true
	for want, voice := range map[string]Voice{
		`"a.csv: choose with --dates dmy"`: flags,
		`{"code":"day_order","arguments":{"option":"--dates dmy"},"message":"a.csv: choose with --dates dmy"}`: coded,
	} {
		got, err := json.Marshal(document, voice.JSONOptions())
		const shape = `{"error":%s,"result":{"other":{"code":"x","name":"not a message"},` +
			`"version":1.5,"warnings":[%[1]s]}}`
		whole := fmt.Sprintf(shape, want)
		if err != nil || string(got) != whole {
			t.Errorf("got %s, %v; want %s", got, err, whole)
		}
	}
}

func TestAStoredSentenceIsReadAsAMessage(t *testing.T) {
	var read []Message
	if err := json.Unmarshal([]byte(`["it has {few} answers", ""]`), &read); err != nil {
		t.Fatal(err)
	}
	if read[0].String() != "it has {few} answers" || read[1].Code != "" {
		t.Errorf("got %+v", read)
	}
}

func TestEveryFaultIsWordedByTheVoice(t *testing.T) {
	fault := Invalid("time", "day_order", "choose with {option}", Option{"dates", "dmy"})
	err := fmt.Errorf("reading: %w", At("a.csv", Faults{fault, Faults{fault}}))
	const each = "a.csv: time: choose with --dates dmy"
	if got := flags.Say(Of(err)); got != "reading: "+each+"; "+each {
		t.Errorf("got %q", got)
	}
	if got := flags.SayEach(Each(err)); len(got) != 2 || got[1] != each {
		t.Errorf("got %q", got)
	}
}
