package service

import (
	"context"
	"fmt"
	"slices"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
)

// newVersion is a model on its way to being a version.
type newVersion struct {
	store.Version
	model *model.Model
	// decide says whether it is served at once. It may also change what is noted of the versions that there are.
	decide func(*store.Model) (serving, error)
}

// serving is what becomes of a new version.
type serving int

const (
	keepOnly serving = iota
	serveUnpinned
	servePinned
)

// addedVersion is the version that has a new model's file. It is not new if an earlier one had the same.
type addedVersion struct {
	store.Version
	isNew bool
}

// Load makes m the current version of name, unless it is the file that was loaded last.
func (s *Service) Load(ctx context.Context, name string, m *model.Model) error {
	checksum := store.FileChecksum(m.Encode())
	decide := func(stored *store.Model) (serving, error) {
		if earlier := lastLoaded(stored); earlier != nil && earlier.Checksum == checksum {
			return keepOnly, nil // So a restart with the same flags undoes no promotion.
		}
		return servePinned, nil
	}
	_, err := s.addVersion(ctx, auth.Operator, newVersion{store.Version{Name: name, Source: store.Loaded}, m, decide})
	return err
}

func lastLoaded(m *store.Model) *store.Version {
	for i, version := range slices.Backward(m.Versions) {
		if version.Source == store.Loaded {
			return &m.Versions[i]
		}
	}
	return nil
}

// Upload stores a model's file as a version.
func (s *Service) Upload(ctx context.Context, who auth.Identity, name string, file []byte) (ListedVersion, error) {
	m, err := model.Decode(file)
	if err != nil {
		return ListedVersion{}, err
	}
	decide := func(stored *store.Model) (serving, error) {
		if awaitsFirstChoice(stored) {
			return servePinned, nil
		}
		return keepOnly, nil
	}
	added, err := s.addVersion(ctx, who, newVersion{store.Version{Name: name, Source: store.Uploaded}, m, decide})
	return listVersion(added.Version, who), err
}

// awaitsFirstChoice reports whether nobody has yet brought or pinned a version of the model.
func awaitsFirstChoice(m *store.Model) bool {
	wasBrought := func(version store.Version) bool { return version.Source != store.Automatic }
	return !m.Pinned() && !slices.ContainsFunc(m.Versions, wasBrought)
}

// addVersion stores a model once it is known to work, and serves it if that is what is decided.
func (s *Service) addVersion(ctx context.Context, who auth.Identity, v newVersion) (added addedVersion, err error) {
	if err := CheckName("name", v.Name); err != nil {
		return added, err
	}
	snapshot, err := v.model.Open(ctx, s.rt)
	if err == nil {
		err = snapshot.Probe(ctx)
	}
	if err != nil {
		return added, message.Invalid("", "model_not_opened", "model {model} cannot be opened: {cause}", v.Name, err)
	}
	v.Digest, v.Checksum = v.model.Digest(), store.FileChecksum(v.model.Encode())
	copyFromCard(&v.Version, &v.model.Card)

	s.promoting.Lock()
	defer s.promoting.Unlock()
	if s.store == nil {
		added.Version = v.Version
		added.Number, added.Current = 1, true
	} else if added, err = s.storeVersion(ctx, who, v); err != nil {
		return added, fmt.Errorf("storing model %s: %w", v.Name, err)
	}
	if added.Current && added.Checksum == v.Checksum {
		served := s.newServed(added.Version, v.model)
		served.snapshot.Store(snapshot)
		s.serve(served)
	}
	return added, nil
}

func copyFromCard(version *store.Version, card *model.Card) {
	version.Kind, version.HoldsStudents = card.Model, card.HoldsStudents
	version.Seed, version.Settings = card.Seed, card.Settings
	if card.HeldOut != nil {
		version.HeldOut = new(card.HeldOut.Figures(card.HeldOut.Responses))
	}
}

func (s *Service) storeVersion(ctx context.Context, who auth.Identity, v newVersion) (added addedVersion, err error) {
	err = s.store.EditModel(ctx, v.Name, func(e *store.ModelEdit) error {
		isOfSameJob := func(earlier store.Version) bool { return v.Job != 0 && earlier.Job == v.Job }
		if i := slices.IndexFunc(e.Versions, isOfSameJob); i >= 0 { // Its server died just after storing it.
			added.isNew = true
			added.Version, err = e.Version(e.Versions[i].Number)
			return err
		}
		decision, err := v.decide(&e.Model)
		if err != nil {
			return err
		}
		e.File = v.model.Encode() // This also mends a stored copy that has been damaged.
		number, isNew := putVersion(e, who, v.Version)
		if decision != keepOnly {
			promote(e, who, number, decision == servePinned)
		}
		added.isNew = isNew
		added.Version, err = e.Version(number)
		return err
	})
	return added, err
}

// putVersion returns the number of the version that has a file, which is a new one unless there is such a version.
// A loaded file is compared only with the one loaded last.
func putVersion(e *store.ModelEdit, who auth.Identity, version store.Version) (number int, isNew bool) {
	if earlier := withSameFile(&e.Model, version); earlier != nil {
		if earlier.Source == store.Automatic && version.Source != store.Automatic {
			earlier.Source, earlier.Reason = version.Source, "" // Somebody now relies on it, so it is never pruned.
		}
		if version.Dataset != "" && version.Dataset == earlier.Dataset {
			earlier.Seen = version.Seen // The same file is of the same answers, which may have been uploaded anew.
		}
		if version.Source == store.Automatic {
			earlier.Considered = version.Considered
		}
		return earlier.Number, false
	}
	e.LastNumber++
	version.Number, version.Created = e.LastNumber, time.Now().UTC()
	e.Versions = append(e.Versions, version)
	auditVersion(e, who, "add-version", version.Number)
	return version.Number, true
}

func withSameFile(m *store.Model, version store.Version) *store.Version {
	if version.Source == store.Loaded {
		if earlier := lastLoaded(m); earlier != nil && earlier.Checksum == version.Checksum {
			return earlier
		}
		return nil
	}
	for i, earlier := range slices.Backward(m.Versions) {
		if earlier.Checksum == version.Checksum {
			return &m.Versions[i]
		}
	}
	return nil
}

func versionEvent(who auth.Identity, action, name string, number int) store.Event {
	return store.Event{Key: who.ID, Action: action, Model: name, Detail: fmt.Sprintf("version %d", number)}
}

func auditVersion(e *store.ModelEdit, who auth.Identity, action string, number int) {
	e.Events = append(e.Events, versionEvent(who, action, e.Name, number))
}

func (s *Service) storedVersion(ctx context.Context, name string, number int) (store.Version, error) {
	m, err := s.store.Model(ctx, name)
	if err != nil {
		return store.Version{}, err
	}
	return m.Version(number)
}

func (s *Service) modelFile(ctx context.Context, version store.Version) ([]byte, error) {
	file, err := s.store.ModelFile(ctx, version.Checksum)
	if err != nil {
		return nil, fmt.Errorf("version %d of model %s: %w; load its file again", version.Number, version.Name, err)
	}
	return file, nil
}

// Download returns a version's file.
func (s *Service) Download(ctx context.Context, who auth.Identity, name string, number int) ([]byte, error) {
	version, err := s.storedVersion(ctx, name, number)
	if err != nil {
		return nil, err
	}
	file, err := s.modelFile(ctx, version)
	if err != nil {
		return nil, err
	}
	return file, s.store.AddEvent(ctx, versionEvent(who, "download-version", name, number))
}

// DeleteVersion removes a version that is not being served.
func (s *Service) DeleteVersion(ctx context.Context, who auth.Identity, name string, number int) error {
	err := s.editModel(ctx, name, func(e *store.ModelEdit) error {
		if _, err := e.Version(number); err != nil {
			return err
		}
		if number == e.Current() {
			return message.Conflict("version_in_use",
				"version {version} is being served; promote another first, or delete the model", number)
		}
		e.Remove(number)
		auditVersion(e, who, "delete-version", number)
		return nil
	})
	if err == nil {
		s.compactLater(ctx, who)
	}
	return err
}

// DeleteModel removes a model with all its versions. A dataset of that name gets no other until it has changed.
func (s *Service) DeleteModel(ctx context.Context, who auth.Identity, name string) error {
	if _, err := s.Versions(ctx, who, name); err != nil {
		return err
	}
	if err := s.pauseTraining(ctx, who, name); err != nil {
		return err
	}
	err := s.editModel(ctx, name, func(e *store.ModelEdit) error {
		e.Versions, e.Served = nil, nil
		e.Events = append(e.Events, store.Event{Key: who.ID, Action: "delete-model", Model: name})
		return nil
	})
	if err == nil {
		s.compactLater(ctx, who)
	}
	return err
}

// editModel makes a change that serves no other version, and closes any version that it removes.
func (s *Service) editModel(ctx context.Context, name string, change func(*store.ModelEdit) error) error {
	s.promoting.Lock()
	defer s.promoting.Unlock()
	var after store.Model
	err := s.store.EditModel(ctx, name, func(e *store.ModelEdit) error {
		err := change(e)
		after = e.Model
		return err
	})
	if err == nil {
		s.closeRemoved(&after)
	}
	return err
}
