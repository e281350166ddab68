package console

import (
	"context"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func TestEveryFileIsServedUnderAStrictPolicy(t *testing.T) {
	console := Handler(func(context.Context) []string { return nil })
	scripts, _ := fs.Glob(static, "*.js")
	for _, name := range append(scripts, "", "style.css") {
		answer := httptest.NewRecorder()
		console.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/"+name, nil))
		policy := answer.Header().Get("Content-Security-Policy")
		isStrict := strings.HasPrefix(policy, "default-src 'none'") && !strings.Contains(policy, "unsafe")
		if answer.Code != http.StatusOK || !isStrict {
			t.Errorf("/%s: got %d under %q", name, answer.Code, policy)
		}
	}
}

func TestAReportsCodeIsWholeAndStaysInItsElements(t *testing.T) {
	code, err := reportCode()
	if err != nil {
		t.Fatal(err)
	}
	if left := regexp.MustCompile(`(?mi)^import\b.*|</script|<!--|fetch\(`).Find(code.script); left != nil {
		t.Errorf("the script has %q", left)
	}
	if left := regexp.MustCompile(`(?i)@import|</style`).Find(code.style); left != nil {
		t.Errorf("the styles have %q", left)
	}
	script, style := string(code.script), string(code.style)
	if !strings.Contains(script, "Practise next") || !strings.Contains(style, "@media print") {
		t.Error("the student page or the styles for paper are missing")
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
