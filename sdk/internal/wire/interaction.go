package wire

import (
	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/tensor"
)

// EncodeInitRequest addresses the request to the named model.
func EncodeInitRequest(model string, r *sdk.InitRequest) *pb.InitRequest {
	bank := encodeBank(&r.Bank)
	return &pb.InitRequest{Model: model, Options: r.Options, Width: uint32(r.Width), Bank: bank, Seed: r.Seed}
}

// DecodeInitRequest checks the bank.
func DecodeInitRequest(m *pb.InitRequest) (*sdk.InitRequest, error) {
	d := new(decoder)
	return result(d, &sdk.InitRequest{
		Options: m.GetOptions(), Width: int(m.GetWidth()), Bank: d.bank(m.GetBank(), Extent{}), Seed: m.GetSeed(),
	})
}

// EncodeParams is the inverse of [DecodeParams].
func EncodeParams(params []sdk.Param) []*pb.Param {
	return convert(params, func(p sdk.Param) *pb.Param {
		return &pb.Param{
			Name: p.Name, Value: EncodeMatrix(p.Value), Axis: string(p.Axis),
			Min: p.Min, Max: p.Max, LrScale: p.LRScale, Decay: p.Decay,
		}
	})
}

// DecodeParams checks that starting parameters are ones that the host can train and store.
func DecodeParams(messages []*pb.Param, bank *sdk.Bank) ([]sdk.Param, error) {
	d := new(decoder)
	params := d.params(messages, bank)
	named := make(map[string]bool, len(params))
	for _, param := range params {
		name := "parameter " + param.Name
		if named[param.Name] {
			d.failf("%s appears twice", name)
		}
		named[param.Name] = true
		d.within(name, param.Value.Data, finite)
		if ordered := param.Min <= param.Max; !ordered {
			d.failf("%s has the bounds %v to %v", name, param.Min, param.Max)
		}
		notNegative := span{0, finite.hi, "finite and at least 0"}
		d.within("the learning-rate scale of "+name, []float32{param.LRScale}, notNegative)
	}
	return params, d.err
}

func (d *decoder) params(messages []*pb.Param, bank *sdk.Bank) []sdk.Param {
	return convert(messages, func(p *pb.Param) sdk.Param {
		name, axis := "parameter "+p.GetName(), sdk.Axis(p.GetAxis())
		value := d.matrix(name, p.GetValue())
		switch axis {
		case sdk.AxisNone:
		case sdk.AxisConcept, sdk.AxisExercise, sdk.AxisTag:
			d.length(name, value.Rows, axis.Rows(bank))
		default:
			d.failf("%s has the unknown axis %q", name, axis)
		}
		return sdk.Param{
			Name: p.GetName(), Value: value, Axis: axis,
			Min: p.GetMin(), Max: p.GetMax(), LRScale: p.GetLrScale(), Decay: p.GetDecay(),
		}
	})
}

func encodeVectors(v sdk.Vectors) *pb.Vectors {
	return &pb.Vectors{
		Students: EncodeMatrix(v.Students), Exercises: EncodeMatrix(v.Exercises), Concepts: EncodeMatrix(v.Concepts),
	}
}

// vectors decodes any number of students, and a vector for each exercise and concept of bank, all of one width.
func (d *decoder) vectors(m *pb.Vectors, bank *sdk.Bank, width int) sdk.Vectors {
	decode := func(name string, message *pb.Matrix, rows int) tensor.Matrix {
		vectors := d.matrix(name, message)
		d.length(name, vectors.Rows, rows)
		if rows > 0 && vectors.Cols != width {
			d.failf("%s have width %d, not %d", name, vectors.Cols, width)
		}
		return vectors
	}
	return sdk.Vectors{
		Students:  decode("student vectors", m.GetStudents(), int(m.GetStudents().GetRows())),
		Exercises: decode("exercise vectors", m.GetExercises(), bank.Tags.Len()),
		Concepts:  decode("concept vectors", m.GetConcepts(), len(bank.Concepts)),
	}
}

// EncodeStepRequest addresses the request to the named model.
func EncodeStepRequest(model string, r *sdk.StepRequest) *pb.StepRequest {
	return &pb.StepRequest{
		Model: model, Options: r.Options, Params: EncodeParams(r.Params), Vectors: encodeVectors(r.Vectors),
		Bank: encodeBank(&r.Bank), Pairs: encodePairs(r.Pairs),
		Scores: raw(r.Scores), Shifts: raw(r.Shifts), Weights: raw(r.Weights),
		TagWeight: r.TagWeight, Seed: r.Seed, Progress: r.Progress,
	}
}

// DecodeStepRequest checks indexes and shapes.
func DecodeStepRequest(m *pb.StepRequest) (*sdk.StepRequest, error) {
	d := new(decoder)
	r := &sdk.StepRequest{
		Options: m.GetOptions(), TagWeight: m.GetTagWeight(), Seed: m.GetSeed(), Progress: m.GetProgress(),
	}
	r.Bank = d.bank(m.GetBank(), Extent{})
	r.Params = d.params(m.GetParams(), &r.Bank)
	r.Vectors = d.vectors(m.GetVectors(), &r.Bank, int(m.GetVectors().GetConcepts().GetCols()))
	r.Pairs = d.pairs(m.GetPairs(), r.Vectors.Students.Rows, r.Bank.Tags.Len())
	r.Scores = d.vector("scores", m.GetScores(), r.Pairs.Len(), unit)
	r.Shifts = d.optionalVector("shifts", m.GetShifts(), r.Pairs.Len(), finite)
	r.Weights = d.optionalVector("weights", m.GetWeights(), r.Pairs.Len(), finite)
	return result(d, r)
}

// EncodeStep is the inverse of [DecodeStep].
func EncodeStep(step *sdk.Step) *pb.StepReply {
	return &pb.StepReply{
		Loss:    step.Loss,
		Params:  convert(step.Params, EncodeMatrix),
		Vectors: encodeVectors(step.Vectors),
		Shifts:  raw(step.Shifts),
	}
}

// DecodeStep checks that each gradient is finite and shaped like its counterpart in the request.
func DecodeStep(m *pb.StepReply, r *sdk.StepRequest) (*sdk.Step, error) {
	d := new(decoder)
	gradient := func(name string, message *pb.Matrix, like tensor.Matrix) tensor.Matrix {
		return d.shaped("the gradient of "+name, message, like.Rows, like.Cols, finite)
	}
	step := &sdk.Step{Loss: d.finiteNumber("the loss", m.GetLoss())}
	d.length("the list of gradients", len(m.GetParams()), len(r.Params))
	if d.err != nil {
		return nil, d.err
	}
	for i, param := range r.Params {
		step.Params = append(step.Params, gradient(param.Name, m.GetParams()[i], param.Value))
	}
	step.Vectors = sdk.Vectors{
		Students:  gradient("the student vectors", m.GetVectors().GetStudents(), r.Vectors.Students),
		Exercises: gradient("the exercise vectors", m.GetVectors().GetExercises(), r.Vectors.Exercises),
		Concepts:  gradient("the concept vectors", m.GetVectors().GetConcepts(), r.Vectors.Concepts),
	}
	if len(r.Shifts) > 0 || len(m.GetShifts()) > 0 {
		step.Shifts = d.vector("the gradient of the shifts", m.GetShifts(), r.Pairs.Len(), finite)
	}
	return result(d, step)
}

// EncodeInteractionModel asks for the model to be loaded under handle.
func EncodeInteractionModel(handle *pb.Handle, m *sdk.InteractionModel) *pb.InteractionModel {
	return &pb.InteractionModel{
		Handle: handle, Options: m.Options, Bank: encodeBank(&m.Bank), Params: EncodeParams(m.Params),
		Exercises: EncodeMatrix(m.Exercises), Concepts: EncodeMatrix(m.Concepts),
	}
}

// DecodeInteractionModel checks the parameters and vectors against the bank.
func DecodeInteractionModel(m *pb.InteractionModel) (*sdk.InteractionModel, error) {
	d := new(decoder)
	bank := d.bank(m.GetBank(), Extent{})
	width := int(m.GetConcepts().GetCols())
	frozen := d.vectors(&pb.Vectors{Exercises: m.GetExercises(), Concepts: m.GetConcepts()}, &bank, width)
	return result(d, &sdk.InteractionModel{
		Digest: m.GetHandle().GetDigest(), Options: m.GetOptions(), Bank: bank, Params: d.params(m.GetParams(), &bank),
		Exercises: frozen.Exercises, Concepts: frozen.Concepts,
	})
}

// EncodeInteractionQuery addresses the query to a loaded model.
func EncodeInteractionQuery(handle *pb.Handle, q *sdk.InteractionQuery) *pb.InteractionQuery {
	return &pb.InteractionQuery{
		Handle: handle, Vectors: encodeVectors(q.Vectors), Added: encodeBank(&q.Added),
		Pairs: encodePairs(q.Pairs), Grid: raw(q.Grid), Concepts: raw(q.Concepts),
	}
}

// DecodeInteractionQuery checks the query against the extent and width of the loaded model.
func DecodeInteractionQuery(m *pb.InteractionQuery, model Extent, width int) (*sdk.InteractionQuery, error) {
	d := new(decoder)
	q := &sdk.InteractionQuery{Added: d.bank(m.GetAdded(), model)}
	whole := model.with(&q.Added)
	q.Vectors = d.vectors(m.GetVectors(), &q.Added, width)
	q.Pairs = d.pairs(m.GetPairs(), q.Vectors.Students.Rows, whole.Exercises)
	q.Grid = d.indexes("the grid", m.GetGrid(), whole.Exercises)
	q.Concepts = d.indexes("concepts", m.GetConcepts(), whole.Concepts)
	return result(d, q)
}

// EncodeInteractionExplain addresses the request to a loaded model.
func EncodeInteractionExplain(
	handle *pb.Handle, exercise int, q *sdk.InteractionQuery, shifts []float32,
) *pb.InteractionExplainRequest {
	query := EncodeInteractionQuery(handle, q)
	return &pb.InteractionExplainRequest{Query: query, Exercise: int32(exercise), Shifts: raw(shifts)}
}

// DecodeInteractionExplain checks the exercise, and returns the query and the shifts.
func DecodeInteractionExplain(
	m *pb.InteractionExplainRequest, model Extent, width int,
) (*sdk.InteractionQuery, []float32, error) {
	q, err := DecodeInteractionQuery(m.GetQuery(), model, width)
	if err != nil {
		return nil, nil, err
	}
	d := new(decoder)
	d.index("the exercise to explain", int(m.GetExercise()), model.with(&q.Added).Exercises)
	shifts := array[float32](d, "shifts", m.GetShifts())
	return q, shifts, d.err
}

// EncodeLogits is the inverse of [DecodeLogits].
func EncodeLogits(l *sdk.Logits) *pb.Logits {
	return &pb.Logits{Pairs: raw(l.Pairs), Grid: EncodeMatrix(l.Grid), Abilities: EncodeMatrix(l.Abilities)}
}

// DecodeLogits checks that the logits are finite and are those that the query asked for.
func DecodeLogits(m *pb.Logits, q *sdk.InteractionQuery) (*sdk.Logits, error) {
	d := new(decoder)
	students := q.Vectors.Students.Rows
	return result(d, &sdk.Logits{
		Pairs:     d.vector("the list of logits", m.GetPairs(), q.Pairs.Len(), finite),
		Grid:      d.shaped("the grid", m.GetGrid(), students, len(q.Grid), finite),
		Abilities: d.optionalShaped("the matrix of abilities", m.GetAbilities(), students, len(q.Concepts), finite),
	})
}
