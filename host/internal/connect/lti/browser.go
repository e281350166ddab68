package lti

import (
	"net/http"
	"slices"

	"cogdiag/host/internal/message"
)

var errNotBegunHere = message.Forbidden("lti_launch_not_begun_here",
	"this launch was not begun in this browser; open the link in your course again")

// cookie marks the browser in which a login began. Its prefix keeps a neighbouring host from setting it.
func (l login) cookie() *http.Cookie {
	return &http.Cookie{
		Name:        "__Host-cogdiag-launch-" + l.nonce,
		Value:       "1",
		Path:        "/",
		MaxAge:      int(loginLifetime.Seconds()),
		Secure:      true,
		HttpOnly:    true,
		SameSite:    http.SameSiteNoneMode,
		Partitioned: true,
	}
}

// checkBrowser stops one person from posting their own launch from another's browser, which would sign that one in as
// them. The usual proof is the login's cookie, but a frame may be refused cookies and all other storage.
//
// There the browser's own headers stand in, which no page can forge. The launch must have been posted by the platform,
// or by a page that withholds its origin. The answer is the only thing that has the session, it keeps that in memory,
// and the browser shows it only if every page around it is the platform's.
func checkBrowser(request *http.Request, begun login, platform Platform) error {
	if _, err := request.Cookie(begun.cookie().Name); err == nil {
		return nil
	}
	origin := request.Header.Get("Origin")
	isFromPlatform := slices.Contains(platform.origins(), origin)
	switch request.Header.Get("Sec-Fetch-Dest") {
	case "iframe", "frame":
		if isFromPlatform || origin == "null" {
			return nil
		}
	case "": // An older browser does not say whether it is in a frame.
		if isFromPlatform {
			return nil
		}
	}
	return errNotBegunHere
}
