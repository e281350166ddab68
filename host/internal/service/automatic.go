package service

import (
	"context"
	"errors"
	"fmt"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
)

// theServer is who acts when the server does something by itself.
var theServer = auth.Identity{ID: "server", Grant: auth.Grant{Name: "the server", Role: auth.Admin}}

var (
	errOvertaken      = errors.New("another version was chosen during the training")
	errTooFewStudents = errors.New("the new answers are of too few students")
)

// retraining is one automatic training of a dataset's own model.
type retraining struct {
	*Service
	name   string
	reason store.Reason
	// base is the version that it follows. Its number is 0 if there is none.
	base     store.Version
	progress func(sdk.Progress)
}

// run trains with the settings in use. It returns a result with an error if it could serve only a stand-in.
func (r retraining) run(ctx context.Context) (*Trained, error) {
	spec, err := r.spec(ctx)
	if err != nil {
		return nil, err
	}
	data, considered, seen, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	version := trainedVersion(r.name, r.name, seen)
	version.Source, version.Reason, version.Considered = store.Automatic, r.reason, considered

	trained, err := r.worker.Train(ctx, data.Dataset, spec)
	if err != nil && r.base.Number == 0 && ctx.Err() == nil {
		return r.standIn(ctx, data.Dataset, version), err
	}
	if err != nil {
		return nil, err
	}
	if r.reason == store.Answers || r.reason == store.Exercises {
		if version.Trial, err = r.try(ctx, data, spec); err != nil {
			return nil, err
		}
	}
	return r.add(ctx, version, trained)
}

func (r retraining) spec(ctx context.Context) (train.Spec, error) {
	t := Training{Name: r.name}
	if r.reason == store.First {
		if _, err := r.rt.Estimator(ctx, DefaultKind); sdk.CodeOf(err) == sdk.CodeInvalid { // It is not installed.
			t.Model = factor.Estimator{}.Describe().Name
		}
	}
	spec, err := r.specOf(ctx, t)
	spec.Progress = r.progress
	return spec, err
}

// read returns the data to train on, the dataset's state, and that state as far as the data goes.
func (r retraining) read(ctx context.Context) (data splitData, considered, seen store.Checkpoint, err error) {
	hasGroups := false
	err = r.Service.read(ctx, theServer, r.name, func(reader store.Reader) error {
		groups, err := reader.Groups()
		if err != nil {
			return err
		}
		considered, hasGroups = stateOf(reader).checkpoint, len(groups) > 0
		ids, err := reader.Roster(store.Roster{})
		if err != nil {
			return err
		}
		data, err = readSplit(reader, ids, r.base.Seen.LastResponse, func([]dataset.Response) bool { return true })
		return err
	})
	if err != nil {
		return data, considered, seen, err
	}
	seen = considered
	// The step from one version to the next would show a teacher the answers of a few students. So those wait for more.
	followsBase := r.base.Dataset == r.name && r.base.Seen.Created.Equal(considered.Created)
	students := len(data.laterStudents())
	if hasGroups && followsBase && 0 < students && students < crowd {
		if r.reason == store.Answers {
			return data, considered, seen, errTooFewStudents
		}
		data = data.withoutLater()
		seen.LastResponse, seen.Responses = r.base.Seen.LastResponse, data.Responses.Len()
	}
	return data, considered, seen, nil
}

// standIn gives a dataset a first model that needs no plugin and no text provider, if the data allows any.
func (r retraining) standIn(ctx context.Context, data *dataset.Dataset, version store.Version) *Trained {
	spec := train.Spec{Model: factor.Estimator{}.Describe().Name, Settings: sdk.Options{model.TextSetting: "0"}}
	trained, err := r.worker.Train(ctx, data, spec)
	if err != nil {
		return nil // The first failure is the one to report.
	}
	version.Reason = store.StandIn
	result, _ := r.add(ctx, version, trained)
	return result
}

func (r retraining) add(ctx context.Context, version store.Version, trained *model.Model) (*Trained, error) {
	if err := r.peers.CatchUp(ctx); err != nil { // An erasure on another server ends ctx.
		return nil, err
	}
	isWorse := version.Trial != nil && version.Trial.Worse
	decide := func(m *store.Model) (serving, error) {
		if m.Current() != r.base.Number || m.Pinned() {
			return keepOnly, errOvertaken
		}
		if base := m.Find(r.base.Number); base != nil && !base.Considered.Time.Equal(r.base.Considered.Time) {
			return keepOnly, errOvertaken // A server that took this one for dead has done the training.
		}
		if isWorse {
			m.Find(r.base.Number).Considered = version.Considered
			return keepOnly, nil
		}
		return serveUnpinned, nil
	}
	added, err := r.addVersion(ctx, theServer, newVersion{version, trained, decide})
	if err != nil {
		return nil, err
	}
	result := trainingResult(added, trained)
	result.Trial = version.Trial
	if isWorse && !added.Current {
		result.Outcome = Worse
		result.Message = message.New("version_worse",
			"version {version} is not served, since it predicted new answers worse than version {current} did",
			added.Number, r.base.Number)
	}
	return result, nil
}

// pauseKind and pauseKey name the record of the state in which a dataset was when its model was deleted.
const pauseKind, pauseKey = "upkeep", "paused"

func pauseValue(info store.Info) string { return fmt.Sprint(info.BankRevision, info.LastResponse) }

// pauseTraining keeps a dataset from getting another model until its bank changes or an answer arrives.
func (s *Service) pauseTraining(ctx context.Context, who auth.Identity, name string) error {
	edit := store.Edit{Dataset: name, By: who.ID, Action: "pause-training"}
	err := s.store.Edit(ctx, edit, func(e store.Editor) error {
		return e.PutRecords([]store.Record{{Kind: pauseKind, Key: pauseKey, Value: []byte(pauseValue(e.Info()))}})
	})
	if errors.Is(err, message.ErrNotFound) {
		return nil
	}
	s.interruptKeeper(ctx, name)
	return err
}

func isPaused(r store.Reader) (bool, error) {
	paused, err := r.Record(pauseKind, pauseKey)
	return string(paused) == pauseValue(r.Info()), err
}
