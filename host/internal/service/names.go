package service

import (
	"fmt"
	"regexp"

	"cogdiag/host/internal/message"
)

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckName refuses a name that a model or dataset cannot have. field says which it is for.
func CheckName(field, name string) error {
	if !validName.MatchString(name) {
		return message.Invalid(field, "bad_name", "{name:q} cannot be a name; use up to 64 letters, digits, dots, "+
			"hyphens and underscores, starting with a letter or digit", name)
	}
	return nil
}

func notFound(kind, id string) error {
	return message.NotFound("not_found", "{kind} {id:q} was not found; check the id", kind, id)
}

// Within places an error of package dataset in one item of a list. What the error calls idField is the item's id.
func Within(list string, item int, idField string, err error) error {
	return message.Rename(err, func(field string) string {
		switch field {
		case idField:
			field = "id"
		case "concept":
			field = "concepts"
		}
		return fmt.Sprintf("%s[%d].%s", list, item, field)
	})
}
