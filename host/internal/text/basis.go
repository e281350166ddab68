package text

import (
	"context"
	"encoding/hex"
	"math"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/message"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// featureSpread is the standard deviation of the training features, taken over all their entries.
const featureSpread = 0.5

// Basis maps a provider's vector x to the features scale * (unit(weights * x) - mean) axes. It is immutable.
type Basis struct {
	source fingerprint
	// weights and mean are single rows, as wide as a vector.
	weights, mean tensor.Matrix
	// axes has a column for each principal component. If it is empty, the vectors keep their own axes.
	axes  tensor.Matrix
	scale float32
}

// fitBasis returns a basis for vectors, which it overwrites, and their features. It returns nil if they are all alike.
func fitBasis(source fingerprint, vectors tensor.Matrix, components int) (*Basis, tensor.Matrix, error) {
	reduce := components <= vectors.Cols
	b := &Basis{source: source, weights: tensor.New(1, vectors.Cols), mean: tensor.New(1, vectors.Cols), scale: 1}
	if reduce {
		inverseFrequencies(b.weights.Data, vectors)
	} else {
		kernel.Linear(b.weights.Data, b.weights.Data, 0, 1)
	}
	b.weigh(vectors)
	kernel.ColumnSums(b.mean.Data, vectors)
	kernel.Linear(b.mean.Data, b.mean.Data, 1/float32(vectors.Rows), 0)
	b.centre(vectors)
	// Vectors have length 1, so anything less than this is rounding in their mean.
	const leastVariance = 1e-7
	if sumOfSquares(vectors) < leastVariance*float64(vectors.Rows) {
		return nil, tensor.Matrix{}, nil
	}
	if reduce {
		var err error
		if b.axes, err = principalAxes(vectors, min(components, vectors.Rows)); err != nil {
			return nil, tensor.Matrix{}, err
		}
	}
	features := b.project(vectors)
	b.scale = float32(featureSpread / math.Sqrt(sumOfSquares(features)/float64(len(features.Data))))
	kernel.Linear(features.Data, features.Data, b.scale, 0)
	return b, features, nil
}

// inverseFrequencies sets each weight to 1 + ln((1 + n) / (1 + the number of vectors that use its entry)).
// With hashed n-grams that is TF-IDF: the rare ones count for more. With dense vectors all the weights are equal.
func inverseFrequencies(weights []float32, vectors tensor.Matrix) {
	users := make([]uint32, vectors.Cols)
	for i := range vectors.Rows {
		for j, value := range vectors.Row(i) {
			// Counting without a branch, which would be mispredicted at every other n-gram.
			magnitude := math.Float32bits(value) &^ (1 << 31)
			users[j] += -magnitude >> 31
		}
	}
	for j, count := range users {
		weights[j] = float32(1 + math.Log(float64(1+vectors.Rows)/float64(1+count)))
	}
}

// weigh applies the weights in place, and brings each vector that is not zero back to length 1.
func (b *Basis) weigh(vectors tensor.Matrix) {
	for i := range vectors.Rows {
		row := vectors.Row(i)
		kernel.Mul(row, row, b.weights.Row(0))
		normalise(row)
	}
}

// normalise brings a vector that is not zero to length 1.
func normalise(vector []float32) {
	if length := norm(vector); length > 0 {
		kernel.Linear(vector, vector, 1/length, 0)
	}
}

// toDirections weighs, centres and normalises vectors in place. Those that are zero stay so.
func toDirections(vectors tensor.Matrix) {
	b := &Basis{weights: tensor.New(1, vectors.Cols), mean: tensor.New(1, vectors.Cols)}
	inverseFrequencies(b.weights.Data, vectors)
	b.weigh(vectors)
	kernel.ColumnSums(b.mean.Data, vectors)
	for i := range vectors.Rows {
		if row := vectors.Row(i); norm(row) > 0 {
			kernel.AddScaled(row, -1/float32(vectors.Rows), b.mean.Data)
			normalise(row)
		}
	}
}

func (b *Basis) centre(vectors tensor.Matrix) {
	for i := range vectors.Rows {
		kernel.Sub(vectors.Row(i), vectors.Row(i), b.mean.Row(0))
	}
}

// project returns the features of vectors that are weighed and centred.
func (b *Basis) project(vectors tensor.Matrix) tensor.Matrix {
	var features tensor.Matrix
	if b.axes.Empty() {
		features = vectors.Clone()
	} else {
		features = product(vectors, b.axes)
	}
	kernel.Linear(features.Data, features.Data, b.scale, 0)
	return features
}

// fill sets the given rows of features from the vectors of the same items, holding a chunk of those at a time.
func (b *Basis) fill(ctx context.Context, features tensor.Matrix, from origin, rows []int32) error {
	for chunk := range slices.Chunk(rows, chunkRows) {
		vectors, err := from.vectors(ctx, chunk)
		if err != nil {
			return err
		}
		scatter(features, chunk, b.featuresOf(vectors))
	}
	return nil
}

// featuresOf returns the features of a provider's vectors, which it overwrites.
func (b *Basis) featuresOf(vectors tensor.Matrix) tensor.Matrix {
	b.weigh(vectors)
	b.centre(vectors)
	return b.project(vectors)
}

// digest tells a basis from any other. Those of different texts differ in their means, so one row of axes is enough.
func (b *Basis) digest() []byte {
	firstRow := b.axes.Data[:b.axes.Cols]
	numbers := encodeVector(slices.Concat(b.source.Probe, b.mean.Data, firstRow, []float32{b.scale}))
	return digest(b.source.Profile, b.source.Wording, hex.EncodeToString(numbers))
}

// Components is the number of features.
func (b *Basis) Components() int {
	if b.axes.Empty() {
		return b.mean.Cols
	}
	return b.axes.Cols
}

// Identity names the provider's model that the basis was fitted on.
func (b *Basis) Identity() string { return b.source.Identity }

// storedBasis is the part of a basis that is not an array.
type storedBasis struct {
	fingerprint
	Scale float32 `json:"scale"`
}

// State returns the basis for storing. It shares the basis's memory.
func (b *Basis) State() sdk.State {
	probe := tensor.Wrap(1, b.mean.Cols, b.source.Probe)
	arrays := map[string]tensor.Matrix{"weights": b.weights, "mean": b.mean, "probe": probe}
	if !b.axes.Empty() {
		arrays["axes"] = b.axes
	}
	encoded, _ := json.Marshal(storedBasis{b.source, b.scale}) // The scale is finite, so this cannot fail.
	return sdk.State{Arrays: arrays, JSON: encoded}
}

// LoadBasis is the inverse of [Basis.State].
func LoadBasis(state sdk.State) (*Basis, error) {
	var stored storedBasis
	err := json.Unmarshal(state.JSON, &stored)
	b := &Basis{
		source: stored.fingerprint, scale: stored.Scale,
		weights: state.Arrays["weights"], mean: state.Arrays["mean"], axes: state.Arrays["axes"],
	}
	b.source.Probe = state.Arrays["probe"].Data
	if err != nil || !b.isSound() {
		return nil, message.Invalid("", "text_basis_damaged",
			"the model's text basis is damaged; copy the model again, or train it again")
	}
	return b, nil
}

// isSound reports whether the arrays agree on the width of a vector, and hold only finite numbers.
func (b *Basis) isSound() bool {
	width := len(b.source.Probe)
	isVector := func(m tensor.Matrix) bool { return m.Rows == 1 && m.Cols == width && finite(m) }
	axesFit := b.axes.Empty() || b.axes.Rows == width && finite(b.axes)
	return width > 0 && b.scale > 0 && isVector(b.mean) && isVector(b.weights) && axesFit
}
