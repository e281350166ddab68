package dataset

import (
	"unicode/utf8"

	"cogdiag/host/internal/message"
)

// CheckID refuses an id that a dataset cannot hold. field names it in the error.
func CheckID(field, id string) error {
	switch {
	case id == "":
		return message.Invalid(field, "blank_id", "the id is blank; fill it in")
	case len(id) > MaxIDBytes:
		return message.Invalid(field, "id_too_long",
			"the id {id:q}... is longer than {limit} bytes; shorten it", id[:20], MaxIDBytes)
	case !utf8.ValidString(id):
		return message.Invalid(field, "id_not_text", "the id {id:q} is not UTF-8 text; encode it as UTF-8", id)
	}
	return nil
}
