package service

import (
	"context"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
)

// ListedVersion is a version as a client sees it.
type ListedVersion struct {
	store.Version
	Pinned bool             `json:"pinned" doc:"Whether it is served, and stays so until somebody unpins it."`
	Live   *metrics.Figures `json:"live,omitempty" doc:"How well it predicted the answers that arrived after it. A teacher's key does not get it."`
}

func listVersion(version store.Version, who auth.Identity) ListedVersion {
	listed := ListedVersion{Version: version, Pinned: version.Current && !version.Unpinned}
	listed.Upkeep = store.Upkeep{}
	// These figures move with each answer, so a teacher could read one student's from them.
	if who.Teacher() {
		listed.Trial = nil
	} else if version.Tally.Responses > 0 {
		listed.Live = new(version.Tally.Figures())
	}
	return listed
}

// Versions returns a model's versions, oldest first.
func (s *Service) Versions(ctx context.Context, who auth.Identity, name string) ([]ListedVersion, error) {
	m, err := s.store.Model(ctx, name)
	if err != nil {
		return nil, err
	}
	versions, err := m.List()
	listed := make([]ListedVersion, len(versions))
	for i, version := range versions {
		listed[i] = listVersion(version, who)
	}
	return listed, err
}

// VersionOf returns what the store says of an open version. A stateless service has nothing to say.
func (s *Service) VersionOf(ctx context.Context, who auth.Identity, served *Served) (ListedVersion, error) {
	if s.store == nil {
		return ListedVersion{}, nil
	}
	version, err := s.storedVersion(ctx, served.Name, served.Version)
	return listVersion(version, who), err
}

// describeOldVersions copies from their cards what a store of format 1 did not list of its versions.
func (s *Service) describeOldVersions(ctx context.Context, m store.Model) error {
	isBare := func(version store.Version) bool { return version.Settings == nil }
	if !slices.ContainsFunc(m.Versions, isBare) {
		return nil
	}
	cards := map[string]*model.Card{} // By the file's checksum.
	for _, version := range m.Versions {
		// A damaged file is reported to whoever asks for that version.
		if served, err := s.decode(ctx, version); err == nil {
			cards[version.Checksum] = new(served.Model.Card)
		}
	}
	return s.store.EditModel(ctx, m.Name, func(e *store.ModelEdit) error {
		for i, version := range e.Versions {
			if card := cards[version.Checksum]; card != nil {
				copyFromCard(&e.Versions[i], card)
			}
		}
		return nil
	})
}
