package text

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/dataset"
	"cogdiag/internal/providertest"
)

// trainedOn returns a source whose profile is a fake provider, and a basis from it.
func trainedOn(t *testing.T) (*Source, *providertest.Server, *Basis) {
	t.Helper()
	source, server := newSource(t), providertest.Start(t, quirks{})
	configure(t, source, served, server.URL)
	basis, _ := fit(t, source, numbered(0, 64), 8)
	return source, server, basis
}

func newcomers(t *testing.T, source *Source, basis *Basis, items Items) (Features, Arrival) {
	t.Helper()
	features, arrival, err := source.Newcomers(t.Context(), basis, items)
	if err != nil {
		t.Fatal(err)
	}
	return features, arrival
}

func wantGaps(t *testing.T, got []Gap, reason Reason, ids ...string) {
	t.Helper()
	var want []Gap
	for _, id := range ids {
		want = append(want, Gap{exerciseKind, id, reason})
	}
	if !slices.Equal(got, want) {
		t.Errorf("the gaps are %v, want %v", got, want)
	}
}

func awaitArrival(t *testing.T, arrival Arrival) {
	t.Helper()
	select {
	case <-arrival.settled:
	case <-time.After(time.Minute):
		t.Fatal("the text never came")
	}
}

func TestNewcomersGoWithoutTextAndGetItLater(t *testing.T) {
	source, server, basis := trainedOn(t)
	source.Cache = nil // As in a stateless server.
	for i, outage := range []struct {
		quirks quirks
		reason Reason
	}{
		{quirks{Key: "revoked"}, Pending},
		{quirks{Weights: 1}, Changed},
		{quirks{Down: &providertest.Refusal{Status: http.StatusServiceUnavailable, Body: "Loading model"}}, Pending},
	} {
		source.Patience = CommandPatience
		if outage.quirks.Down != nil {
			source.Patience = Patience{Silence: 50 * time.Millisecond}
		}
		server.Reset(outage.quirks)
		items := numbered(100+i, 1)
		features, arrival := newcomers(t, source, basis, items)
		wantGaps(t, features.Gaps, outage.reason, items.Exercises[0].ID)
		if arrival.HasCome() {
			t.Error("the text is said to have come")
		}

		server.Reset(quirks{})
		awaitArrival(t, arrival)
		features, _ = newcomers(t, source, basis, items)
		want, err := source.Features(t.Context(), basis, items)
		if err != nil || !reflect.DeepEqual(features, want) {
			t.Errorf("after outage %d the features are %v, want %v (%v)", i, features, want, err)
		}
	}
}

func TestAHungProviderIsWaitedForOnce(t *testing.T) {
	source, server, basis := trainedOn(t)
	server.Reset(quirks{Down: &providertest.Refusal{}})
	source.Patience = Patience{Silence: 100 * time.Millisecond}
	for i := range 50 {
		features, _ := newcomers(t, source, basis, numbered(100+i, 1))
		wantGaps(t, features.Gaps, Pending, fmt.Sprint(100+i))
	}
	source.Close()
	if requests := server.Reset(quirks{}); len(requests) > 1 {
		t.Errorf("50 questions made %d requests", len(requests))
	}
}

func TestWhatWasReadOutlastsProviderAndProfile(t *testing.T) {
	source, server, basis := trainedOn(t)
	before, _ := newcomers(t, source, basis, numbered(100, 2))
	server.Close()

	restarted := NewSource(nil)
	t.Cleanup(restarted.Close)
	restarted.Cache = source.Cache
	if after, _ := newcomers(t, restarted, basis, numbered(100, 2)); !reflect.DeepEqual(after, before) {
		t.Errorf("the features went from %v to %v", before, after)
	}
	partly, _ := newcomers(t, restarted, basis, numbered(100, 3))
	wantGaps(t, partly.Gaps, Pending, "102")
}

func TestTrainingOnCachedTextsNeedsNoProvider(t *testing.T) {
	source, server, before := trainedOn(t)
	server.Close()
	if after, _ := fit(t, source, numbered(0, 64), 8); !reflect.DeepEqual(after, before) {
		t.Error("with the provider down, the same texts gave another basis")
	}
	_, _, err := source.Fit(t.Context(), Request{Items: numbered(0, 65)}, 8)
	mustSay(t, err, "cannot be reached")
}

func TestOneRefusedTextDoesNotStopTheRest(t *testing.T) {
	source, server := newSource(t), providertest.Start(t, quirks{Filtered: "poison"})
	configure(t, source, served, server.URL)
	items := numbered(0, 66)
	items.Exercises[7].Text = "Which poison is the strongest?"
	for i := 5; i <= 7; i++ {
		items.Exercises[i].Concepts = []string{"c"}
	}
	basis, features := fit(t, source, items, 8)
	wantGaps(t, features.Gaps, Refused, "7")
	for j, got := range features.Exercises.Row(7) {
		mean := (features.Exercises.At(5, j) + features.Exercises.At(6, j)) / 2
		if !near([]float32{got}, []float32{mean}) {
			t.Errorf("feature %d is %v, and the mean of its concept %v", j, got, mean)
		}
	}
	if said := Warnings(features.Gaps); len(said) != 1 || !strings.Contains(said[0].String(), `"7"`) {
		t.Errorf("the warnings are %v", said)
	}

	later := numbered(100, 5)
	later.Exercises[3].Text = "More poison"
	for asked := range 2 {
		server.Reset(quirks{Filtered: "poison"})
		added, _ := newcomers(t, source, basis, later)
		wantGaps(t, added.Gaps, Refused, "103")
		if requests := server.Reset(quirks{Filtered: "exercise"}); asked > 0 && len(requests) > 0 {
			t.Error("the refused text was sent again")
		}
	}
	_, _, err := source.Fit(t.Context(), Request{Items: numbered(200, 64)}, 8)
	mustSay(t, err, "refuses most")
}

func TestOneFilteredRefinementDoesNotStopTheRest(t *testing.T) {
	source, server := newSource(t), providertest.Start(t, quirks{Filtered: "poison"})
	configure(t, source, "refiner = 'chat'\n[profiles.chat]\n"+served, server.URL)
	exercises := []dataset.Exercise{{ID: "a", Text: "A poison"}, {ID: "b", Text: "A cure"}}
	request := Request{Items: Items{Exercises: exercises}}
	prepared, err := source.Prepare(t.Context(), request)
	if err != nil || prepared.Entries[0].Refined != "" || prepared.Entries[1].Refined == "" {
		t.Fatalf("got %+v, %v", prepared, err)
	}
	wantGaps(t, prepared.Gaps, Unrefined, "a")

	server.Reset(quirks{Key: "another"})
	_, err = source.Prepare(t.Context(), request)
	mustSay(t, err, "refused the key")
}

func TestARowThatIsAddedToAFileOfVectorsIsFound(t *testing.T) {
	source := NewSource(nil)
	t.Cleanup(source.Close)
	configure(t, source, "vectors = 'vectors.csv'")
	save := func(count int) {
		rows := "kind,id,vector\n"
		for i := range count {
			rows += fmt.Sprintf("exercise,%d,%v\n", i, providertest.Vector(0, fmt.Sprint(i)))
		}
		write(t, filepath.Join(filepath.Dir(source.Config.Path), "vectors.csv"), rows)
	}
	save(65)
	basis, _ := fit(t, source, numbered(0, 64), 8)
	features, arrival := newcomers(t, source, basis, numbered(64, 2))
	wantGaps(t, features.Gaps, Pending, "65")
	save(66)
	awaitArrival(t, arrival)
	features, _ = newcomers(t, source, basis, numbered(64, 2))
	wantGaps(t, features.Gaps, Pending)
}

func TestProfilesFollowTheFile(t *testing.T) {
	source, server := newSource(t), providertest.Start(t, quirks{Key: "secret"})
	configure(t, source, "")
	dir, request := filepath.Dir(source.Config.Path), Request{Items: numbered(0, 1), Profile: "added"}
	write(t, filepath.Join(dir, "key"), "secret\r\n")
	write(t, source.Config.Path, fmt.Sprintf("[profiles.added]\nkey_file = 'key'\n"+served, server.URL))
	if choices := source.ProfileOption().Choices; !slices.Equal(choices, []string{config.Builtin, "added"}) {
		t.Errorf("the choices are %v", choices)
	}

	write(t, source.Config.Path, "[profiles.half")
	if _, err := source.Prepare(t.Context(), request); err != nil {
		t.Errorf("half an edit took a profile away: %v", err)
	}
	mustSay(t, source.CheckProfile("half"), "line 1")
	if err := os.Remove(filepath.Join(dir, "key")); err != nil {
		t.Fatal(err)
	}
	_, err := source.Prepare(t.Context(), request)
	mustSay(t, err, "key_file")
}
