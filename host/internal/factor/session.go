package factor

import (
	"context"

	"cogdiag/host/internal/trace"
	"cogdiag/sdk"
)

// Session is one fit from start to finish. It factorises the responses that are not held out.
type Session struct {
	*Fit
	// Held is the held-out responses, which isHeld marks among the request's.
	Held   sdk.Responses
	isHeld []bool

	request *sdk.FitRequest
}

// Begin factorises the request's responses, apart from those marked in held, which may be nil.
func Begin(ctx context.Context, request *sdk.FitRequest, held []bool) (*Session, error) {
	s := &Session{isHeld: held, request: request}
	if held != nil {
		s.Held = request.Responses.Where(func(i int) bool { return held[i] })
	}
	rank, learning := request.Options.Int("rank"), request.Options.Bool(LearningOption)
	visible := s.visible(Unordered(request.Responses))
	answers := NewAnswers(trainedOn(visible, learning), request.Students, request.Bank.Tags.Len())
	progress := sdk.Progress{Stage: "factorising", Total: sweepsFor(answers, rank)}
	fit, err := NewFit(ctx, &request.Bank, answers, rank, request.Seed, func() {
		progress.Done++
		request.Progress(progress)
	})
	if err != nil {
		return nil, err
	}
	s.Fit, fit.learning = fit, learning
	if !request.Options.Bool("offsets") {
		s.Trace = trace.Starting(0)
	}
	return s, nil
}

// visible returns a form of the request's responses without those that are held out.
func (s *Session) visible(responses sdk.Responses) sdk.Responses {
	if s.isHeld == nil {
		return responses
	}
	return responses.Where(func(i int) bool { return !s.isHeld[i] })
}

// Complete returns the fit with the held-out responses taken in.
func (s *Session) Complete() *Fit {
	if s.Held.Len() == 0 {
		return s.Fit
	}
	responses := trainedOn(s.request.Responses, s.learning)
	return s.refit(NewAnswers(responses, s.request.Students, s.request.Bank.Tags.Len()), takeInSweeps)
}
