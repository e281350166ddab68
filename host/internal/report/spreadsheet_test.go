package report

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/sdk"
)

var oddStudents = []dataset.Student{{ID: "007", Name: "=1+1"}, {ID: "@a,b"}}

func TestWideCSV(t *testing.T) {
	want := "student,a,1/2,c,d,e\n007,0.8,0.42,0.1,0.5,\n\"'@a,b\",0.8,0.42,0.1,0.5,\n"
	if got := render(t, NewWideCSV, oddStudents...); got != want {
		t.Errorf("got %q", got)
	}
}

func TestXLSXKeepsTextAsText(t *testing.T) {
	book, err := excelize.OpenReader(strings.NewReader(render(t, NewXLSX, oddStudents...)))
	if err != nil {
		t.Fatal(err)
	}
	overview, _ := book.GetRows(overviewSheet)
	detail, _ := book.GetRows(detailSheet)
	if len(overview) != 3 || len(detail) != 11 ||
		!slices.Equal(overview[0], []string{"student", "name", "Angles", "分数", "c", "Area", "Sets"}) ||
		!slices.Equal(overview[1], []string{"007", "=1+1", "80%", "42%", "10%", "50%"}) ||
		!slices.Equal(detail[7], []string{"@a,b", "", "1/2", "分数", "0.12345679", "0.42", "0.3", "0.55", "9", "2", "weak"}) {
		t.Errorf("got %q\nand %q", overview, detail)
	}
	if formula, _ := book.GetCellFormula(overviewSheet, "B2"); formula != "" {
		t.Errorf("a name became the formula %s", formula)
	}
}

func TestXLSXRefusesMoreRowsThanASheetHolds(t *testing.T) {
	large := &model.Diagnoses{Students: make([]dataset.Student, 1024), Concepts: make([]dataset.Concept, 1024)}
	if err := NewXLSX(io.Discard).Write(large); sdk.CodeOf(err) != sdk.CodeInvalid {
		t.Errorf("got %v", err)
	}
}
