package xapi

import (
	"fmt"
	"strings"

	"github.com/google/uuid"

	"cogdiag/host/internal/message"
)

// IsID reports whether text is a UUID in the standard form, as a statement's id is.
func IsID(text string) bool {
	const standardLength = 36
	return len(text) == standardLength && uuid.Validate(text) == nil
}

// ReadID returns a statement's id in lower case. field names it in the error.
func ReadID(field, id string) (string, error) {
	if !IsID(id) {
		return "", message.Invalid(field, "statement_id_malformed",
			"{id:q} is not a UUID; write it as 8, 4, 4, 4 and 12 hexadecimal digits with hyphens between", id)
	}
	return strings.ToLower(id), nil
}

// answerSpace is the name space of the ids that are made from answers. Changing it would store old answers again.
var answerSpace = uuid.MustParse("7d1f3b0e-52c4-4a8e-9c67-e0a4b9d3f215")

// newIDs gives ids to a request's statements that have none. It counts how often the request has had each answer.
type newIDs map[uuid.UUID]int

// next makes the id of an answer with a time of day from what it says, so that sending it again stores nothing. Moodle
// gives no statement an id, and sends a batch again when the reply was lost. Without such a time, the same answer may
// well be a further attempt, as it is when it comes twice in one request. The response counts as it was sent, so
// rewording an option changes no id.
func (seen newIDs) next(statement *Statement, sentResponse string) string {
	actor, response := statement.Actor, &statement.Response
	if statement.Kind != Answer || response.Time == 0 || response.DateOnly {
		return uuid.NewString()
	}
	if !actor.IsMailbox() { // A name may change, and is needed only to tell apart those who share a mailbox.
		actor.Name = ""
	}
	id := uuid.NewSHA1(answerSpace, fmt.Appendf(nil, "%q %q %q %q %d %v %v %q", actor.Source, actor.ID, actor.Name,
		response.Exercise, response.Time, response.Score, response.MaxScore, sentResponse))
	seen[id]++
	if count := seen[id]; count > 1 {
		id = uuid.NewSHA1(id, fmt.Append(nil, count))
	}
	return id.String()
}
