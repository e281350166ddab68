package console

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func TestEveryFileIsServedUnderAStrictPolicy(t *testing.T) {
	scripts, _ := fs.Glob(static, "*.js")
	for _, name := range append(scripts, "", "style.css") {
		answer := httptest.NewRecorder()
		Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/"+name, nil))
		policy := answer.Header().Get("Content-Security-Policy")
		if answer.Code != http.StatusOK || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("/%s: got %d under %q", name, answer.Code, policy)
		}
	}
}

func TestTheModulesOfAReportCanShareAScope(t *testing.T) {
	script := string(appendModule(nil, "report.js", map[string]bool{}))
	if left := regexp.MustCompile(`(?mi)^(import|export)\b.*|</script|<!--|fetch\(`).FindString(script); left != "" {
		t.Errorf("the script has %q", left)
	}
	declared := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?m)^(?:const|let|(?:async )?function) (\w+)`).FindAllStringSubmatch(script, -1) {
		if declared[match[1]] {
			t.Errorf("two modules declare %s", match[1])
		}
		declared[match[1]] = true
	}
	if !declared["studentSheet"] {
		t.Error("the student page is missing")
	}
}

func TestNoNameEndsAReportsData(t *testing.T) {
	var page strings.Builder
	if err := WriteReport(&page, map[string]string{"name": "</script><!--<b>"}); err != nil {
		t.Fatal(err)
	}
	if strings.Count(page.String(), "</script>") != 2 || strings.Contains(page.String(), "<b>") {
		t.Error("the name is in the page as markup")
	}
}
