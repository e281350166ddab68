package api_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// BenchmarkUploadGradebook sends two million marks to an empty dataset, and to one that has them already.
func BenchmarkUploadGradebook(b *testing.B) {
	const students, questions = 10_000, 200
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	text.WriteString("student")
	for question := range questions {
		fmt.Fprint(&text, ",Q", question+1)
	}
	for student := range students {
		fmt.Fprint(&text, "\ns", student)
		for range questions {
			text.WriteString([]string{",0", ",1"}[random.IntN(2)])
		}
	}
	c := newTestServer(b)
	for _, run := range [][2]string{{"first", "replace=true"}, {"again", ""}} {
		b.Run(run[0], func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				c.upload(run[1], "marks.csv", text.String())
			}
		})
	}
}
