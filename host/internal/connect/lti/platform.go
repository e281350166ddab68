package lti

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/service"
)

// PlatformSettings is what an administrator says of a platform, however it is registered.
type PlatformSettings struct {
	Name    string `json:"name" maxLength:"100" doc:"What people call the platform."`
	Dataset string `json:"dataset" doc:"The dataset in which its courses become groups. It is made if it is missing."`
	// LinkBy is never a name, which many platforms let people change for themselves.
	LinkBy connect.Link `json:"link_by,omitempty" enum:"email,idnumber" doc:"How to find stored students."`
	// OtherAddresses is needed where a platform's pages, or its rosters, are not at the hosts of its endpoints.
	OtherAddresses []string `json:"other_addresses,omitempty" doc:"Its further hosts, as https://HOST."`
}

// PlatformRegistration is what it takes to trust a platform's launches.
type PlatformRegistration struct {
	PlatformSettings
	Issuer      string   `json:"issuer" doc:"The platform's id, exactly as its tokens have it."`
	ClientID    string   `json:"client_id" doc:"The id under which the platform knows this tool."`
	Deployments []string `json:"deployments" doc:"The ids of the deployments that may launch."`
	AuthURL     string   `json:"auth_url" doc:"Where the platform takes authentication requests."`
	KeysURL     string   `json:"keys_url" doc:"The platform's public key set."`
	TokenURL    string   `json:"token_url,omitempty" doc:"Where it gives access tokens. Without it no roster is read."`
	// CourseDatasets comes before Dataset, and before the dataset that a Moodle connection fills.
	CourseDatasets map[string]string `json:"course_datasets,omitempty" doc:"Other datasets for some courses, by id."`
}

// Platform is a registered one.
type Platform struct {
	ID string `json:"id"`
	PlatformRegistration
	Created time.Time `json:"created"`
}

// origins returns where the platform is. Those may frame the console, post a launch, and be called.
func (r *PlatformRegistration) origins() []string {
	return originsOf(append([]string{r.Issuer, r.AuthURL, r.TokenURL}, r.OtherAddresses...)...)
}

func (r *PlatformRegistration) datasets() []string {
	return slices.AppendSeq([]string{r.Dataset}, maps.Values(r.CourseDatasets))
}

// digest returns a short id that stands for some values.
func digest(values ...string) string {
	const keptBytes = 12
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", values))
	return hex.EncodeToString(sum[:keptBytes])
}

// The limits keep a registration, and the policy that lists its origins, small.
const (
	longestName       = 100
	longestID         = 255
	maxOtherAddresses = 10
	maxDeployments    = 1000
)

// tidy drops the spaces that come with pasted text, and refuses settings that could not work.
func (s *PlatformSettings) tidy() error {
	s.Name = strings.TrimSpace(s.Name)
	s.OtherAddresses = trimEach(s.OtherAddresses)
	if s.Name == "" || len([]rune(s.Name)) > longestName {
		return message.Invalid("name", "lti_name_invalid",
			"name the platform, in up to {limit} characters", longestName)
	}
	if err := service.CheckName("dataset", s.Dataset); err != nil {
		return err
	}
	if !slices.Contains([]connect.Link{"", connect.LinkByEmail, connect.LinkByNumber}, s.LinkBy) {
		return message.Invalid("link_by", "lti_link_invalid", "{value:q} is not email or idnumber", string(s.LinkBy))
	}
	if len(s.OtherAddresses) > maxOtherAddresses {
		return message.Invalid("other_addresses", "lti_too_many_addresses", "give at most {limit}", maxOtherAddresses)
	}
	for _, address := range s.OtherAddresses {
		if err := checkAddress("other_addresses", address); err != nil {
			return err
		}
	}
	return nil
}

// tidy is [PlatformSettings.tidy] for a whole registration.
func (r *PlatformRegistration) tidy() error {
	if err := r.PlatformSettings.tidy(); err != nil {
		return err
	}
	for _, text := range []*string{&r.Issuer, &r.ClientID, &r.AuthURL, &r.KeysURL, &r.TokenURL} {
		*text = strings.TrimSpace(*text)
	}
	r.Deployments = trimEach(r.Deployments)
	addresses := [][2]string{{"issuer", r.Issuer}, {"auth_url", r.AuthURL}, {"keys_url", r.KeysURL}}
	if r.TokenURL != "" {
		addresses = append(addresses, [2]string{"token_url", r.TokenURL})
	}
	for _, address := range addresses {
		if err := checkAddress(address[0], address[1]); err != nil {
			return err
		}
	}
	for _, name := range r.CourseDatasets {
		if err := service.CheckName("course_datasets", name); err != nil {
			return err
		}
	}
	isTooLong := func(id string) bool { return len(id) > longestID }
	if r.ClientID == "" || isTooLong(r.ClientID) {
		return message.Invalid("client_id", "lti_client_id_invalid",
			"give the id under which the platform knows this tool, in up to {limit} characters", longestID)
	}
	if len(r.Deployments) > maxDeployments || slices.ContainsFunc(r.Deployments, isTooLong) {
		return message.Invalid("deployments", "lti_deployments_invalid",
			"give at most {most} ids, each of up to {limit} characters", maxDeployments, longestID)
	}
	return nil
}

// tidyTyped also asks for a deployment, which a platform that registers itself may not have yet.
func (r *PlatformRegistration) tidyTyped() error {
	if err := r.tidy(); err != nil {
		return err
	}
	if len(r.Deployments) == 0 {
		return message.Invalid("deployments", "lti_deployment_missing",
			"give the deployment id that the platform shows")
	}
	return nil
}

// trimEach returns the texts without their outer spaces, and without those that are blank.
func trimEach(texts []string) []string {
	var trimmed []string
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			trimmed = append(trimmed, text)
		}
	}
	return trimmed
}
