package service

import (
	"context"
	"slices"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// view is a model with the newcomers of a dataset taken in, as they were at one revision.
type view struct {
	*model.Snapshot
	viewSource
	// respondents has the ids of the students who had answered a newcomer, in order.
	respondents []string
	warnings    []message.Message
	// followsAnswers means that the dataset has exercises which were not fitted, so that answers can change the view.
	followsAnswers bool
	made           time.Time
	took           time.Duration

	basis   viewBasis
	results *resultsByScope
}

// viewKey says which view of a dataset a question needs.
type viewKey struct {
	dataset string
	// groups is the [groupsKey] of a teacher, whose view learns from their own students alone.
	groups string
	// asTrained keeps the tags that the version was trained with, so that a version which is asked for by its number
	// gives the figures that it gave before.
	asTrained bool
}

// viewSource is the state of the dataset that a view is made from.
type viewSource struct {
	// created tells the dataset from one that has replaced it.
	created                time.Time
	revision, bankRevision uint64
	// retagged lists the exercises that are taken as newcomers, because their tags have changed since training.
	retagged []string
}

// viewData is what a view is made from.
type viewData struct {
	viewSource
	bank *dataset.Dataset
	// respondents is bank with the students who have answered a newcomer.
	respondents *dataset.Dataset
	// isOwn means that the version was made for this dataset.
	isOwn bool
}

// readViewData reads only the revision if that is still the one of the view before, which may be nil.
func (c *viewCache) readViewData(
	ctx context.Context, trained *model.Snapshot, before *view,
) (data viewData, err error) {
	err = c.served.store.Read(ctx, c.dataset, func(r store.Reader) error {
		r = meteredReader{r, ctx}
		data.revision = r.Info().Revision
		if before != nil && data.revision == before.revision {
			return nil
		}
		data.created, data.bankRevision = r.Info().Created, r.Info().BankRevision
		data.bank, data.isOwn = r.Bank(), c.served.isFor(c.dataset)
		if data.isOwn && !c.asTrained && trained.TakesExercises() {
			data.retagged = c.served.Model.EditsIn(data.bank).Retagged
		}
		retagged := set.Of(data.retagged)
		isNewcomer := func(exercise string) bool { return !trained.Fitted(exercise) || retagged.Has(exercise) }
		isNew := func(exercise dataset.Exercise) bool { return isNewcomer(exercise.ID) }
		if !slices.ContainsFunc(data.bank.Exercises, isNew) {
			data.respondents = data.bank
			return nil
		}
		candidates, err := c.possibleRespondents(r, before, data.viewSource)
		if err != nil {
			return err
		}
		data.respondents, err = readRespondents(r, candidates, isNewcomer)
		return err
	})
	return data, err
}

// possibleRespondents returns, in order, the ids of the students who may have answered a newcomer. Usually those are
// the respondents of the view before, and whoever has changed since.
func (c *viewCache) possibleRespondents(r store.Reader, before *view, now viewSource) ([]string, error) {
	if len(c.teacherGroups) > 0 { // A teacher has few students in any case.
		return r.Roster(store.Roster{Groups: c.teacherGroups})
	}
	// Anyone may have answered an exercise that has just been retagged.
	followsOn := before != nil && before.created.Equal(now.created) && slices.Equal(before.retagged, now.retagged)
	if !followsOn {
		return r.Roster(store.Roster{})
	}
	changed, err := r.ChangedSince(before.revision)
	ids := slices.Concat(before.respondents, changed)
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// newView takes in the newcomers of a dataset.
func newView(ctx context.Context, trained *model.Snapshot, data viewData) (_ *view, err error) {
	v := &view{viewSource: data.viewSource, respondents: idsOf(data.respondents.Students)}
	if len(data.retagged) > 0 {
		if trained, err = trained.Forget(ctx, data.retagged); err != nil {
			return nil, err
		}
		v.warnings = append(v.warnings, message.New("exercises_retagged", "these exercises count under their new "+
			"concepts, and their figures are rough until the model is trained again: {exercises}",
			listing.Quoted(data.retagged)))
	}
	extend := trained.Extend
	if data.isOwn {
		extend = trained.ExtendByOwnBank
	}
	if v.Snapshot, err = extend(ctx, data.respondents); err != nil {
		return nil, err
	}
	v.warnings = append(v.warnings, v.Review(data.bank)...)
	isNewcomer := func(exercise dataset.Exercise) bool { return !trained.Fitted(exercise.ID) }
	v.followsAnswers = slices.ContainsFunc(data.bank.Exercises, isNewcomer)
	return v, nil
}
