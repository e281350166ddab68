// Package auth says who a request comes from, and what they may do.
//
// A [Key] has a role, and may be limited to some datasets and models. A teacher's key is further limited to some
// groups of students. Only hashes of secrets are kept, in memory and in the store. A secret that the server makes
// has 130 random bits, so a fast hash is enough.
package auth

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"cogdiag/sdk"
)

// ErrForbidden is wrapped by the error for something that a key may not do.
var ErrForbidden = errors.New("this key may not")

// Role is what a key may do. Each includes the ones before it.
type Role string

// The roles.
const (
	Read  Role = "read"
	Write Role = "write"
	Admin Role = "admin"
)

var roles = []Role{Read, Write, Admin}

// Grant is what a key is for.
type Grant struct {
	Name     string   `json:"name" maxLength:"200" doc:"Who or what holds the key."`
	Role     Role     `json:"role" enum:"read,write,admin"`
	Datasets []string `json:"datasets,omitempty" doc:"With datasets or models, the key reaches only those that are named."`
	Models   []string `json:"models,omitempty" doc:"If it is left out, the models that are named like the datasets."`
	Groups   []string `json:"groups,omitempty" doc:"Makes a teacher's key, which sees only the students of these groups. It needs the role read, and datasets."`
}

// Key describes a key. It has no secret.
type Key struct {
	ID string `json:"id"`
	Grant
	Created time.Time `json:"created,omitzero" required:"false"`
}

func (g *Grant) check() error {
	const longestName = 200
	switch {
	case g.Name == "" || len([]rune(g.Name)) > longestName:
		return sdk.Invalid("name", "say who holds the key, in up to %d characters", longestName)
	case !slices.Contains(roles, g.Role):
		return sdk.Invalid("role", "%q is not read, write or admin", g.Role)
	case len(g.Groups) > 0 && (g.Role != Read || len(g.Datasets) == 0):
		return sdk.Invalid("groups", "a key with groups needs the role read, and the datasets that the groups are in")
	}
	// An empty list is more likely a slip than a wish for a key that reaches everything.
	for i, list := range [][]string{g.Datasets, g.Models, g.Groups} {
		if list != nil && len(list) == 0 || slices.Contains(list, "") {
			return sdk.Invalid([]string{"datasets", "models", "groups"}[i], "the list is empty or has a blank; fill it in, or leave it out")
		}
	}
	return nil
}

// limited reports whether the key reaches only the datasets and models that it names.
func (g *Grant) limited() bool { return len(g.Datasets)+len(g.Models) > 0 }

// Teacher reports whether the key sees only some groups of students.
func (g *Grant) Teacher() bool { return len(g.Groups) > 0 }

// SeesGroup reports whether the key may know of a group and its students.
func (g *Grant) SeesGroup(group string) bool { return !g.Teacher() || slices.Contains(g.Groups, group) }

// CheckRole refuses a key of a lower role.
func (g *Grant) CheckRole(needed Role) error {
	if slices.Index(roles, g.Role) < slices.Index(roles, needed) {
		return fmt.Errorf("%w do that: it has the role %s, and needs %s", ErrForbidden, g.Role, needed)
	}
	return nil
}

// CheckUnlimited refuses a key that does not reach the whole server.
func (g *Grant) CheckUnlimited() error {
	if g.limited() {
		return fmt.Errorf("%w do that: it is limited to some datasets or models; use one that is not", ErrForbidden)
	}
	return nil
}

// CheckDataset refuses a dataset that the key does not reach, whether or not it exists.
func (g *Grant) CheckDataset(name string) error { return g.checkAmong("dataset", name, g.Datasets) }

// CheckModel refuses a model that the key does not reach, whether or not it exists.
func (g *Grant) CheckModel(name string) error { return g.checkAmong("model", name, g.Models) }

func (g *Grant) checkAmong(kind, name string, reached []string) error {
	if g.limited() && !slices.Contains(reached, name) {
		return fmt.Errorf("%w use %s %q; ask an administrator for one that does", ErrForbidden, kind, name)
	}
	return nil
}
