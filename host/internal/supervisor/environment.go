package supervisor

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// inherited names the variables that a plugin gets from the host, in either case. Any other might hold a secret.
// There are no patterns, as a prefix such as HF_ would let a token through.
var inherited = strings.Fields(`
	PATH HOME USER LOGNAME TMPDIR TZ LANG LC_ALL LC_CTYPE XDG_CACHE_HOME LD_LIBRARY_PATH DYLD_LIBRARY_PATH
	SYSTEMROOT USERPROFILE LOCALAPPDATA APPDATA TEMP TMP PATHEXT
	VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONDONTWRITEBYTECODE
	OMP_NUM_THREADS MKL_NUM_THREADS OPENBLAS_NUM_THREADS CUDA_VISIBLE_DEVICES
	HF_HOME HF_HUB_CACHE HF_HUB_OFFLINE TORCH_HOME
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE
	GODEBUG GOTRACEBACK GOCOVERDIR`)

// Environment is all that a plugin sees of the host's. It may use as many cores as the host does.
func Environment() []string {
	allowed := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(inherited, strings.ToUpper(name))
	})
	return append(allowed, "GOMAXPROCS="+strconv.Itoa(runtime.GOMAXPROCS(0)))
}
