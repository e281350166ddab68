package config

import (
	"fmt"
	"net/url"
	"slices"
	"time"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/message"
)

const defaultSyncMinutes, maxSyncMinutes = 15, 60 * 24 * 31

// Moodle is one table [[moodle]], which fills a dataset from some courses of a site.
type Moodle struct {
	URL string `toml:"url"`
	// Secret is the token of a web service.
	Secret
	Dataset string `toml:"dataset"`
	// Courses is nil if it is left out.
	Courses []int `toml:"courses"`
	// EveryMinutes is the pause between syncs. With 0 there is a sync only when somebody asks.
	EveryMinutes *int         `toml:"every_minutes"`
	LinkBy       connect.Link `toml:"link_by"`
	// SkipQuizzes has the ids that stand in the addresses of the quizzes to leave out.
	SkipQuizzes []int64 `toml:"skip_quizzes"`
	// TagsFrom has the categories whose questions' tags are wanted.
	TagsFrom []connect.QuestionCategory `toml:"-"`
	// CategoryLinks is TagsFrom as the file has it.
	CategoryLinks []string `toml:"tags_from"`
}

// Source names the site as a source of ids.
func (m Moodle) Source() string { return connect.Source(m.URL) }

// FollowsLaunches reports whether its courses are those from which teachers open the dataset.
func (m Moodle) FollowsLaunches() bool { return m.Courses == nil }

// Pause is the time from the end of one sync to the start of the next, or 0 if there is no schedule.
func (m Moodle) Pause() time.Duration {
	if m.EveryMinutes == nil {
		return defaultSyncMinutes * time.Minute
	}
	return time.Duration(*m.EveryMinutes) * time.Minute
}

// readMoodles refuses tables that could not work or would not be safe.
func (c *Config) readMoodles(tables []Moodle) error {
	for i, table := range tables {
		table.KeyFile = c.resolve(table.KeyFile)
		err := table.complete()
		if err == nil && slices.ContainsFunc(c.Moodles, table.fillsSameDataset) {
			err = message.Invalid("", "moodle_twice",
				"an earlier table has this url and dataset; list all their courses there")
		}
		if err != nil {
			return message.At(fmt.Sprint("[[moodle]] ", i+1), err)
		}
		c.Moodles = append(c.Moodles, table)
	}
	return nil
}

func (m Moodle) fillsSameDataset(other Moodle) bool {
	return m.Dataset == other.Dataset && m.Source() == other.Source()
}

func (m *Moodle) complete() error {
	// An address with more in it may hold the token, so none is quoted.
	address, err := url.Parse(m.URL)
	switch {
	case err != nil || !IsSafeAddress(m.URL) || address.User != nil || address.RawQuery+address.Fragment != "":
		return message.Invalid("url", "moodle_url_invalid", "give the https address of Moodle's front page")
	case m.KeyVariable+m.KeyFile == "":
		return message.Invalid("", "moodle_token_missing", "say where the token is, with key_env or key_file")
	case m.Dataset == "":
		return message.Invalid("dataset", "moodle_dataset_missing", "name the dataset that the marks go into")
	case !m.FollowsLaunches() && (len(m.Courses) == 0 || slices.Min(m.Courses) < 1):
		return message.Invalid("courses", "moodle_courses_missing",
			"list the id that stands in each course's address, as in [12, 15], or leave the list out")
	case m.EveryMinutes != nil && (*m.EveryMinutes < 0 || *m.EveryMinutes > maxSyncMinutes):
		return message.Invalid("every_minutes", "moodle_pause_invalid",
			"it must be from 1 to {most}, or 0 for no schedule", maxSyncMinutes)
	}
	m.Courses = slices.Compact(slices.Sorted(slices.Values(m.Courses)))
	for _, link := range m.CategoryLinks {
		category, err := readCategory(link)
		if err != nil {
			return err
		}
		m.TagsFrom = append(m.TagsFrom, category)
	}
	if err := m.LinkBy.Check("link_by"); err != nil {
		return err
	}
	return m.check()
}

// readCategory takes the ids out of a link, which is never called.
func readCategory(link string) (category connect.QuestionCategory, err error) {
	address, err := url.Parse(link)
	if err == nil {
		ids := address.Query().Get("cmid") + "," + address.Query().Get("cat")
		_, err = fmt.Sscanf(ids, "%d,%d,%d", &category.Module, &category.ID, &category.Context)
	}
	if err != nil {
		return category, message.Invalid("tags_from", "moodle_category_invalid",
			"copy each link from a question bank's list of categories; it has cmid= and cat= in it")
	}
	return category, nil
}
