//go:build browser

package console_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAWrongTagIsFoundAndMendedInAClick(t *testing.T) {
	p, b := newProgram(t), newBrowser(t)
	p.run("simulate", "school", "--school",
		"--students", "900", "--concepts", "3", "--exercises", "30", "--answers", "30", "--max-tags", "1")
	exercises, err := os.ReadFile(filepath.Join(p.dir, "school", "exercises.csv"))
	if err != nil {
		t.Fatal(err)
	}
	p.write("school/exercises.csv", strings.Replace(string(exercises), ",c1,", ",c2,", 1))

	b.signIn(p.serve("--dataset", "school=school").url, key)
	b.goTo("Exercises", "Check the questions")
	b.check("A tag may be wrong")
	b.click("Change the tag")
	b.see("These answers show no fault")
	b.choose("#first", "Class 1")
	b.until(`location.hash.includes("first=")`)
	b.choose("#second", "Class 2")
	b.until(`location.hash.includes("second=")`)
	b.check("How well each concept is measured")
}
