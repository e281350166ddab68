package analysis

import (
	"bytes"
	"cmp"
	"slices"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"cogdiag/internal/kernel"
)

// exerciseOrders has the figure that each order goes by, and whether the highest comes first.
var exerciseOrders = map[string]struct {
	figure     func(*Difficulty) *float64
	descending bool
}{
	"hardest":          {func(d *Difficulty) *float64 { return d.TypicalScore }, false},
	"easiest":          {func(d *Difficulty) *float64 { return d.TypicalScore }, true},
	"lowest_marks":     {func(d *Difficulty) *float64 { return d.MeanScore }, false},
	"highest_marks":    {func(d *Difficulty) *float64 { return d.MeanScore }, true},
	"least_separating": {func(d *Difficulty) *float64 { return d.Separation }, false},
	"most_separating":  {func(d *Difficulty) *float64 { return d.Separation }, true},
}

// sortDifficulties puts those that lack the order's figure last.
func sortDifficulties(difficulties []Difficulty, name string) {
	if name == "label" {
		sortByLabel(difficulties)
	}
	order, ok := exerciseOrders[name]
	if !ok {
		return
	}
	keys := make([]float64, len(difficulties))
	for i := range difficulties {
		const last = 2 // Every figure lies from -1 to 1.
		switch figure := order.figure(&difficulties[i]); {
		case figure == nil:
			keys[i] = last
		case order.descending:
			keys[i] = -*figure
		default:
			keys[i] = *figure
		}
	}
	sortByKeys(difficulties, keys, cmp.Compare)
}

// sortByLabel puts Q2 before Q10.
func sortByLabel(difficulties []Difficulty) {
	collator := collate.New(language.Und, collate.Numeric)
	var buffer collate.Buffer
	keys := make([][]byte, len(difficulties))
	for i := range difficulties {
		keys[i] = collator.KeyFromString(&buffer, difficulties[i].Label)
	}
	sortByKeys(difficulties, keys, bytes.Compare)
}

// sortByKeys is a stable sort that moves each item once.
func sortByKeys[T, K any](items []T, keys []K, compare func(a, b K) int) {
	places := kernel.Count(len(items))
	slices.SortFunc(places, func(a, b int32) int { return cmp.Or(compare(keys[a], keys[b]), cmp.Compare(a, b)) })
	copy(items, kernel.Pick(items, places))
}
