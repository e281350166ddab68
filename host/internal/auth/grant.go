package auth

import (
	"slices"
	"time"

	"cogdiag/host/internal/message"
)

// Role is what someone may do. Each includes the ones before it.
type Role string

// The roles.
const (
	// Student sees one page about themselves, and nothing else.
	Student Role = "student"
	Read    Role = "read"
	Write   Role = "write"
	Admin   Role = "admin"
)

var roles = []Role{Student, Read, Write, Admin}

// Grant is what someone may do, and to what.
type Grant struct {
	Name     string    `json:"name" maxLength:"200" doc:"Who or what holds the key."`
	Account  string    `json:"account,omitempty" maxLength:"320" doc:"Gives access to the person who signs in with this account, in place of a secret."`
	Role     Role      `json:"role" enum:"student,read,write,admin"`
	Datasets []string  `json:"datasets,omitempty" doc:"With datasets or models, the key reaches only those that are named."`
	Models   []string  `json:"models,omitempty" doc:"If it is left out, the models that are named like the datasets."`
	Groups   []string  `json:"groups,omitempty" doc:"Makes a teacher's key, which sees only the students of these groups. It needs the role read, and datasets."`
	Student  string    `json:"student,omitempty" doc:"For the role student: their id in the one dataset that is named."`
	Expires  time.Time `json:"expires,omitzero" required:"false" doc:"When the key stops working. Without it, the key lasts until it is revoked."`
	// Deleted keeps a grant limited when all that it named has gone.
	Deleted []string `json:"deleted_datasets,omitempty" readOnly:"true" doc:"The datasets that it reached until they were deleted. It does not reach a new one of the same name."`
	// ByRule marks a grant that follows its holder's claims at each sign-in.
	ByRule bool `json:"by_rule,omitzero" required:"false" readOnly:"true" doc:"A rule of the configuration gave it, and no administrator has edited it."`
	// CanTag is only for a launch. No key has it.
	CanTag bool `json:"can_tag,omitzero" required:"false" readOnly:"true" doc:"They may tag their class's quizzes."`
}

// Check refuses a grant that is incomplete, or that contradicts itself.
func (g *Grant) Check() error {
	const longestName = 200
	datasets := len(g.Datasets) + len(g.Deleted)
	isStudent := g.Role == Student
	switch {
	case g.Name == "" || len([]rune(g.Name)) > longestName:
		return message.Invalid("name", "holder_unnamed",
			"say who holds the key, in up to {limit} characters", longestName)
	case !slices.Contains(roles, g.Role):
		return message.Invalid("role", "no_role", "{role:q} is not student, read, write or admin", g.Role)
	case isStudent != (g.Student != ""), isStudent && datasets != 1:
		return message.Invalid("student", "student_needs_dataset",
			"a student's key needs the role student, the student's id, and the one dataset that they are in")
	case len(g.Groups) > 0 && (g.Role != Read || datasets == 0):
		return message.Invalid("groups", "groups_need_datasets",
			"a key with groups needs the role read, and the datasets that the groups are in")
	}
	// An empty list is more likely a slip than a request for a key that reaches everything.
	fields := []string{"datasets", "models", "groups"}
	for i, list := range [][]string{g.Datasets, g.Models, g.Groups} {
		isEmpty := list != nil && len(list) == 0
		if isEmpty || slices.Contains(list, "") {
			return message.Invalid(fields[i], "empty_list",
				"the list is empty or has a blank; fill it in, or leave it out")
		}
	}
	return nil
}

// HasExpired reports whether the grant's time is up.
func (g *Grant) HasExpired() bool { return !g.Expires.IsZero() && time.Now().After(g.Expires) }

// Without returns the grant as the deletion of a dataset leaves it: without that name, for a dataset or for a model.
func (g *Grant) Without(dataset string) Grant {
	without := func(names []string) (rest []string) {
		for _, name := range names {
			if name != dataset {
				rest = append(rest, name)
			}
		}
		return rest
	}
	left := *g
	left.Datasets, left.Models = without(g.Datasets), without(g.Models)
	left.Deleted = append(without(g.Deleted), dataset)
	return left
}

// limited reports whether the grant reaches only the datasets and models that it names.
func (g *Grant) limited() bool { return len(g.Datasets)+len(g.Models)+len(g.Deleted) > 0 }

// runsTheServer reports whether the grant allows everything, and does so without a provider of sign-in.
func (g *Grant) runsTheServer() bool {
	return g.Role == Admin && !g.limited() && !g.HasExpired() && g.Account == ""
}

// Teacher reports whether the grant shows only some groups of students.
func (g *Grant) Teacher() bool { return len(g.Groups) > 0 }

// SeesGroup reports whether its holder may know of a group and its students.
func (g *Grant) SeesGroup(group string) bool { return !g.Teacher() || slices.Contains(g.Groups, group) }

// CheckRole refuses a lower role.
func (g *Grant) CheckRole(needed Role) error {
	if slices.Index(roles, g.Role) < slices.Index(roles, needed) {
		return message.Forbidden("role_too_low",
			"this key may not do that: it has the role {role}, and needs {needed}", g.Role, needed)
	}
	return nil
}

// CheckUnlimited refuses a grant that does not reach the whole server.
func (g *Grant) CheckUnlimited() error {
	if g.limited() {
		return message.Forbidden("grant_limited",
			"this key may not do that: it is limited to some datasets or models; use one that is not")
	}
	return nil
}

// CheckDataset refuses a dataset that the grant does not reach, whether or not it exists.
func (g *Grant) CheckDataset(name string) error { return g.checkAmong("dataset", name, g.Datasets) }

// CheckModel refuses a model that the grant does not reach, whether or not it exists.
func (g *Grant) CheckModel(name string) error { return g.checkAmong("model", name, g.Models) }

func (g *Grant) checkAmong(kind, name string, reached []string) error {
	if g.limited() && !slices.Contains(reached, name) {
		return message.Forbidden("out_of_reach",
			"this key may not use {kind} {name:q}; ask an administrator for one that does", kind, name)
	}
	return nil
}
