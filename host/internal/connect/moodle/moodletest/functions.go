package moodletest

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json/v1"
)

type object = map[string]any

func exception(code, text string) object {
	return object{"exception": `core\exception\moodle_exception`, "errorcode": code, "message": text}
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.RequestURI() != "/webservice/rest/server.php" {
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	form, _ := url.ParseQuery(string(body))
	function := form.Get("wsfunction")
	s.serving.RLock()
	defer s.serving.RUnlock()
	s.mu.Lock()
	s.calls[function]++
	count := s.calls[function]
	s.mu.Unlock()
	w.Header().Set("Date", s.now.Format(http.TimeFormat))
	if s.Intercept != nil && s.Intercept(w, function, count) {
		return
	}
	var answer any
	switch {
	case form.Get("wstoken") != Token:
		answer = exception("invalidtoken", "Invalid token - token not found")
	case !slices.Contains(s.Functions, function):
		answer = exception("accessexception", "Access control exception")
	case function == "tool_mobile_call_external_functions":
		answer = s.batch(string(body), form.Get("requests[000][function]"))
	default:
		answer = s.answer(function, form)
	}
	_ = json.NewEncoder(w).Encode(answer) // The caller may have given up.
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// option reads one of a list of names and values.
func option(form url.Values, list, name string) string {
	for i := range len(form) {
		if form.Get(fmt.Sprintf("%s[%d][name]", list, i)) == name {
			return form.Get(fmt.Sprintf("%s[%d][value]", list, i))
		}
	}
	return ""
}

func (s *Site) answer(function string, form url.Values) any {
	switch function {
	case "core_webservice_get_site_info":
		var functions []object
		for _, name := range s.Functions {
			functions = append(functions, object{"name": name, "version": "2025041400"})
		}
		return object{"siteurl": s.URL, "release": "5.0 (Build: 20250414)", "functions": functions}
	case "core_course_get_courses_by_field":
		courses := []object{}
		if course := s.course(form.Get("value")); course != nil {
			name := html.EscapeString(course.ShortName)
			courses = append(courses, object{"id": course.ID, "shortname": name, "fullname": "All of " + name})
		}
		return object{"courses": courses, "warnings": []object{}}
	case "core_enrol_get_enrolled_users":
		return s.users(form)
	case "mod_quiz_get_quizzes_by_courses":
		return s.quizzes(s.course(form.Get("courseids[0]")))
	case "core_course_check_updates":
		return s.updates(s.quiz(number(form.Get("tocheck[0][id]"))), number(form.Get("tocheck[0][since]")))
	case "mod_quiz_get_attempt_review":
		return s.review(number(form.Get("attemptid")))
	case "mod_quiz_get_combined_review_options":
		return reviewOptions(s.quiz(number(form.Get("quizid"))), number(form.Get("userid")))
	case "core_user_get_users_by_field":
		return s.accounts(form)
	case "core_get_fragment":
		return object{"html": questionList(s.quiz(number(option(form, "args", "cmid")))), "javascript": ""}
	default:
		return s.attempts(number(form.Get("quizid")), number(form.Get("userid")))
	}
}

func (s *Site) course(id string) *Course {
	if i := slices.IndexFunc(s.Courses, func(c *Course) bool { return c.ID == number(id) }); i >= 0 {
		return s.Courses[i]
	}
	return nil
}

func (s *Site) allQuizzes() (quizzes []*Quiz) {
	for _, course := range s.Courses {
		quizzes = append(quizzes, course.Quizzes...)
	}
	return quizzes
}

// quiz takes a quiz's id, which is that of its activity too.
func (s *Site) quiz(id int64) *Quiz {
	quizzes := s.allQuizzes()
	return quizzes[slices.IndexFunc(quizzes, func(q *Quiz) bool { return q.ID == id })]
}

// users gives shorter pages than it is asked for.
func (s *Site) users(form url.Values) []object {
	const longestPage = 200
	course := s.course(form.Get("courseid"))
	holders := map[string][]*User{"mod/quiz:attempt": course.Students, "mod/quiz:preview": course.Teachers}
	members := holders[option(form, "options", "withcapability")]
	members = members[min(int(number(option(form, "options", "limitfrom"))), len(members)):]
	users := []object{}
	for _, u := range members[:min(len(members), longestPage)] {
		groups := []object{}
		for i, name := range u.Groups {
			groups = append(groups, object{"id": i + 1, "name": html.EscapeString(name), "description": ""})
		}
		users = append(users, object{
			"id": u.ID, "fullname": u.First + " " + u.Last, "email": u.Email, "idnumber": u.IDNumber, "groups": groups,
		})
	}
	return users
}

func (s *Site) quizzes(course *Course) object {
	quizzes := []object{}
	for _, q := range course.Quizzes {
		quizzes = append(quizzes, object{
			"id": q.ID, "coursemodule": q.ID, "course": course.ID, "name": html.EscapeString(q.Name),
			"sumgrades": q.maxMarks(), "grade": grade, "password": "open-sesame", "visible": !q.IsHidden,
		})
		if !q.IsClosed {
			quizzes[len(quizzes)-1]["reviewattempt"] = q.stagesShowing(MarksWithoutFeedback)
			quizzes[len(quizzes)-1]["reviewmarks"] = q.stagesShowing(TotalOnly)
		}
	}
	return object{"quizzes": quizzes, "warnings": []object{}}
}

func (q *Quiz) stagesShowing(atLeast Review) (stages int) {
	const laterWhileOpen, afterClose = 0x100, 0x10
	if q.WhileOpen <= atLeast {
		stages |= laterWhileOpen
	}
	if q.AfterClose <= atLeast {
		stages |= afterClose
	}
	return stages
}

// reviewOptions shows nothing to a user who has made no attempt.
func reviewOptions(quiz *Quiz, userID int64) object {
	const onlyMaximum, markAndMaximum = 1, 2
	review := Nothing
	if own := slices.IndexFunc(quiz.Attempts, func(a *Attempt) bool { return a.User.ID == userID }); own >= 0 {
		switch user := quiz.Attempts[own].User; {
		case user.IsUnconfirmed:
			return unconfirmed
		case quiz.IsClosed != slices.Contains(quiz.Overrides, user):
			review = quiz.AfterClose
		default:
			review = quiz.WhileOpen
		}
	}
	marks, feedback := markAndMaximum, 0
	switch review {
	case Everything:
		feedback = 1
	case Nothing:
		marks = onlyMaximum
	case MarksWithoutFeedback, TotalOnly:
	}
	options := []object{{"name": "feedback", "value": feedback}, {"name": "marks", "value": marks}}
	return object{"someoptions": options, "alloptions": options, "warnings": []object{}}
}

var unconfirmed = exception("usernotconfirmed", "Could not confirm the account")

// accounts knows only teachers.
func (s *Site) accounts(form url.Values) []object {
	accounts := []object{}
	for i := range len(form) {
		for _, course := range s.Courses {
			for _, u := range course.Teachers {
				if u.ID == number(form.Get(fmt.Sprintf("values[%d]", i))) {
					accounts = append(accounts, object{"id": u.ID, "suspended": u.IsSuspended})
				}
			}
		}
	}
	return accounts
}

// updates fails for a quiz with random questions, as Moodle does on PostgreSQL.
func (s *Site) updates(quiz *Quiz, since int64) object {
	if slices.ContainsFunc(quiz.Slots, func(slot Slot) bool { return len(slot.Questions) > 1 }) {
		return exception("dmlreadexception", "Error reading from database")
	}
	var ids []int64
	for _, attempt := range quiz.Attempts {
		if attempt.Modified.Unix() > since {
			ids = append(ids, attempt.ID)
		}
	}
	instances := []object{}
	if len(ids) > 0 {
		updates := []object{{"name": "userattempts", "itemids": ids}}
		instances = append(instances, object{"contextlevel": "module", "id": quiz.ID, "updates": updates})
	}
	return object{"instances": instances, "warnings": []object{}}
}

// batch goes by the order of the form's fields, as PHP does, and ends at the first refusal.
func (s *Site) batch(body, function string) object {
	var responses []object
	for field := range strings.SplitSeq(body, "&") {
		name, value, _ := strings.Cut(field, "=")
		if !strings.Contains(name, "arguments") {
			continue
		}
		var arguments struct{ QuizID, UserID string }
		value, _ = url.QueryUnescape(value)
		_ = json.Unmarshal([]byte(value), &arguments) // Ids of 0 then make the test fail.
		answer, _ := s.answer(function, url.Values{"quizid": {arguments.QuizID}, "userid": {arguments.UserID}}).(object)
		encoded, _ := json.Marshal(answer)
		if answer["errorcode"] != nil {
			return object{"responses": append(responses, object{"error": true, "exception": string(encoded)})}
		}
		responses = append(responses, object{"error": false, "data": string(encoded)})
	}
	return object{"responses": responses}
}

func (s *Site) attempts(quizID, userID int64) object {
	quiz, attempts := s.quiz(quizID), []object{}
	for _, a := range quiz.Attempts {
		if a.User.ID != userID {
			continue
		}
		if a.User.IsUnconfirmed {
			return unconfirmed
		}
		attempts = append(attempts, describeAttempt(quiz, a))
	}
	return object{"attempts": attempts, "warnings": []object{}}
}

func describeAttempt(quiz *Quiz, a *Attempt) object {
	total, layout := 0.0, ""
	for i, share := range a.Shares {
		total += max(share, 0) * quiz.Slots[i].MaxMark
		layout += strconv.Itoa(i+1) + ","
	}
	described := object{
		"id": a.ID, "quiz": quiz.ID, "userid": a.User.ID, "attempt": a.Number, "layout": layout + "0",
		"state": "finished", "timefinish": a.Finished.Unix(), "timemodified": a.Modified.Unix(), "sumgrades": total,
	}
	if a.IsInProgress {
		described["state"], described["timefinish"] = "inprogress", 0
	}
	if a.IsInProgress || slices.Contains(a.Shares, Unmarked) {
		described["sumgrades"] = nil
	}
	return described
}

func (s *Site) review(id int64) object {
	for _, quiz := range s.allQuizzes() {
		for _, a := range quiz.Attempts {
			if a.ID != id {
				continue
			}
			var questions []object
			for i := range a.Shares {
				questions = append(questions, describeQuestion(quiz, a, i))
			}
			return object{"attempt": describeAttempt(quiz, a), "questions": questions, "warnings": []object{}}
		}
	}
	return exception("invalidrecordunknown", "Can't find data record in database.")
}

func describeQuestion(quiz *Quiz, a *Attempt, i int) object {
	const page = `<div class="que shortanswer"><div class="content"><div class="formulation clearfix">` +
		`<h4 class="accesshide">Question text</h4><div class="qtext">%s</div>` +
		`<div class="ablock"><input type="text" value="the answer of %s" /></div></div></div></div>`
	slot, share := quiz.Slots[i], a.Shares[i]
	state, mark := "gradedpartial", fmt.Sprintf("%.2f", share*slot.MaxMark)
	switch share {
	case Unanswered:
		state, mark = "gaveup", ""
	case Unmarked:
		state, mark = "needsgrading", ""
	case 0:
		state = "gradedwrong"
	case 1:
		state = "gradedright"
	}
	return object{
		"slot": i + 1, "type": "shortanswer", "questionnumber": strconv.Itoa(i + 1), "number": i + 1,
		"html":  fmt.Sprintf(page, html.EscapeString(slot.Questions[a.Drawn[i]]), a.User.First),
		"state": state, "status": state, "mark": mark, "maxmark": slot.MaxMark,
	}
}

// questionList is the table of a quiz's own question bank. A page past the last is the first again.
func questionList(quiz *Quiz) string {
	var list strings.Builder
	for i, slot := range quiz.Slots {
		for j, text := range slot.Questions {
			fmt.Fprintf(&list, `<tr><td><input name="q%d0%d" type="checkbox" data-toggle="slave" /></td>`, i+1, j)
			list.WriteString(`<td><div class="tag_list"><b class="accesshide">Tags:</b>`)
			for _, tag := range slot.Tags {
				fmt.Fprintf(&list, `<a class="badge"> %s </a>`, html.EscapeString(tag))
			}
			fmt.Fprintf(&list, `</div></td></tr><tr><td class="questiontext">%s</td></tr>`, html.EscapeString(text))
		}
	}
	return "<table>" + list.String() + "</table>"
}
