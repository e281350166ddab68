package dataset

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func buildFrom(t *testing.T, responses []Response) *Dataset {
	t.Helper()
	var builder Builder
	for _, response := range responses {
		response.Student = "s"
		if err := builder.AddResponse(response); err != nil {
			t.Fatal(err)
		}
	}
	data, err := builder.Build()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// story writes the first student's history as exercises and scores, with a space between sittings.
func story(data *Dataset) string {
	var text strings.Builder
	var last int32
	for _, position := range data.History(0) {
		step := optional(data.Responses.Order, int(position))
		if text.Len() > 0 && step != last {
			text.WriteString(" ")
		}
		response := data.Response(int(position))
		fmt.Fprint(&text, response.Exercise, response.Score)
		last = step
	}
	return text.String()
}

func TestTheOrderOfAHistory(t *testing.T) {
	for name, c := range map[string]struct {
		responses []Response
		want      string
	}{
		"a file with no times is one sitting, and tries keep their rows' order": {
			[]Response{{Exercise: "b", Score: 1}, {Exercise: "a"}, {Exercise: "b"}}, "a0b1b0",
		},
		"times decide, and an order breaks their ties": {
			[]Response{
				{Exercise: "a", Time: 9, Order: 1},
				{Exercise: "b", Time: 5, Order: 3},
				{Exercise: "c", Time: 5, Order: 2},
			}, "c0 b0 a0",
		},
		"in a file, an undated answer comes first": {
			[]Response{{Exercise: "a", Time: 9}, {Exercise: "b", Time: 5}, {Exercise: "c"}}, "c0 b0 a0",
		},
		"an order places an undated answer among dated ones": {
			[]Response{
				{Exercise: "a", Time: 9, Order: 3},
				{Exercise: "b", Time: 5, Order: 1},
				{Exercise: "c", Order: 2},
			}, "b0 c0 a0",
		},
		"an undated answer follows what arrived before it": {
			[]Response{
				{Exercise: "d", Time: 5, Arrival: 1}, {Exercise: "c", Arrival: 2}, {Exercise: "b", Arrival: 3},
				{Exercise: "a", Arrival: 3}, {Exercise: "e", Time: 9, Arrival: 4},
			}, "d0 c0 a0b0 e0",
		},
		"answers that share a time are one sitting, whenever they arrive": {
			[]Response{
				{Exercise: "b", Time: 5, Arrival: 1},
				{Exercise: "a", Time: 5, Arrival: 2},
				{Exercise: "c", Arrival: 3},
			}, "a0b0 c0",
		},
		"a stated order outranks arrival": {
			[]Response{
				{Exercise: "a", Order: 7, Arrival: 1},
				{Exercise: "b", Order: 5, Arrival: 2},
				{Exercise: "c", Arrival: 3},
			}, "b0 a0 c0",
		},
		"a second row with one event corrects the first, in its place": {
			[]Response{
				{Exercise: "a", Event: "x", Time: 5},
				{Exercise: "a", Time: 7},
				{Exercise: "a", Event: "x", Score: 1},
			}, "a1 a0",
		},
	} {
		if got := story(buildFrom(t, c.responses)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnUndatedAnswerIsInThePeriodOfTheOneBeforeIt(t *testing.T) {
	data := buildFrom(t, []Response{
		{Exercise: "a", Arrival: 1}, {Exercise: "b", Time: 1000, Arrival: 2},
		{Exercise: "c", Time: 3000, Arrival: 3}, {Exercise: "d", Arrival: 4},
	})
	between := time.UnixMilli(2000)
	for want, period := range map[string]Period{"a0 b0": {AsOf: between}, "c0 d0": {Since: between}} {
		if cut, err := data.During(period); err != nil || story(cut) != want {
			t.Errorf("got %q, %v; want %q", story(cut), err, want)
		}
	}
}

func TestAMarkComesBackAsItWasWritten(t *testing.T) {
	for _, c := range [][2]float64{{1, 3}, {2.5, 4}, {0.1, 0.3}, {0.3, 0.3}, {7, 9}, {0, 5}, {33.33, 100}} {
		if got := (Response{Score: Share(c[0], c[1]), MaxScore: float32(c[1])}).Mark(); got != c[0] {
			t.Errorf("%v out of %v came back as %v", c[0], c[1], got)
		}
	}
}
