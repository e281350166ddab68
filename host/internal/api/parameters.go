package api

import (
	"math"
	"net/http"
	"net/url"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/service"
)

// The parameters that several routes share. They are exported because huma passes over an embedded type that is not.
type (
	// ModelPath names a model.
	ModelPath struct {
		Name string `path:"name" doc:"The model's name."`
	}
	// DatasetPath names a dataset.
	DatasetPath struct {
		Dataset string `path:"dataset" doc:"The dataset's name."`
	}
	// StudentPath names a stored student.
	StudentPath struct {
		DatasetPath
		Student string `path:"student" doc:"The student's id."`
	}
	// ModelQuery picks the model for a dataset.
	ModelQuery struct {
		Model string `query:"model" doc:"The model's name, if it is not the dataset's."`
		VersionQuery
	}
	// VersionQuery picks a version of a model.
	VersionQuery struct {
		Version int `query:"version" minimum:"1" doc:"Any kept version, in place of the current one. It uses the tags that it was trained with."`
	}
	// GroupQuery picks students by group.
	GroupQuery struct {
		Groups []string `query:"group,explode" doc:"Only the students in one of these groups."`
	}
	// ConceptQuery picks concepts.
	ConceptQuery struct {
		Concepts []string `query:"concept,explode" doc:"Only these concepts, in this order."`
	}
	// PeriodQuery picks answers by time.
	PeriodQuery struct {
		Since string `query:"since" doc:"Only answers from this date or RFC 3339 time on."`
		AsOf  string `query:"as_of" doc:"Only answers up to this time, or the end of this date."`
	}
	// PageQuery picks a page of a list.
	PageQuery struct {
		After string `query:"after" doc:"The next of the page before."`
		Limit int    `query:"limit" default:"100" minimum:"1" maximum:"10000" doc:"The most items on the page."`
	}
)

func (p PeriodQuery) period() (dataset.Period, error) { return p.periodIn(nil) }

func (p PeriodQuery) periodIn(zone *time.Location) (dataset.Period, error) {
	period, err := dataset.ParsePeriodIn(p.Since, p.AsOf, zone)
	if err == nil && p.Since != "" && p.AsOf != "" && period.Since.After(period.AsOf) {
		err = message.Invalid("since", "since_after_as_of", "it is later than as_of; swap the two")
	}
	return period, err
}

// checkParameters refuses what huma would take as left out, and so as no filter: a parameter that is blank or cannot
// be decoded, and a second value of one that is not a list. A blank after is the start of a list.
func checkParameters(request *http.Request, op *huma.Operation) error {
	query, err := url.ParseQuery(request.URL.RawQuery)
	if err != nil {
		return refuse(http.StatusBadRequest, "query",
			"query_unreadable", "it cannot be read: {cause}; percent-encode each value", err)
	}
	for _, parameter := range op.Parameters {
		var values []string
		switch parameter.In {
		case "query":
			values = query[parameter.Name]
		case "header":
			values = request.Header.Values(parameter.Name)
		}
		switch location := parameter.In + "." + parameter.Name; {
		case slices.Contains(values, "") && parameter.Name != "after":
			return invalidAt(location, "parameter_blank", "it is blank; give it a value, or leave it out")
		case len(values) > 1 && parameter.Schema.Type != huma.TypeArray:
			return invalidAt(location, "parameter_repeated", "it is given more than once; give it one value")
		}
	}
	return nil
}

// checkNumber refuses NaN, which passes a parameter's minimum and maximum.
func checkNumber(parameter string, value float64) error {
	if math.IsNaN(value) {
		return invalidAt("query."+parameter, "parameter_not_a_number", "it must be a number")
	}
	return nil
}

// pageByID cuts a page out of items that are in order of id.
func pageByID[T any](items []T, query PageQuery, id func(T) string) ([]T, service.Page) {
	page := service.Page{Total: len(items)}
	start := sort.Search(len(items), func(i int) bool { return id(items[i]) > query.After })
	items = items[start:]
	if len(items) > query.Limit {
		items = items[:query.Limit]
		page.Next = id(items[query.Limit-1])
	}
	return items, page
}

// pageByPlace cuts a page out of items that have no id to order them by.
func pageByPlace[T any](items []T, query PageQuery) (_ []T, page service.Page, err error) {
	var start int
	if query.After != "" {
		if start, err = strconv.Atoi(query.After); err != nil || start < 0 {
			return nil, page, invalidAt("query.after",
				"page_unknown", "it is not the next of an earlier page; leave it out to start again")
		}
	}
	page.Total = len(items)
	items = items[min(start, len(items)):]
	if len(items) > query.Limit {
		items = items[:query.Limit]
		page.Next = strconv.Itoa(start + query.Limit)
	}
	return items, page, nil
}
