package trace

import (
	"fmt"
	"math"
	"slices"

	"cogdiag/host/internal/message"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// The names of a model's arrays in a state. One that was not fitted has none, and one with no head only the first.
const (
	dynamicsArray      = "trace.dynamics"
	usualSecondsArray  = "trace.usual_seconds"
	scalingArray       = "trace.scaling"
	conceptsArray      = "trace.concepts"
	linksArray         = "trace.links"
	weightArrayOfLayer = "trace.layer%d.weight"
	biasArrayOfLayer   = "trace.layer%d.bias"
)

// rates lists what a state holds of the dynamics. The spread is stored with the factors.
func (d *Dynamics) rates() []*float32 {
	return []*float32{
		&d.Drift, &d.DriftPerDay, &d.OffsetDrift, &d.OffsetDriftPerDay, &d.Practice, &d.Lasting,
		&d.Retry, &d.Drill,
	}
}

// Store adds the model to a state's arrays.
func (m *Model) Store(arrays map[string]kernel.Matrix) {
	if !m.fitted {
		return
	}
	var rates []float32
	for _, rate := range m.rates() {
		rates = append(rates, *rate)
	}
	arrays[dynamicsArray] = kernel.Wrap(1, len(rates), rates)
	if m.head == nil {
		return
	}
	arrays[usualSecondsArray] = kernel.Wrap(1, 1, []float32{m.usualSeconds})
	arrays[scalingArray], arrays[conceptsArray] = m.head.scaling, m.head.concepts.Value
	for i, layer := range m.head.layers {
		arrays[fmt.Sprintf(weightArrayOfLayer, i)] = layer.weight.Value
		arrays[fmt.Sprintf(biasArrayOfLayer, i)] = layer.bias.Value
	}
	if table := m.links.table(); !table.Empty() {
		arrays[linksArray] = table
	}
}

// Load returns the model that [Model.Store] put in the arrays, or the starting one if they hold none.
func Load(arrays map[string]kernel.Matrix, bank *sdk.Bank, spread float32) (*Model, error) {
	m := Starting(spread)
	if _, m.fitted = arrays[dynamicsArray]; !m.fitted {
		return m, nil
	}
	var damaged string
	get := func(name string, rows, cols int) kernel.Matrix {
		if array := arrays[name]; array.Rows == rows && array.Cols == cols {
			return array
		}
		damaged = name
		return kernel.New(rows, cols)
	}
	for i, value := range get(dynamicsArray, 1, len(m.rates())).Data {
		*m.rates()[i] = value
		if !(value >= 0 && value <= 1) {
			damaged = dynamicsArray
		}
	}
	if _, hasHead := arrays[usualSecondsArray]; hasHead {
		m.usualSeconds = get(usualSecondsArray, 1, 1).Data[0]
		m.head = &head{
			scaling:  get(scalingArray, scalingRows, contextColumns),
			concepts: nn.Constant(get(conceptsArray, len(bank.Concepts), headWidth)),
		}
		for i, shape := range layerShapes() {
			m.head.layers[i].weight = nn.Constant(get(fmt.Sprintf(weightArrayOfLayer, i), shape[0], shape[1]))
			m.head.layers[i].bias = nn.Constant(get(fmt.Sprintf(biasArrayOfLayer, i), 1, shape[1]))
		}
		if !m.links.setTable(arrays[linksArray], bank.Tags.Len()) {
			damaged = linksArray
		}
	}
	if damaged != "" {
		return nil, message.Invalid("", "damaged_array",
			"the model's array {array} is damaged; train it again", damaged)
	}
	return m, nil
}

// table returns a row for each link: the exercise, the source and the weight. A float32 holds any index of a bank.
func (l *links) table() kernel.Matrix {
	table := kernel.New(len(l.weights), 3)
	for exercise := range l.sources.Len() {
		lo, hi := l.sources.Span(exercise)
		for entry := lo; entry < hi; entry++ {
			copy(table.Row(entry), []float32{float32(exercise), float32(l.sources.Index[entry]), l.weights[entry]})
		}
	}
	return table
}

// setTable undoes [links.table], and reports whether the table could be one for a bank of so many exercises.
func (l *links) setTable(table kernel.Matrix, exercises int) bool {
	if table.Empty() {
		return true
	}
	if table.Cols != 3 {
		return false
	}
	targets := make([]int32, table.Rows)
	for entry := range targets {
		row := table.Row(entry)
		if !(row[0] >= 0 && row[0] < float32(exercises) && row[2] >= 0 && row[2] < math.MaxFloat32) {
			return false
		}
		targets[entry] = int32(row[0])
		l.sources.Index = append(l.sources.Index, int32(row[1]))
		l.weights = append(l.weights, row[2])
	}
	l.sources.Start = kernel.Group(targets, exercises).Start
	return slices.IsSorted(targets)
}
