package main

import (
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
)

// timeStatements leaves the dataset's students and answers as they were.
func (t *tour) timeStatements() {
	if _, exists := t.routes["post-statements"]; !exists {
		return // The program may be another release.
	}
	const actor = "visitor@example.org"
	statements := make([]object, batchSize)
	for i := range statements {
		statements[i] = object{
			"actor":  object{"mbox": "mailto:" + actor},
			"verb":   object{"id": "http://adlnet.gov/expapi/verbs/answered"},
			"object": object{"id": t.answers[i%len(t.answers)].Exercise},
			"result": object{"success": true},
		}
	}
	header := []string{"Content-Type", "application/json"}
	note := fmt.Sprint(batchSize, " statements")
	t.often(request{operation: "post-statements", note: note, body: must(json.Marshal(statements)), header: header})
	query := "statementId=" + uuid.NewString()
	t.once(request{operation: "put-statement", query: query, body: statements[0].encode(), header: header})
	t.each("about-xapi", "count-statements")
	t.call(http.MethodDelete, dataset+"/students/"+actor, nil, nil)
	t.compact()
}
