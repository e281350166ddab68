package lti

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

const (
	invitationKind     = "lti-invitation"
	invitationLifetime = 24 * time.Hour
	// invitationParameter carries an invitation's secret in its address.
	invitationParameter = "invitation"
)

// InvitationRequest says which platform may register itself.
type InvitationRequest struct {
	PlatformSettings
	Address string `json:"address" doc:"Where the platform is, as https://HOST."`
}

// Invitation lets one platform register itself, once. Its id is a digest of its secret.
type Invitation struct {
	ID string `json:"id"`
	InvitationRequest
	By      string    `json:"by" doc:"The id of the key that made it."`
	Expires time.Time `json:"expires"`
}

// origins returns the only places that the registration may call or name.
func (r *InvitationRequest) origins() []string {
	return originsOf(append([]string{r.Address}, r.OtherAddresses...)...)
}

// Invite makes an invitation, and returns the address to give to the platform, which is never seen again.
func (t *Tool) Invite(
	ctx context.Context, who auth.Identity, request InvitationRequest,
) (invitation Invitation, address string, err error) {
	if err := request.tidy(); err != nil {
		return invitation, "", err
	}
	request.Address = strings.TrimSpace(request.Address)
	if err := checkAddress("address", request.Address); err != nil {
		return invitation, "", err
	}
	if err := t.service.CreateDataset(ctx, who, request.Dataset); err != nil {
		return invitation, "", err
	}
	secret := rand.Text()
	expires := time.Now().Add(invitationLifetime).UTC()
	invitation = Invitation{ID: digest(secret), InvitationRequest: request, By: who.ID, Expires: expires}
	if err := t.keepInvitation(ctx, invitation); err != nil {
		return invitation, "", err
	}
	address = t.root + RegisterPath + "?" + invitationParameter + "=" + secret
	return invitation, address, t.recordInvitation(ctx, who, "invite-platform", invitation)
}

func (t *Tool) keepInvitation(ctx context.Context, invitation Invitation) error {
	return items.Put(ctx, t.store, invitationKind, invitation.ID, invitation, invitation.Expires)
}

// Invitations returns those that can still be used, oldest first.
func (t *Tool) Invitations(ctx context.Context) ([]Invitation, error) {
	invitations, err := items.All[Invitation](ctx, t.store, invitationKind, "")
	slices.SortFunc(invitations, func(a, b Invitation) int { return a.Expires.Compare(b.Expires) })
	return invitations, err
}

// Withdraw ends an invitation that has not been used.
func (t *Tool) Withdraw(ctx context.Context, who auth.Identity, id string) error {
	invitation, err := t.invitation(ctx, id)
	if err != nil {
		return err
	}
	if err := t.takeInvitation(ctx, id); err != nil {
		return err
	}
	return t.recordInvitation(ctx, who, "withdraw-invitation", invitation)
}

var errNoInvitation = message.NotFound("lti_invitation_not_found",
	"this invitation has been used or withdrawn, or has expired; an administrator can make another")

func (t *Tool) invitation(ctx context.Context, id string) (Invitation, error) {
	invitation, found, err := items.Get[Invitation](ctx, t.store, invitationKind, id)
	if err == nil && !found {
		err = errNoInvitation
	}
	return invitation, err
}

// takeInvitation succeeds for only one of those who call it at once.
func (t *Tool) takeInvitation(ctx context.Context, id string) error {
	taken, err := t.store.TakeItem(ctx, invitationKind, id)
	if err == nil && taken == nil {
		err = errNoInvitation
	}
	return err
}

func (t *Tool) recordInvitation(ctx context.Context, who auth.Identity, action string, invitation Invitation) error {
	detail := fmt.Sprintf("%q at %s", invitation.Name, strings.Join(invitation.origins(), " "))
	return t.store.AddEvent(ctx, store.Event{Key: who.ID, Action: action, Dataset: invitation.Dataset, Detail: detail})
}
