package text

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store/cache"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

const (
	// ProfileSetting is the name of the setting that picks a profile.
	ProfileSetting = "text_profile"
	// MinWorded is how many exercises must have text before its principal components say anything general.
	MinWorded = 64
	// maxSample bounds the texts that a basis is fitted on, and chunkRows the vectors held at other times.
	maxSample, chunkRows = 4096, 1024
)

// Finder starts plugins by name.
type Finder interface {
	Find(ctx context.Context, name string) (sdk.Describer, error)
}

// Source gets vectors through profiles, whose plugins it starts only when there is text to read.
// It is safe for concurrent use once its fields are set.
type Source struct {
	// Config is read again whenever a profile is looked up, so that a change needs no restart.
	Config *config.Config
	// Cache may be nil.
	Cache *cache.Cache
	// Shared, unless it is nil, keeps the features of newcomers in place of Cache, for several servers.
	Shared   FeatureCache
	Patience Patience
	// Failed hears why newcomers have gone unread, once for each cause. It may be called at any time until Close.
	Failed func(error)

	plugins Finder
	// turns holds, by profile, a channel with a slot for each call that may be under way.
	turns sync.Map
	// backlogs holds, by its bucket, each *backlog that has work.
	backlogs sync.Map
	readings readings
	lifetime context.Context
	end      context.CancelFunc
}

// NewSource returns a source with the built-in profile alone, and no cache.
func NewSource(plugins Finder) *Source {
	s := &Source{Config: &config.Config{}, Patience: CommandPatience, Failed: func(error) {}, plugins: plugins}
	s.lifetime, s.end = context.WithCancel(context.Background())
	return s
}

// Close ends the reading of newcomers in the background.
func (s *Source) Close() { s.end() }

// ProfileOption declares [ProfileSetting].
func (s *Source) ProfileOption() sdk.Option {
	latest, _ := s.Config.Latest() // A fault in the file is told to whoever asks for a profile that this lacks.
	return sdk.Option{
		Name: ProfileSetting, Kind: sdk.KindChoice, Default: latest.Default(), Choices: latest.Names(),
		Help: "the profile in the configuration that turns text into vectors",
	}
}

// CheckProfile refuses a name that the configuration lacks.
func (s *Source) CheckProfile(name string) error {
	_, err := s.profile(name)
	return err
}

// Request is some items and the way to read them.
type Request struct {
	Items
	// Profile is the configuration's default if empty.
	Profile string
	// Progress may be nil. It hears only of work that is not cached.
	Progress func(sdk.Progress)
}

// Fit finds a basis of at most that many principal components, and returns it with the items' features.
// Texts that the provider refuses are gaps, and are filled from their tags.
// More components than the provider's width means the vectors themselves, centred and scaled.
//
// The basis is nil and the features are empty if components is 0, if all the texts are alike, or if principal
// components are asked for and under [MinWorded] exercises have text.
func (s *Source) Fit(ctx context.Context, request Request, components int) (*Basis, Features, error) {
	profile, err := s.profile(request.Profile)
	if err != nil {
		return nil, Features{}, err
	}
	worded, blank := request.worded(), cmp.Or(request.texts()...) == ""
	if profile.Vectors != "" {
		worded, blank = len(request.Exercises), false
	}
	// No provider is as narrow as MinWorded, so there is no need to start one and ask.
	if components <= 0 || blank || worded < MinWorded && components <= MinWorded {
		return nil, Features{}, nil
	}
	from, err := s.open(ctx, request, nil)
	if err != nil || worded < MinWorded && components <= len(from.fingerprint().Probe) {
		return nil, Features{}, err
	}
	sample, rest := spread(request.len(), maxSample)
	vectors, err := from.vectors(ctx, sample)
	if err != nil {
		return nil, Features{}, err
	}
	sample, vectors = withoutRefused(sample, vectors, from.reasons())
	if 2*len(sample) < min(request.len(), maxSample) {
		return nil, Features{}, inProfile(profile, message.Invalid("", "provider_refuses_most",
			"its provider refuses most of the texts; check its filter, or use another profile"))
	}
	basis, sampled, err := fitBasis(from.fingerprint(), vectors, components)
	if basis == nil {
		return nil, Features{}, err
	}
	features := tensor.New(request.len(), sampled.Cols)
	scatter(features, sample, sampled)
	if err := basis.fill(ctx, features, from, rest); err != nil {
		return nil, Features{}, err
	}
	fitted := request.features(features, from.reasons())
	fitted.FillFromTags(request.Items, request.Items, fitted)
	return basis, fitted, nil
}

// withoutRefused drops some items, and their vectors.
func withoutRefused(rows []int32, vectors tensor.Matrix, reasons []Reason) ([]int32, tensor.Matrix) {
	var kept []int32
	for i, row := range rows {
		if reasons[row].hasVector() {
			kept = append(kept, int32(i))
		}
	}
	if len(kept) == len(rows) {
		return rows, vectors
	}
	return kernel.Pick(rows, kept), vectors.TakeRows(kept)
}

// Features returns the items' features on a basis, and none if it is nil. It refuses vectors from another model
// than the basis was fitted on, and needs no provider for texts that are cached.
func (s *Source) Features(ctx context.Context, basis *Basis, items Items) (Features, error) {
	if basis == nil {
		return Features{}, nil
	}
	features := tensor.New(items.len(), basis.Components())
	if items.len() == 0 {
		return items.features(features, nil), nil
	}
	from, err := s.open(ctx, Request{Items: items, Profile: basis.source.Profile}, &basis.source)
	if err != nil {
		return Features{}, err
	}
	if err := basis.fill(ctx, features, from, kernel.Count(items.len())); err != nil {
		return Features{}, err
	}
	return items.features(features, from.reasons()), nil
}

// Directions returns the items' whole vectors, weighted, centred and at length 1, so that the product of two tells
// how alike they are among these items. An item with no text has zeros.
func (s *Source) Directions(ctx context.Context, request Request) (Features, error) {
	from, err := s.open(ctx, request, nil)
	if err != nil {
		return Features{}, err
	}
	const bytesPerValue = 4 * 2 // A vector is held as it comes, and again in its row.
	if err := memory.Reserve(ctx, bytesPerValue*request.len()*len(from.fingerprint().Probe)); err != nil {
		return Features{}, err
	}
	vectors, err := from.vectors(ctx, kernel.Count(request.len()))
	if err != nil {
		return Features{}, err
	}
	toDirections(vectors)
	return request.features(vectors, from.reasons()), nil
}

// origin is where the vectors of some items come from.
type origin interface {
	fingerprint() fingerprint
	// vectors returns those of some items, counted as in [Items.texts], at length 1 or 0.
	// With an error it still returns those that it has.
	vectors(ctx context.Context, rows []int32) (tensor.Matrix, error)
	// reasons has an entry for each item, which is empty unless vectors has found a gap there.
	reasons() []Reason
}

// open returns the origin of a request's vectors. If trained is not nil, the origin must match it.
func (s *Source) open(ctx context.Context, request Request, trained *fingerprint) (origin, error) {
	profile, err := s.profile(request.Profile)
	switch {
	case err != nil:
		return nil, err
	case profile.Vectors != "":
		return openFile(profile, request.Items, trained)
	default:
		return s.openEmbedder(ctx, profile, request, trained)
	}
}

func (s *Source) profile(name string) (*config.Profile, error) {
	latest, fault := s.Config.Latest()
	profile, ok := latest.Profile(cmp.Or(name, latest.Default()))
	if !ok && fault != nil {
		return nil, fault
	}
	if !ok {
		return nil, message.Invalid("", "profile_unknown",
			"there is no text profile {profile:q} (there are: {profiles}); add [profiles.{profile}] to {file}",
			name, strings.Join(latest.Names(), ", "), cmp.Or(latest.Path, "the configuration"))
	}
	return &profile, nil
}

// inProfile names the profile in an error, unless there is none.
func inProfile(profile *config.Profile, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("text profile %q: %w", profile.Name, err)
}

// spread divides [0, n) into an evenly spaced sample of at most size, and the rest.
func spread(n, size int) (sample, rest []int32) {
	for i := range n {
		if len(sample)*n <= i*size {
			sample = append(sample, int32(i))
		} else {
			rest = append(rest, int32(i))
		}
	}
	return sample, rest
}

func scatter(dst tensor.Matrix, rows []int32, src tensor.Matrix) {
	for i, row := range rows {
		copy(dst.Row(int(row)), src.Row(i))
	}
}
