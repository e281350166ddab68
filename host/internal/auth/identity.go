package auth

import (
	"errors"
	"net/http"
)

// ErrExpired is for a proof that is genuine, and whose time is up.
var ErrExpired = errors.New("the key has expired")

// Identity is who a request comes from, however they proved it. Everything behind the routes sees only this.
type Identity struct {
	// ID names them in the audit trail and the log.
	ID string
	Grant
}

// Operator is whoever runs a command on the server's own machine. They reach everything.
var Operator = Identity{ID: "operator", Grant: Grant{Name: "the operator", Role: Admin}}

// StudentIdentity is a student for whom a provider or a platform has vouched. All such students have one id and name,
// so that no log or audit trail names a child.
func StudentIdentity(dataset, student string) Identity {
	named := []string{dataset}
	grant := Grant{Name: "a student", Role: Student, Datasets: named, Models: named, Student: student}
	return Identity{ID: string(Student), Grant: grant}
}

// IsUnlistedStudent reports whether [StudentIdentity] made the identity, so that it is on no keyring.
func (who Identity) IsUnlistedStudent() bool { return who.ID == string(Student) }

// Authenticator is one way of proving who is asking.
type Authenticator interface {
	// Authenticate reports false if the request has no valid proof of this kind. It may say why with [ErrExpired].
	Authenticate(request *http.Request) (who Identity, ok bool, err error)
}
