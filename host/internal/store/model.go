package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/sdk"
)

// Models is the part of a store that keeps trained models.
type Models interface {
	// Models returns every model, in order of name.
	Models(ctx context.Context) ([]Model, error)
	// Model returns one model. It has no version if there is none of that name.
	Model(ctx context.Context, name string) (Model, error)
	// EditModel stores a model as change leaves it, and deletes one that is left with no version. change may run twice.
	EditModel(ctx context.Context, name string, change func(*ModelEdit) error) error
	// ModelFile returns the file that has this [FileChecksum], and refuses a damaged one.
	ModelFile(ctx context.Context, checksum string) ([]byte, error)
}

// Model is the versions that are kept under one name.
type Model struct {
	Name string
	// Versions is oldest first.
	Versions []Version
	// Served has the numbers of the versions that have been current, the present one last.
	Served []int
	// LastNumber is the highest that a version has had.
	LastNumber int
}

// ModelEdit is a model that is being changed.
type ModelEdit struct {
	Model
	// File is stored, for a version that has its checksum. The file of a version that is removed goes with it.
	File []byte
	// Events go to the audit trail.
	Events []Event
}

// Source is how a version came.
type Source string

// The sources.
const (
	Loaded   Source = "load"
	Uploaded Source = "upload"
	Trained  Source = "training"
	// Automatic is a training that nobody asked for.
	Automatic Source = "automatic"
)

// Reason is why the server trained by itself.
type Reason string

// The reasons.
const (
	First     Reason = "first"
	Tags      Reason = "tags"
	Exercises Reason = "exercises"
	Answers   Reason = "answers"
	Replaced  Reason = "replaced"
	// StandIn is a simple first model, which serves while the usual one cannot be trained.
	StandIn Reason = "stand_in"
)

// Version is one immutable version of a named model.
type Version struct {
	Name          string    `json:"name"`
	Number        int       `json:"version" doc:"Counts up from 1 for each name."`
	Current       bool      `json:"current" doc:"Whether this is the version that is served."`
	Digest        string    `json:"digest" doc:"The checksum that ends the model's file."`
	Checksum      string    `json:"sha256" doc:"The checksum of the whole file."`
	Kind          string    `json:"model" doc:"The kind of model, such as simplecd."`
	Source        Source    `json:"source" enum:"load,upload,training,automatic"`
	Dataset       string    `json:"dataset,omitempty" doc:"The dataset that this server trained it on."`
	HoldsStudents bool      `json:"holds_students" doc:"Whether it has a row for each student that it was trained on."`
	Created       time.Time `json:"created"`

	Reason      Reason    `json:"reason,omitempty" enum:"first,tags,exercises,answers,replaced,stand_in" doc:"Why an automatic version was trained."`
	ServedSince time.Time `json:"served_since,omitzero" required:"false" doc:"When it last became the current version."`
	ServedUntil time.Time `json:"served_until,omitzero" required:"false" doc:"When another took its place."`

	Seed     uint64           `json:"seed"`
	Settings sdk.Options      `json:"settings,omitempty"`
	HeldOut  *metrics.Figures `json:"held_out,omitempty" doc:"The card's figures on answers that training set aside."`
	Trial    *Trial           `json:"trial,omitempty" doc:"How an automatic version did against the one in use."`

	Upkeep
}

// Upkeep is what the server notes of a version in order to look after it. Clients do not see it.
type Upkeep struct {
	// Job is the training that stored it, if one did. A job that is run again stores no second version.
	Job int `json:"job,omitzero" hidden:"true"`
	// Unpinned lets an automatic version take its place. It is this way round so that a version of format 1 is pinned.
	Unpinned bool `json:"unpinned,omitzero" hidden:"true"`
	// Seen is how far the dataset had come when the version was trained, or first met it.
	Seen Checkpoint `json:"seen,omitzero" hidden:"true"`
	// Considered is how far it had come at the last automatic training that left this version in use.
	Considered Checkpoint `json:"considered,omitzero" hidden:"true"`
	// Tally is the live accuracy, on the answers up to Tallied.
	Tally   metrics.Running `json:"tally,omitzero" hidden:"true"`
	Tallied Checkpoint      `json:"tallied,omitzero" hidden:"true"`
}

// Checkpoint is a dataset's state at some time.
type Checkpoint struct {
	Info
	Time time.Time `json:"time"`
}

// Trial compares a retraining with the version before it, on answers that neither fit had seen.
type Trial struct {
	Against   int          `json:"against" doc:"The version that was in use."`
	Responses int          `json:"responses"`
	Gain      metrics.Gain `json:"gain" doc:"How much lower the retraining's log loss was."`
	Worse     bool         `json:"worse" doc:"It lost by more than the noise, so it was not served."`
}

// ErrDamaged is for a model's file that is missing or does not match its checksum.
var ErrDamaged = errors.New("the stored copy is damaged")

// FileChecksum returns what a store knows a model's file by.
func FileChecksum(file []byte) string {
	sum := sha256.Sum256(file)
	return hex.EncodeToString(sum[:])
}

// Current returns the number of the version that is served, or 0 if there is none.
func (m *Model) Current() int {
	if len(m.Served) == 0 {
		return 0
	}
	return m.Served[len(m.Served)-1]
}

// Find returns a version so that it can be changed, or nil if there is none of that number.
func (m *Model) Find(number int) *Version {
	i := slices.IndexFunc(m.Versions, func(version Version) bool { return version.Number == number })
	if i < 0 {
		return nil
	}
	return &m.Versions[i]
}

// Files returns the checksum of each version's file.
func (m *Model) Files() (checksums []string) {
	for _, version := range m.Versions {
		checksums = append(checksums, version.Checksum)
	}
	return checksums
}

// Pinned reports whether there is a current version, and it is to stay.
func (m *Model) Pinned() bool {
	current := m.Find(m.Current())
	return current != nil && !current.Unpinned
}

// Remove takes a version out, and out of those that have been served.
func (m *Model) Remove(number int) {
	m.Versions = slices.DeleteFunc(m.Versions, func(version Version) bool { return version.Number == number })
	m.Served = slices.Compact(slices.DeleteFunc(m.Served, func(served int) bool { return served == number }))
}

// List returns the versions with the current one marked, and refuses a model that has none.
func (m *Model) List() ([]Version, error) {
	if len(m.Versions) == 0 {
		return nil, NoModel(m.Name)
	}
	versions := slices.Clone(m.Versions)
	for i := range versions {
		versions[i].Current = versions[i].Number == m.Current()
	}
	return versions, nil
}

// Version finds a version by its number.
func (m *Model) Version(number int) (Version, error) {
	versions, err := m.List()
	if err != nil {
		return Version{}, err
	}
	for _, version := range versions {
		if version.Number == number {
			return version, nil
		}
	}
	return Version{}, message.NotFound("no_version", "version {version} of model {model:q} was not found",
		number, m.Name)
}

// NoModel is the error for a name that no model has.
func NoModel(name string) error {
	return message.NotFound("no_model", "model {model:q} was not found; train it, or check the name", name)
}
