package main

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// peak is where a climb came to rest.
type peak struct {
	point
	sigma float32
	// height is the log of the posterior there, up to a constant. ofPieces holds the terms that some pieces add to it.
	height   float64
	ofPieces []float64
}

// isWithin reports whether a peak is no more than so many standard errors lower than another. The model is never true,
// so heights are compared as in Vuong's test: against how much the students differ on which peak they favour, and not
// as a ratio of likelihoods.
func (p peak) isWithin(standardErrors float64, of peak) bool {
	differences := floats.SubTo(make([]float64, len(p.ofPieces)), of.ofPieces, p.ofPieces)
	standardError := stat.PopStdDev(differences, nil) * math.Sqrt(float64(len(differences)))
	return of.height-p.height <= standardErrors*standardError
}

// highPeaks takes peaks from the highest down. It returns the higher half, and any other that is not clearly lower
// than the highest. First comes the one to serve as the model: of those that tie for highest, the one most like the
// rest.
func highPeaks(peaks []peak) []peak {
	const clearly, tie = 3, 1
	var kept []peak
	for place, p := range peaks {
		if 2*place <= len(peaks) || p.isWithin(clearly, peaks[0]) {
			kept = append(kept, p)
		}
	}
	chosen, least := 0, math.Inf(1)
	for place, p := range kept {
		var distance float64
		for _, other := range kept {
			distance += floats.Distance(p.all, other.all, 1)
		}
		if distance < least && p.isWithin(tie, peaks[0]) {
			chosen, least = place, distance
		}
	}
	kept[0], kept[chosen] = kept[chosen], kept[0]
	return kept
}

// promising picks some of the peaks, which come from the highest down. Half are the highest. Those tend to be one peak
// found again and again, so each of the rest is the one, of the fairly high, that is least like any picked so far.
func promising(peaks []peak, count int) []peak {
	const candidatesEach = 3
	candidates := peaks[:min(candidatesEach*count, len(peaks))]
	picked := slices.Clone(peaks[:(count+1)/2])
	// Peaks are alike if they favour the same students, however their parameters differ.
	novelty := func(p peak) float64 {
		nearest := math.Inf(1)
		for _, other := range picked {
			nearest = min(nearest, floats.Distance(p.ofPieces, other.ofPieces, 2))
		}
		return nearest
	}
	byNovelty := func(a, b peak) int { return cmp.Compare(novelty(a), novelty(b)) }
	for len(picked) < count {
		picked = append(picked, slices.MaxFunc(candidates, byNovelty))
	}
	return picked
}
