//go:build real && linux

package pull_test

import (
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"confer/server/provider/pull"
	"confer/server/testkit"
)

// newLibrary serves the model "library/tiny", whose one file is weights.
func newLibrary(t *testing.T, weights string) *httptest.Server {
	routes := http.NewServeMux()
	serveFile := func(mediaType, content string) (descriptor string) {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content)))
		routes.HandleFunc("/v2/library/tiny/blobs/"+digest, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", r.URL.Path) // Ollama expects to be told where the bytes are
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		})
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digest, len(content))
	}
	config := serveFile("application/vnd.docker.container.image.v1+json", "{}")
	layer := serveFile("application/vnd.ollama.image.model", weights)
	routes.HandleFunc("/v2/library/tiny/manifests/latest", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"schemaVersion": 2, "config": %s, "layers": [%s]}`, config, layer)
	})
	library := httptest.NewTLSServer(routes)
	t.Cleanup(library.Close)
	return library
}

func TestARealOllamaDownloads(t *testing.T) {
	weights := strings.Repeat("w", 1<<20)
	library := newLibrary(t, weights)
	home := testkit.NewHome(t)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: library.Certificate().Raw})
	home.Write(map[string]string{"library.pem": string(certificate)})
	home.Setenv("SSL_CERT_FILE", filepath.Join(home.Project, "library.pem"))
	ollama := home.EmptyOllama()
	host := library.Listener.Addr().String()

	var last pull.Progress
	testkit.Must(t, pull.Model(t.Context(), ollama, host+"/library/tiny", func(now pull.Progress) { last = now }))
	size := int64(len(weights) + len("{}"))
	if last != (pull.Progress{Done: size, Total: size}) {
		t.Errorf("it ended at %+v of %d bytes", last, size)
	}

	err := pull.Model(t.Context(), ollama, host+"/library/absent", func(pull.Progress) {})
	if _, isRefusal := errors.AsType[*pull.RefusedError](err); !isRefusal {
		t.Errorf("for a model that does not exist: %v", err)
	}
}
