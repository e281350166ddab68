package message

import (
	"errors"
	"fmt"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/sdk"
)

var flags = Voice{
	Option: func(o Option) string { return "--" + o.Name + " " + o.Value },
	Texts:  map[string]string{"no_group": "run groups to see why {group:q} is unknown"},
}

func TestEachVoiceWordsAMessageItsOwnWay(t *testing.T) {
	unclear := Invalid("time", "day_order", "{date:q} is unclear; choose with {option}", "1/2", Option{"dates", "dmy"})
	noGroup := NotFound("no_group", "nobody is in {group:q}", "{option}")
	for _, c := range []struct {
		err             error
		plain, asAFlags string
	}{
		{
			unclear,
			`time: "1/2" is unclear; choose with the option dates=dmy`,
			`time: "1/2" is unclear; choose with --dates dmy`,
		},
		{
			At("a.csv, row 2", fmt.Errorf("column B: %w, or remove it", unclear)),
			`a.csv, row 2: column B: time: "1/2" is unclear; choose with the option dates=dmy, or remove it`,
			`a.csv, row 2: column B: time: "1/2" is unclear; choose with --dates dmy, or remove it`,
		},
		{noGroup, `nobody is in "{option}"`, `run groups to see why "{option}" is unknown`},
		{
			Unsupported("left_out", "left out: {cause}", noGroup),
			`left out: nobody is in "{option}"`, `left out: run groups to see why "{option}" is unknown`,
		},
		{errors.New("disk {full}"), "disk {full}", "disk {full}"},
	} {
		encoded, _ := json.Marshal(Of(c.err))
		var stored Message
		if err := json.Unmarshal(encoded, &stored); err != nil {
			t.Fatal(err)
		}
		if c.err.Error() != c.plain || stored.String() != c.plain || flags.Say(stored) != c.asAFlags {
			t.Errorf("got %q, stored as %q, and with flags %q; want %q and %q",
				c.err, stored, flags.Say(stored), c.plain, c.asAFlags)
		}
	}
}

func TestAnErrorKeepsItsKindAndCode(t *testing.T) {
	inSecondRow := func(field string) string { return "rows[1]." + field }
	renamed := Rename(Invalid("score", "too_high", "{score} is too high", 2), inSecondRow)
	fromSDK, _ := errors.AsType[*sdk.Error](Faults{renamed, Conflict("taken", "it is taken")})
	if want := (sdk.Error{Code: sdk.CodeInvalid, Field: "rows[1].score", Message: "2 is too high"}); *fromSDK != want {
		t.Errorf("got %+v, want %+v", fromSDK, want)
	}
	if code := Of(At("a.csv", renamed)).Code; code != "too_high" {
		t.Errorf("the code became %q", code)
	}
	err := fmt.Errorf("storing: %w", Conflict("taken", "it is taken"))
	if !errors.Is(err, ErrConflict) || errors.Is(err, ErrNotFound) {
		t.Errorf("%v is not just a conflict", err)
	}
}
