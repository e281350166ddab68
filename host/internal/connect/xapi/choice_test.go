package xapi_test

import (
	"fmt"
	"strings"
	"testing"

	"cogdiag/host/internal/connect/xapi"
	"cogdiag/host/internal/dataset"
)

// listOf writes options as H5P does. Each is an id, a colon and a text.
func listOf(options ...string) string {
	var written []string
	for _, option := range options {
		id, text, _ := strings.Cut(option, ":")
		written = append(written, fmt.Sprintf(`{"id": %q, "description": {"en-US": %q}}`, id, text))
	}
	return "[" + strings.Join(written, ",") + "]"
}

// choosing decodes a dated answer that has no id, to a question of some type that has these lists of options.
func choosing(t *testing.T, interaction, lists, response string) xapi.Statement {
	t.Helper()
	statements, err := xapi.Decode(fmt.Appendf(nil, `{"actor": {"mbox": "mailto:ada@example.org"},
		"verb": {"id": "http://adlnet.gov/expapi/verbs/answered"}, "timestamp": "2026-10-01T09:00:00Z",
		"object": {"id": "a:b", "definition": {"interactionType": %q, %s}},
		"result": {"success": false, "response": %q}}`, interaction, lists, response))
	if err != nil {
		t.Fatal(err)
	}
	return statements[0]
}

func TestAChoiceIsWhatTheStudentSaw(t *testing.T) {
	fruit := `"choices": ` + listOf("0:<div>Pear</div>\n", "1:Fig &amp; date", "2:Plum", "3:Apple")
	shuffled := `"choices": ` + listOf("3:Apple", "2:Plum", "0:Pear", "1:Fig & date")
	pairs := `"source": ` + listOf("0:Cat", "1:Bee") + `, "target": ` + listOf("0:Insect", "1:Mammal")
	for _, test := range []struct{ interaction, lists, response, want string }{
		{"choice", fruit, "0", "Pear"},
		{"choice", shuffled, "0", "Pear"},
		{"choice", fruit, "1", "Fig & date"},
		{"choice", fruit, "2[,]3", "Apple; Plum"},
		{"choice", shuffled, "3[,]2[,]", "Apple; Plum"},
		{"choice", fruit, "", ""},
		{"choice", fruit, "Cherry", "Cherry"},
		{"choice", `"choices": ` + listOf("0:the", "1:cat", "2:the"), "2[,]1", "cat; the (2)"},
		{"choice", `"choices": ` + listOf(`0:<img src="a.png">`, `1:<img src="b.png">`), "1", "1"},
		{"choice", `"choices": "none"`, "b[,]a", "a; b"},
		{"sequencing", fruit, "2[,]3[,]0", "Plum; Apple; Pear"},
		{"likert", `"scale": ` + listOf("low:Never", "high:Often"), "high", "Often"},
		{"matching", pairs, "0[.]0[,]1[.]1", "Bee → Mammal; Cat → Insect"},
		{"matching", pairs, "1[.]1[,]0[.]0", "Bee → Mammal; Cat → Insect"},
		{"fill-in", fruit, "3[,]2", "3[,]2"},
	} {
		if got := choosing(t, test.interaction, test.lists, test.response).Response.Choice; got != test.want {
			t.Errorf("%q to a %s is %q, want %q", test.response, test.interaction, got, test.want)
		}
	}
}

func TestLongChoicesThatStartAlikeStayApart(t *testing.T) {
	lists := `"choices": ` + listOf("0:"+strings.Repeat("aé", dataset.MaxChoiceBytes), "1:b", "2:c")
	one, other := choosing(t, "choice", lists, "0[,]1").Response, choosing(t, "choice", lists, "0[,]2").Response
	if one.Choice == other.Choice || len(one.Choice) > dataset.MaxChoiceBytes {
		t.Errorf("got %q and %q", one.Choice, other.Choice)
	}
}

func TestRewordingAnOptionMakesNoNewStatement(t *testing.T) {
	idOf := func(option, response string) string {
		return choosing(t, "choice", `"choices": `+listOf(option), response).ID
	}
	if first := idOf("0:Pare", "0"); first != idOf("0:Pear", "0") || first == idOf("1:Pare", "1") {
		t.Error("the id does not follow the response as it was sent")
	}
}
