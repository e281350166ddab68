package lti

import (
	"cmp"
	"slices"
	"strings"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/message"
)

const (
	ltiVersion          = "1.3.0"
	resourceLinkRequest = "LtiResourceLinkRequest"
)

// person is what a launch and a roster both say of someone.
type person struct {
	Name       string `json:"name"`
	GivenName  string `json:"given_name"`
	FamilyName string `json:"family_name"`
	Email      string `json:"email"`
}

// fullName is empty if the platform shares no names.
func (p person) fullName() string {
	return cmp.Or(strings.TrimSpace(p.Name), strings.TrimSpace(p.GivenName+" "+p.FamilyName))
}

func (p person) asMember(id, number string) connect.Member {
	return connect.Member{ID: id, Name: p.fullName(), Email: p.Email, Number: number}
}

// claims is what an ID token says of a launch.
type claims struct {
	person
	User            string   `json:"sub"`
	AuthorizedParty string   `json:"azp"`
	MessageType     string   `json:"https://purl.imsglobal.org/spec/lti/claim/message_type"`
	Version         string   `json:"https://purl.imsglobal.org/spec/lti/claim/version"`
	Deployment      string   `json:"https://purl.imsglobal.org/spec/lti/claim/deployment_id"`
	Roles           []string `json:"https://purl.imsglobal.org/spec/lti/claim/roles"`
	Context         struct {
		ID    string `json:"id"`
		Label string `json:"label"`
		Title string `json:"title"`
	} `json:"https://purl.imsglobal.org/spec/lti/claim/context"`
	Records struct {
		Number string `json:"person_sourcedid"`
	} `json:"https://purl.imsglobal.org/spec/lti/claim/lis"`
	Product struct {
		Family string `json:"product_family_code"`
	} `json:"https://purl.imsglobal.org/spec/lti/claim/tool_platform"`
	Roster struct {
		URL string `json:"context_memberships_url"`
	} `json:"https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"`
}

// check refuses a genuine launch that is not one for this tool to answer.
func (c *claims) check(platform Platform) error {
	switch {
	case !slices.Contains(platform.Deployments, c.Deployment):
		return message.Forbidden("lti_deployment_unknown", "the deployment {deployment:q} is not one that is "+
			"registered for this platform; tell your administrator", c.Deployment)
	case c.Version != ltiVersion || c.MessageType != resourceLinkRequest:
		return message.Forbidden("lti_message_unsupported", "the platform sent {type:q} of LTI {version:q}, but "+
			"only a plain link of LTI 1.3 can be opened; add the link without selecting content",
			c.MessageType, c.Version)
	case c.User == "" || len(c.User) > longestID:
		return message.Forbidden("lti_launch_anonymous",
			"the platform did not say who you are; sign in there, or tell your administrator")
	case c.Context.ID == "" || len(c.Context.ID) > longestID:
		return message.Forbidden("lti_launch_without_course", "this link is not in a course; open it from one")
	}
	return nil
}

// courseID tells a course from the platform's others. The standard promises that of a context's id only within one
// deployment. Moodle's ids hold for the whole site, and are those of its web services.
func (c *claims) courseID() string {
	if c.Product.Family == "moodle" {
		return c.Context.ID
	}
	return digest(c.Deployment, c.Context.ID)
}

// role is what someone is in a course. A greater one sees more. Its numbers are stored.
type role int

const (
	otherRole   role = iota
	studentRole      // LTI calls it Learner.
	instructorRole
)

// roleOf reads only the main roles in the course, by their long or short names. Someone who teaches elsewhere in the
// institution is no instructor here, and nor is a student who has the sub-role of an assistant.
func roleOf(roles []string) role {
	has := func(name string) bool {
		const vocabulary = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
		return slices.Contains(roles, vocabulary+name) || slices.Contains(roles, name)
	}
	switch {
	case has("Instructor"):
		return instructorRole
	case has("Learner"):
		return studentRole
	default:
		return otherRole
	}
}
