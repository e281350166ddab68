package api

import (
	"context"
	"net/http"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect/lti"
	"cogdiag/host/internal/message"
)

// PlatformList is the learning platforms that may open the console, and those that may still register.
type PlatformList struct {
	Tool        *lti.ToolAddresses `json:"tool,omitempty" doc:"It is left out while LTI is off."`
	Platforms   []ListedPlatform   `json:"platforms"`
	Invitations []lti.Invitation   `json:"invitations"`
}

// ListedPlatform is a platform, with the courses from which it has been launched.
type ListedPlatform struct {
	lti.Platform
	Courses []lti.LaunchedCourse `json:"courses"`
}

// IssuedInvitation is a new invitation.
type IssuedInvitation struct {
	lti.Invitation
	URL string `json:"url" doc:"What to give the platform as the tool's registration URL. It is never shown again."`
}

type platformPath struct {
	Platform string `path:"platform" doc:"The platform's id."`
}

type invitationPath struct {
	Invitation string `path:"invitation" doc:"The invitation's id."`
}

func (s *server) addPlatforms() {
	r := s.section("Learning platforms").unlimited()
	created := r.answering(http.StatusCreated)
	add(r, auth.Admin, "GET /v1/lti/platforms", "list-platforms", "List the LTI platforms", s.listPlatforms)
	add(created, auth.Admin, "POST /v1/lti/platforms", "add-platform", "Register an LTI platform by hand",
		withTool(s, func(ctx context.Context, _ *none, given *lti.PlatformRegistration) (lti.Platform, error) {
			return s.tool.AddPlatform(ctx, identityOf(ctx), *given)
		}))
	add(r, auth.Admin, "PUT /v1/lti/platforms/{platform}", "edit-platform", "Replace a platform's registration",
		withTool(s, func(ctx context.Context, in *platformPath, given *lti.PlatformRegistration) (lti.Platform, error) {
			return s.tool.EditPlatform(ctx, identityOf(ctx), in.Platform, *given)
		}))
	add(r, auth.Admin, "DELETE /v1/lti/platforms/{platform}", "remove-platform",
		"Remove a platform, and end its sessions",
		withTool(s, func(ctx context.Context, in *platformPath, _ *none) (none, error) {
			return none{}, s.tool.RemovePlatform(ctx, identityOf(ctx), in.Platform)
		}))
	add(created, auth.Admin, "POST /v1/lti/invitations", "invite-platform", "Let one platform register itself, once",
		withTool(s, func(ctx context.Context, _ *none, request *lti.InvitationRequest) (IssuedInvitation, error) {
			invitation, address, err := s.tool.Invite(ctx, identityOf(ctx), *request)
			return IssuedInvitation{Invitation: invitation, URL: address}, err
		}))
	add(r, auth.Admin, "DELETE /v1/lti/invitations/{invitation}", "withdraw-invitation", "Withdraw an invitation",
		withTool(s, func(ctx context.Context, in *invitationPath, _ *none) (none, error) {
			return none{}, s.tool.Withdraw(ctx, identityOf(ctx), in.Invitation)
		}))
	add(r, auth.Admin, "POST /v1/lti/key", "replace-tool-key", "Replace the key that the tool signs with",
		withTool(s, func(ctx context.Context, _, _ *none) (lti.NewKey, error) {
			return s.tool.ReplaceKey(ctx, identityOf(ctx))
		}))
}

// withTool refuses a request while LTI is off.
func withTool[In, Body, Out any](
	s *server, handle func(context.Context, *In, *Body) (Out, error),
) func(context.Context, *In, *Body) (Out, error) {
	return func(ctx context.Context, in *In, body *Body) (out Out, err error) {
		if s.tool == nil {
			return out, message.Conflict("lti_off",
				"LTI is off; add [lti] with console_url to the configuration file, and restart the server")
		}
		return handle(ctx, in, body)
	}
}

func (s *server) listPlatforms(ctx context.Context, _, _ *none) (list PlatformList, err error) {
	if s.tool == nil {
		return list, nil
	}
	list.Tool = new(s.tool.Addresses())
	platforms, err := s.tool.Platforms(ctx)
	if err != nil {
		return list, err
	}
	for _, platform := range platforms {
		courses, err := s.tool.Courses(ctx, platform)
		if err != nil {
			return list, err
		}
		list.Platforms = append(list.Platforms, ListedPlatform{Platform: platform, Courses: courses})
	}
	list.Invitations, err = s.tool.Invitations(ctx)
	return list, err
}
