package main

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/report"
	"cogdiag/internal/plugintest"
)

// serve starts a server, has it diagnose one student, and stops it. With no key it uses the one that is shown, if any.
func (sh shell) serve(environmentKey, key, flags string) (shown string, status int, answer report.DiagnosisDocument) {
	sh.t.Helper()
	server := sh.start(environmentKey, flags)
	const body = `{"students": [{"id": "007",
		"responses": [{"exercise": "e01", "score": 1}, {"exercise": "e02", "score": 0}]}]}`
	url := server.url + "/v1/models/maths/diagnose"
	request, err := http.NewRequestWithContext(sh.t.Context(), http.MethodPost, url, strings.NewReader(body))
	sh.check(err)
	request.Header.Set("Authorization", "Bearer "+cmp.Or(server.shown, key))
	response, err := http.DefaultClient.Do(request)
	sh.check(err)
	defer response.Body.Close()
	sh.check(json.NewDecoder(response.Body).Decode(&answer))

	sh.check(server.Process.Signal(syscall.SIGTERM))
	sh.check(server.Wait())
	return server.shown, response.StatusCode, answer
}

func TestAServerKeepsItsModelsAndKeyAndAgreesWithTheCommand(t *testing.T) {
	sh := shell{t, plugintest.Host(t, "simplecd"), t.TempDir()}
	sh.run("simulate school --students 40 --exercises 20 --concepts 3")
	sh.run("train school --out first --set steps=5")
	sh.run("train school --out second --set steps=6")
	sh.write("responses.csv", []byte("student,exercise,score\n007,e01,1\n007,e02,0\n"))
	var want report.DiagnosisDocument
	sh.check(json.Unmarshal(sh.run("diagnose first . --format json"), &want))

	_, _, got := sh.serve("given", "given", "--stateless --load maths=first")
	_, err := os.Stat(filepath.Join(sh.dir, "cogdiag-store"))
	if err == nil || !reflect.DeepEqual(got.Students, want.Students) {
		t.Errorf("a stateless server made a store, or gave %+v for %+v", got, want)
	}
	key, status, _ := sh.serve("", "", "--load maths=first")
	if key == "" || status != http.StatusOK {
		t.Fatalf("the first start showed the key %q, which got %d", key, status)
	}
	for _, start := range []struct {
		flags   string
		version int
	}{{"", 1}, {"--load maths=first", 1}, {"--load maths=second", 2}} {
		shown, _, got := sh.serve("", key, start.flags)
		isLikeTheFirst := reflect.DeepEqual(got.Students, want.Students)
		if shown != "" || got.Version != start.version || isLikeTheFirst != (start.version == 1) {
			t.Errorf("serve %s showed the key %q and gave %+v", start.flags, shown, got)
		}
	}
	if _, status, _ := sh.serve("given", key, ""); status != http.StatusUnauthorized {
		t.Errorf("with a key in the environment, the stored one got %d", status)
	}
}

func TestAServerSpeaksTLS(t *testing.T) {
	sh := shell{t, plugintest.Host(t), t.TempDir()}
	// The test server is only a source of a certificate for 127.0.0.1, and of a client that trusts it.
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	pair := issuer.TLS.Certificates[0]
	private, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	sh.check(err)
	sh.write("cert", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}))
	sh.write("key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	p := sh.start("key", "--tls-cert cert --tls-key key")
	defer p.kill()
	response, err := issuer.Client().Get(p.url + "/readyz")
	sh.check(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.TLS == nil {
		t.Errorf("%s answered %s", p.url, response.Status)
	}
}
