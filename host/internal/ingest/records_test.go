package ingest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRecordsAgreeWithEncodingCSV(t *testing.T) {
	cells := []string{"", "a", " b", "é", `""`, `"c"`, `"d,e"`, ` "f"`, `"g""h"`, "\"i\nj\"", strings.Repeat("k", 700)}
	isSameCell := func(a, b string) bool { return cleanCell(a) == cleanCell(b) }
	random := rand.New(rand.NewPCG(1, 1))
	for _, delimiter := range ",; " {
		for _, ending := range []string{"", "x", `x"y`, `"x"y`, `"x`, "\"x\"\r,"} {
			var text strings.Builder
			for text.Len() < 3*bufferBytes {
				row := []string{"id", cells[random.IntN(len(cells))], cells[random.IntN(len(cells))]}
				text.WriteString(strings.Join(row, string(delimiter)))
				text.WriteString([]string{"\n", "\r\n"}[random.IntN(2)])
			}
			text.WriteString(ending + "\nlast")
			ours := newRecords(strings.NewReader(text.String()), delimiter)
			theirs := newCSVReader(strings.NewReader(text.String()), delimiter)
			for {
				got, err := ours.next()
				if err == nil && len(withoutTrailingBlanks(got)) == 0 {
					continue
				}
				want, wantErr := theirs.Read()
				if (err == nil) != (wantErr == nil) {
					t.Fatalf("%q, line %d: got %v, want %v", delimiter, ours.line, err, wantErr)
				} else if err != nil {
					break
				}
				line, _ := theirs.FieldPos(0)
				if ours.line != line || !slices.EqualFunc(got, want, isSameCell) {
					t.Fatalf("%q: line %d is %q, want line %d with %q", delimiter, ours.line, got, line, want)
				}
			}
		}
	}
}
