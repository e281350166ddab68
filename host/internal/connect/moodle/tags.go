package moodle

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"golang.org/x/net/html"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/connect/markup"
	"cogdiag/host/internal/message"
)

// listFunction gives parts of Moodle's pages. No other function has a question's tags beside its wording, and an
// attempt has only the wording.
const listFunction = "core_get_fragment"

// Tags returns the tags of the questions in some categories, by [connect.WordingKey]. Questions that share a wording
// and differ in their tags are left out.
func (s *Site) Tags(ctx context.Context, categories []connect.QuestionCategory) (map[string][]string, error) {
	if len(categories) == 0 {
		return nil, nil
	}
	if err := s.checkFunctions(listFunction); err != nil {
		return nil, err
	}
	tags := map[string][]string{}
	for _, category := range categories {
		listed, err := s.listQuestions(ctx, category)
		if err != nil {
			return nil, err
		}
		for _, q := range listed {
			if !q.hasText {
				return nil, message.Invalid("", "moodle_question_text_hidden",
					"Moodle lists questions without their text, so their tags cannot be placed; "+
						"sign in as the token's account, and have its question bank show the question text")
			}
			key := connect.WordingKey(q.text)
			if others, isTwice := tags[key]; key == "" || isTwice && !slices.Equal(others, q.tags) {
				q.tags = nil
			}
			tags[key] = q.tags
		}
	}
	return tags, nil
}

// listedQuestion is a row of a question bank's list.
type listedQuestion struct {
	id, text string
	hasText  bool
	tags     []string
}

// listQuestions reads on until a page has no new question.
func (s *Site) listQuestions(ctx context.Context, category connect.QuestionCategory) ([]listedQuestion, error) {
	var listed []listedQuestion
	isListed := map[string]bool{}
	for page := 0; ; page++ {
		var fragment struct {
			HTML string `json:"html"`
		}
		if err := s.call(ctx, listFunction, listQuery(category, page), &fragment); err != nil {
			return nil, err
		}
		before := len(listed)
		for _, q := range readQuestionList(fragment.HTML) {
			if !isListed[q.id] {
				isListed[q.id] = true
				listed = append(listed, q)
			}
		}
		if len(listed) == before {
			return listed, nil
		}
	}
}

func listQuery(category connect.QuestionCategory, page int) url.Values {
	const filter = `{"category":{"jointype":1,"values":[%d],"filteroptions":{"includesubcategories":true}}}`
	query := url.Values{
		"component": {"core_question"}, "callback": {"question_data"}, "contextid": {strconv.Itoa(category.Context)},
	}
	for i, argument := range [][2]string{
		{"cmid", strconv.Itoa(category.Module)},
		{"filter", fmt.Sprintf(filter, category.ID)},
		{"qpage", strconv.Itoa(page)},
	} {
		query.Set(fmt.Sprintf("args[%d][name]", i), argument[0])
		query.Set(fmt.Sprintf("args[%d][value]", i), argument[1])
	}
	return query
}

// readQuestionList reads a table in which each question has a row with a checkbox, and then a row with its text.
func readQuestionList(page string) (listed []listedQuestion) {
	for _, node := range markup.FindAll(markup.Parse(page), func(*html.Node) bool { return true }) {
		isSelector := node.Data == "input" && markup.Attribute(node, "data-toggle") == "slave"
		switch last := len(listed) - 1; {
		case isSelector:
			listed = append(listed, listedQuestion{id: markup.Attribute(node, "name")})
		case last < 0:
		case node.Data == "td" && markup.HasClass(node, "questiontext"):
			listed[last].text, listed[last].hasText = markup.TextOf(node), true
		case markup.HasClass(node, "tag_list"):
			for _, badge := range markup.WithClass(node, "badge") {
				listed[last].tags = append(listed[last].tags, connect.PlainName(markup.TextOf(badge)))
			}
			slices.Sort(listed[last].tags)
			listed[last].tags = slices.Compact(listed[last].tags)
		}
	}
	return listed
}
