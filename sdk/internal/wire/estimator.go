package wire

import (
	"encoding/json"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/tensor"
)

func encodeCohort(c *sdk.Cohort) *pb.Cohort {
	return &pb.Cohort{
		Students: uint32(c.Students), StudentKeys: c.StudentKeys,
		Pairs: encodePairs(c.Responses.Pairs), Score: raw(c.Responses.Score), Time: raw(c.Responses.Time),
		Order: raw(c.Responses.Order),
	}
}

func (d *decoder) cohort(m *pb.Cohort, exercises int) sdk.Cohort {
	students := int(m.GetStudents())
	responses := sdk.Responses{Pairs: d.pairs(m.GetPairs(), students, exercises)}
	responses.Time = array[int64](d, "times", m.GetTime())
	responses.Score = d.vector("scores", m.GetScore(), responses.Len(), unit)
	responses.Order = array[int32](d, "order", m.GetOrder())
	d.optionalLength("times", len(responses.Time), responses.Len())
	d.optionalLength("order", len(responses.Order), responses.Len())
	d.optionalLength("student keys", len(m.GetStudentKeys()), students)
	return sdk.Cohort{Students: students, StudentKeys: m.GetStudentKeys(), Responses: responses}
}

// EncodeFitRequest addresses the request to the named model.
func EncodeFitRequest(model string, r *sdk.FitRequest) *pb.FitRequest {
	return &pb.FitRequest{
		Model: model, Options: r.Options, Bank: encodeBank(&r.Bank), Cohort: encodeCohort(&r.Cohort),
		Seed: r.Seed, Threads: uint32(r.Threads),
	}
}

// DecodeFitRequest checks the responses against the bank. It leaves Progress for the caller to set.
func DecodeFitRequest(m *pb.FitRequest) (*sdk.FitRequest, error) {
	d := new(decoder)
	bank := d.bank(m.GetBank(), Extent{})
	return result(d, &sdk.FitRequest{
		Options: m.GetOptions(), Bank: bank, Cohort: d.cohort(m.GetCohort(), bank.Tags.Len()),
		Seed: m.GetSeed(), Threads: int(m.GetThreads()),
	})
}

// EncodeProgress is the inverse of [DecodeProgress].
func EncodeProgress(p sdk.Progress) *pb.Progress {
	return &pb.Progress{Stage: p.Stage, Done: uint32(max(p.Done, 0)), Total: uint32(max(p.Total, 0))}
}

// DecodeProgress makes the stage safe to show on a terminal.
func DecodeProgress(m *pb.Progress) sdk.Progress {
	return sdk.Progress{Stage: OneLine(m.GetStage()), Done: int(m.GetDone()), Total: int(m.GetTotal())}
}

func encodeState(state sdk.State) *pb.State {
	arrays := make(map[string]*pb.Matrix, len(state.Arrays))
	for name, array := range state.Arrays {
		arrays[name] = EncodeMatrix(array)
	}
	return &pb.State{Arrays: arrays, Json: state.JSON}
}

func (d *decoder) state(m *pb.State) sdk.State {
	state := sdk.State{Arrays: make(map[string]tensor.Matrix, len(m.GetArrays())), JSON: m.GetJson()}
	for name, array := range m.GetArrays() {
		state.Arrays[name] = d.matrix("array "+name, array)
		d.within("array "+name, state.Arrays[name].Data, finite)
	}
	if len(state.JSON) > 0 && !json.Valid(state.JSON) {
		d.failf("the state's JSON is not valid")
	}
	return state
}

// EncodeFit is the inverse of [DecodeFit].
func EncodeFit(fit *sdk.Fit) *pb.Fit {
	return &pb.Fit{State: encodeState(fit.State), Report: EncodeReport(&fit.Report)}
}

// DecodeFit checks that the state and the report can be stored.
func DecodeFit(m *pb.Fit) (*sdk.Fit, error) {
	d := new(decoder)
	if m == nil {
		d.failf("the fit ended without a result")
	}
	return result(d, &sdk.Fit{State: d.state(m.GetState()), Report: d.report(m.GetReport())})
}

// EncodeEstimatorModel asks for the model to be loaded under handle.
func EncodeEstimatorModel(handle *pb.Handle, m *sdk.EstimatorModel) *pb.EstimatorModel {
	bank, state := encodeBank(&m.Bank), encodeState(m.State)
	return &pb.EstimatorModel{Handle: handle, Options: m.Options, Bank: bank, State: state}
}

// DecodeEstimatorModel checks the bank and the state.
func DecodeEstimatorModel(m *pb.EstimatorModel) (*sdk.EstimatorModel, error) {
	d := new(decoder)
	return result(d, &sdk.EstimatorModel{
		Digest:  m.GetHandle().GetDigest(),
		Options: m.GetOptions(),
		Bank:    d.bank(m.GetBank(), Extent{}),
		State:   d.state(m.GetState()),
	})
}

// EncodeQuery addresses the query to a loaded model.
func EncodeQuery(handle *pb.Handle, q *sdk.Query) *pb.Query {
	return &pb.Query{
		Handle: handle, Cohort: encodeCohort(&q.Cohort), Added: encodeBank(&q.Added),
		Pairs: encodePairs(q.Pairs), Grid: raw(q.Grid), Concepts: raw(q.Concepts), Samples: encodeLists(q.Samples),
		AsOf: q.AsOf, PairTimes: raw(q.PairTimes), EveryStep: q.EveryStep, OwnPrior: q.OwnPrior,
	}
}

// DecodeQuery checks the query against the extent of the loaded model.
func DecodeQuery(m *pb.Query, model Extent) (*sdk.Query, error) {
	d := new(decoder)
	q := &sdk.Query{Added: d.bank(m.GetAdded(), model)}
	whole := model.with(&q.Added)
	q.Cohort = d.cohort(m.GetCohort(), whole.Exercises)
	q.Pairs = d.pairs(m.GetPairs(), q.Students, whole.Exercises)
	q.Grid = d.indexes("the grid", m.GetGrid(), whole.Exercises)
	q.Concepts = d.indexes("concepts", m.GetConcepts(), whole.Concepts)
	q.Samples = d.lists("samples", m.GetSamples(), len(q.Grid))
	d.optionalLength("samples", q.Samples.Len(), len(q.Concepts))
	q.AsOf, q.EveryStep, q.OwnPrior = m.GetAsOf(), m.GetEveryStep(), m.GetOwnPrior()
	q.PairTimes = array[int64](d, "pair times", m.GetPairTimes())
	d.optionalLength("pair times", len(q.PairTimes), q.Pairs.Len())
	return result(d, q)
}

// DecodeExplain checks the exercise, and returns the query.
func DecodeExplain(m *pb.ExplainRequest, model Extent) (*sdk.Query, error) {
	q, err := DecodeQuery(m.GetQuery(), model)
	if err != nil {
		return nil, err
	}
	d := new(decoder)
	d.index("the exercise to explain", int(m.GetExercise()), model.with(&q.Added).Exercises)
	return result(d, q)
}

// EncodeExtend asks a loaded model to take in newcomers.
func EncodeExtend(handle *pb.Handle, added *sdk.Bank, cohort *sdk.Cohort) *pb.ExtendRequest {
	return &pb.ExtendRequest{Handle: handle, Added: encodeBank(added), Cohort: encodeCohort(cohort)}
}

// DecodeExtend checks the newcomers and the cohort against the extent of the loaded model.
func DecodeExtend(m *pb.ExtendRequest, model Extent) (*sdk.Bank, *sdk.Cohort, error) {
	d := new(decoder)
	added := d.bank(m.GetAdded(), model)
	cohort := d.cohort(m.GetCohort(), model.with(&added).Exercises)
	return &added, &cohort, d.err
}

// EncodeState is the inverse of [DecodeState].
func EncodeState(state *sdk.State) *pb.State { return encodeState(*state) }

// DecodeState checks that the state can be stored.
func DecodeState(m *pb.State) (*sdk.State, error) {
	d := new(decoder)
	state := d.state(m)
	return result(d, &state)
}

// EncodeScores is the inverse of [DecodeScores].
func EncodeScores(s *sdk.Scores) *pb.Scores {
	return &pb.Scores{
		Pairs: raw(s.Pairs), Grid: EncodeMatrix(s.Grid), Mastery: EncodeMatrix(s.Mastery),
		Low: EncodeMatrix(s.Low), High: EncodeMatrix(s.High), Responses: raw(s.Responses),
	}
}

// DecodeScores checks that the scores lie in [0, 1] and are those that the query asked for.
func DecodeScores(m *pb.Scores, q *sdk.Query) (*sdk.Scores, error) {
	d := new(decoder)
	scores := &sdk.Scores{
		Pairs:   d.vector("the list of probabilities", m.GetPairs(), q.Pairs.Len(), unit),
		Grid:    d.shaped("the grid", m.GetGrid(), q.Students, len(q.Grid), unit),
		Mastery: d.optionalShaped("mastery", m.GetMastery(), q.Students, len(q.Concepts), unit),
		Low:     d.optionalShaped("low", m.GetLow(), q.Students, len(q.Concepts), unit),
		High:    d.optionalShaped("high", m.GetHigh(), q.Students, len(q.Concepts), unit),
	}
	if q.EveryStep {
		const name = "the list of the responses' probabilities"
		scores.Responses = d.vector(name, m.GetResponses(), q.Responses.Len(), unit)
	}
	d.length("high", len(scores.High.Data), len(scores.Low.Data))
	if d.err != nil {
		return nil, d.err
	}
	for i, low := range scores.Low.Data {
		if high := scores.High.Data[i]; low > high {
			d.failf("an interval runs from %v down to %v", low, high)
		}
	}
	return result(d, scores)
}
