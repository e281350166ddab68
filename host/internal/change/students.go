package change

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// person is somebody in a sheet, with one row for each of their attempts.
type person struct {
	id, email, name string
	groups          []string
	rows            []*dataset.Row
	// status is empty until it is known who they are. student is nil if they are skipped, or a question is open.
	status  string
	student *student
	joins   []string
}

func (who *person) written() string { return cmp.Or(who.name, who.id, who.email) }

func personOf(row *dataset.Row, s *sheet) *person {
	who := &person{id: row.ID, email: row.Email, name: row.Name, groups: row.Groups, rows: []*dataset.Row{row}}
	switch {
	case who.email == "" && isEmail(who.id):
		who.email = who.id
	case who.name == "" && s.Platform == "" && strings.Contains(who.id, " ") && !hasDigit(who.id):
		who.id, who.name = "", who.id // A column that is headed "student" may well hold names.
	}
	return who
}

// source returns the system in which a sheet's ids mean something. Those of a sheet that is kept by hand are the
// dataset's own, as are those in a list of students.
func (s *sheet) source() string { return cmp.Or(s.Source, s.Platform, dataset.OwnSource) }

// matcher says who the people in one sheet are.
type matcher struct {
	*planner
	*roster
	sheet *sheet
	// taken has the person that each student is.
	taken map[*student]*person
}

// matchStudents goes from the strongest evidence to the weakest, so that no student is left to a guess whom another
// row plainly is.
func (p *planner) matchStudents(s *sheet) {
	p.roster.index()
	m := &matcher{planner: p, roster: &p.roster, sheet: s, taken: map[*student]*person{}}
	isAnonymous := !slices.ContainsFunc(s.Rows, func(row dataset.Row) bool { return row.ID+row.Email+row.Name != "" })
	if isAnonymous {
		m.matchRowNumbers()
	} else {
		m.gatherPeople()
		m.eachUnsettled(m.matchByID)
		m.matchByName()
		m.matchNearNames()
		m.matchByMarks()
	}
	m.eachUnsettled(m.addStudent)
	m.state()
}

func (m *matcher) eachUnsettled(step func(*person)) {
	for _, who := range m.sheet.people {
		if who.status == "" {
			step(who)
		}
	}
}

// gatherPeople makes one person of the rows that are one student's attempts, and follows the user's answers.
func (m *matcher) gatherPeople() {
	type identity struct{ id, email, name, groups string }
	first := make(map[identity]*person, len(m.sheet.Rows))
	for i := range m.sheet.Rows {
		who := personOf(&m.sheet.Rows[i], m.sheet)
		key := identity{id: who.id}
		switch {
		case who.id != "" && !isEmail(who.id):
		case who.email != "":
			key = identity{email: strings.ToLower(who.email)}
		case who.name != "":
			key = identity{name: nameKey(who.name), groups: groupKey(strings.Join(who.groups, "|"))}
		default:
			m.fail(
				message.Invalid(
					m.place(who),
					"blank_student",
					"nothing names the student; fill that in, or remove the row",
				),
			)
			return
		}
		earlier := first[key]
		if earlier == nil {
			first[key] = who
		}
		switch {
		case m.followAnswer(who):
		case earlier == nil:
		case m.isFurtherAttempt(who, earlier) || m.askIfAttempt(who, earlier):
			earlier.rows = append(earlier.rows, who.rows...)
			continue
		}
		m.sheet.people = append(m.sheet.people, who)
	}
}

func (m *matcher) place(who *person) string {
	return m.sheet.Place + ", row " + strconv.Itoa(who.rows[0].Line)
}

func (m *matcher) questionID(kind string, who *person) string {
	return kind + ":" + m.sheet.key + ":" + strconv.Itoa(who.rows[0].Line)
}

// followAnswer settles a person whom the user has named, whether or not they were asked.
func (m *matcher) followAnswer(who *person) bool {
	if len(m.Answers) == 0 {
		return false
	}
	value := m.Answers[m.questionID(studentKind, who)]
	if value == "" || value == chooseAttempt || value == chooseSame {
		return false
	}
	m.settle(who, value)
	return true
}

// settle carries out a choice of who a person is. The empty choice leaves them open.
func (m *matcher) settle(who *person, value string) {
	word, id, _ := strings.Cut(value, ":")
	switch word {
	case chooseNew:
		m.addStudent(who)
	case chooseSkip:
		who.status = Skipped
	case chooseSame:
		if known := m.byID[id]; known != nil && m.taken[known] == nil {
			m.match(who, known)
			return
		}
		m.fail(message.Invalid(
			"answer",
			"not_a_free_student",
			"{student:q} is no student of the dataset, or is in another row of {sheet}; choose another",
			id,
			m.sheet.Place,
		))
		fallthrough
	default:
		who.status = Open
	}
}

// askWho asks which of some students a person is, if any, and settles them. It returns the answer.
func (m *matcher) askWho(who *person, why message.Message, students []*student, others ...Choice) string {
	const mostChoices = 10
	choices := others
	for _, s := range students[:min(len(students), mostChoices)] {
		choices = append(
			choices,
			choice(chooseSame+":"+s.ID, "choice_same_student", "This is {student}", describe(s.Student)),
		)
	}
	choices = append(
		choices,
		choice(chooseNew, "choice_new_student", "A new student"),
		choice(chooseSkip, "choice_skip_row", "Leave the row out"),
	)
	question := newQuestion(studentKind, m.sheet.key, why.About(m.place(who)), choices...)
	question.ID = m.questionID(studentKind, who)
	value := m.ask(question)
	m.settle(who, value)
	return value
}

// isFurtherAttempt reports whether it is plain that a second row is the same student's.
func (m *matcher) isFurtherAttempt(who, earlier *person) bool {
	if m.RepeatsAreAttempts {
		return true
	}
	row := who.rows[0]
	expectsRepeats := m.sheet.Platform != "" || row.Time != 0 || row.Attempt != 0
	isNamedAlike := who.name == earlier.name || areNear(plainNameOf(who.name), plainNameOf(earlier.name))
	return expectsRepeats && who.id+who.email != "" && isNamedAlike && !inOtherGroups(who.groups, earlier.groups)
}

func (m *matcher) askIfAttempt(who, earlier *person) bool {
	why := message.New(
		"student_twice",
		"{student:q} is in row {row} too. Is this a further attempt, or another student?",
		cmp.Or(who.id, who.written()),
		earlier.rows[0].Line,
	)
	namesakes := m.namesakes(who)
	if len(namesakes) < 2 {
		namesakes = nil
	}
	return m.askWho(
		who,
		why,
		namesakes,
		choice(chooseAttempt, "choice_further_attempt", "A further attempt by the same student"),
	) == chooseAttempt
}

// match settles a person as a student, who gains what the sheet knows of them.
func (m *matcher) match(who *person, s *student) {
	if !m.admits(who, s) {
		return
	}
	who.status, who.student = matchedStudent, s
	m.taken[s] = who
	m.learn(who, s)
	if s.isAltered {
		m.unindexed = append(m.unindexed, s)
	}
}

func (m *matcher) learn(who *person, s *student) {
	s.isInUpload = true
	source := m.sheet.source()
	if who.id != "" && !isEmail(who.id) && (who.id != s.ID || m.sourceOfID(s) != source) {
		s.addAlias(dataset.Alias{Source: source, ID: who.id})
	}
	if who.email != "" && !strings.EqualFold(who.email, s.ID) {
		s.addAlias(emailAlias(who.email))
	}
	m.learnName(who, s)
	isIn := groupKeys(s.Groups)
	for _, row := range who.rows {
		for _, group := range row.Groups {
			if key := groupKey(group); !isIn[key] {
				isIn[key] = true
				who.joins = append(who.joins, m.spell(group))
			}
		}
	}
	if len(who.joins) > 0 {
		s.Groups, s.isAltered = slices.Concat(s.Groups, who.joins), true
	}
}

// learnName remembers a new spelling. It becomes the student's name if they had none, or if an id vouches for it.
func (m *matcher) learnName(who *person, s *student) {
	if who.name == "" || who.name == shownName(s.Student) {
		return
	}
	names := namesOf(s.Student)
	isKnown := slices.ContainsFunc(names, func(name string) bool { return nameKey(name) == nameKey(who.name) })
	switch {
	case s.Name == "" && (len(names) == 0 || who.id == s.ID):
		s.Name, s.isAltered = who.name, true
	case isKnown:
	case who.id+who.email != "":
		s.Student, s.isAltered = Renamed(s.Student, who.name), true
	default:
		s.addAlias(dataset.Alias{Source: dataset.NameSource, ID: who.name})
	}
}

// addStudent settles a person as a new student, unless they were erased.
func (m *matcher) addStudent(who *person) {
	wanted := cmp.Or(who.id, who.email, who.name)
	if m.sheet.Platform == moodlePlatform {
		wanted = cmp.Or(who.email, wanted) // Every account has an address, and an ID number is often blank.
	}
	if m.wasErased(who.identifiers(m.sheet.source())) {
		question := erasedQuestion(m.sheet.key, m.place(who), who.written())
		question.ID = m.questionID(erasedKind, who)
		if value := m.ask(question); value != chooseAdd {
			m.settle(who, value)
			return
		}
	}
	detail := m.sheet.Platform
	if len(who.groups) > 0 {
		detail = who.groups[0]
	}
	s := &student{Student: dataset.Student{ID: m.freeID(wanted, detail)}, isAltered: true}
	if err := dataset.CheckID("student", s.ID); err != nil {
		m.fail(message.At(m.place(who), err))
	}
	if s.ID != who.name {
		s.Name = who.name
	}
	m.learn(who, m.add(s))
	who.status, who.student, who.joins = newStudent, s, nil
	m.taken[s] = who
}

// identifiers returns what a person would have among their [Identifiers] as a student.
func (who *person) identifiers(source string) []dataset.Alias {
	var identifiers []dataset.Alias
	if who.id != "" {
		identifiers = append(identifiers, dataset.Alias{Source: source, ID: who.id})
	}
	if who.email != "" {
		identifiers = append(identifiers, emailAlias(who.email))
	}
	if who.name != "" {
		identifiers = append(identifiers, nameAlias(who.name))
	}
	return identifiers
}

func (p *planner) wasErased(identifiers []dataset.Alias) bool {
	return slices.ContainsFunc(identifiers, func(identifier dataset.Alias) bool {
		wasErased, err := p.known.WasErased(identifier)
		p.fail(err)
		return wasErased
	})
}

func erasedQuestion(key, place, student string) Question {
	why := message.New("student_was_erased",
		"{student:q} has the id or the name of a student who was erased. Should they be stored again?", student)
	return newQuestion(erasedKind, key, why.About(place),
		choice(chooseSkip, "choice_stay_erased", "Leave them out"),
		choice(chooseAdd, "choice_store_again", "Store them as a new student"))
}

// state writes who the rows are into the sheet's statement, and keeps only the people who are students.
func (m *matcher) state() {
	statement := &m.sheet.statement
	groups := map[string]bool{}
	for _, who := range m.sheet.people {
		if len(who.rows) == 0 {
			continue
		}
		row := RowStatement{Row: who.rows[0].Line, Written: who.written(), Status: who.status, Joins: who.joins}
		if who.student != nil {
			row.ID, row.Name = who.student.ID, shownName(who.student.Student)
		}
		if len(statement.Students) < maxListed {
			statement.Students = append(statement.Students, row)
		}
		switch who.status {
		case newStudent:
			statement.NewStudents++
		case matchedStudent:
			statement.MatchedStudents++
		}
		for _, group := range who.groups {
			if !groups[group] {
				groups[group] = true
				statement.Groups = append(statement.Groups, m.spell(group))
			}
		}
	}
	slices.Sort(statement.Groups)
	statement.Groups = slices.Compact(statement.Groups)
	m.sheet.people = slices.DeleteFunc(m.sheet.people, func(who *person) bool { return who.student == nil })
	for _, who := range m.sheet.people {
		who.dropUnfinished()
	}
}

// dropUnfinished leaves out the rows that say nothing, so that they do not count among the attempts.
func (who *person) dropUnfinished() {
	isBlank := func(row *dataset.Row) bool {
		return !slices.ContainsFunc(row.Scores, func(score float32) bool { return score != dataset.Blank })
	}
	if len(who.rows) > 1 && slices.ContainsFunc(who.rows, func(row *dataset.Row) bool { return !isBlank(row) }) {
		who.rows = slices.DeleteFunc(who.rows, isBlank)
	}
}
