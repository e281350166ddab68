package text

import (
	"crypto/sha256"
	"encoding/hex"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/message"
	"cogdiag/internal/kernel"
)

const (
	// probeText must never change, or every trained model would be refused.
	probeText = "A tank holds 3/4 of 120 litres. Explain how to find the remainder, then check the answer."
	// leastCosine allows for another server's arithmetic and for 8-bit weights. Other models fall far short of it.
	leastCosine = 0.995
)

// fingerprint tells whether vectors are comparable with earlier ones. It holds no address, path or secret.
type fingerprint struct {
	Profile string `json:"profile"`
	// Identity is the provider's name for its model.
	Identity string `json:"identity"`
	// Wording is a digest of what is done to a text before it is embedded.
	Wording string `json:"wording"`
	// Probe is the vector of probeText or, from a file, that of the exercise ProbeOf.
	Probe   []float32 `json:"-"`
	ProbeOf string    `json:"probe_of,omitempty"`
}

func wordingOf(profile *config.Profile) string {
	refined := ""
	if profile.Refiner != "" {
		refined = "refined"
	}
	return hex.EncodeToString(digest(profile.Prefix, refined, profile.ExercisePrompt, profile.ConceptPrompt)[:8])
}

// check refuses a fingerprint that does not match the one from training, if there is one.
// Names count only where they are exact: servers call one model by many, and many by one.
func (f *fingerprint) check(trained *fingerprint, exactNames bool) error {
	switch {
	case trained == nil:
		return nil
	case !sameDirection(f.Probe, trained.Probe) || exactNames && f.Identity != trained.Identity:
		return message.Unsupported("embedding_model_changed",
			"its vectors now come from another embedding model than in training (then named {before}, now {now}); "+
				"restore that one, or retrain", trained.Identity, f.Identity)
	case f.Wording != trained.Wording:
		return message.Unsupported("embedding_wording_changed",
			"its prefix, refiner or prompts have changed since this model was trained; restore them, or retrain")
	default:
		return nil
	}
}

// isChange reports whether a message's code is that of a refusal by [fingerprint.check].
func isChange(code string) bool {
	return code == "embedding_model_changed" || code == "embedding_wording_changed"
}

// sameDirection compares two vectors of length 1.
func sameDirection(a, b []float32) bool { return len(a) == len(b) && kernel.Dot(a, b) >= leastCosine }

func digest(parts ...string) []byte {
	encoded, _ := json.Marshal(parts) // Strings always encode.
	sum := sha256.Sum256(encoded)
	return sum[:]
}
