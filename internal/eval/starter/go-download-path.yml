message: Serve saved reports
bugs:
  - file: web/server.go
    lines: 18
    description: >-
      Path traversal: the name query parameter is joined to the report folder unchecked, so ../ lets an attacker
      read any file on the server.
before:
  web/server.go: |
    package web

    import "net/http"

    const reportDir = "/srv/reports"

    // Routes are open to the internet.
    func Routes(mux *http.ServeMux) {
    	mux.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
    }
after:
  web/server.go: |
    package web

    import (
    	"net/http"
    	"os"
    	"path/filepath"
    )

    const reportDir = "/srv/reports"

    // Routes are open to the internet.
    func Routes(mux *http.ServeMux) {
    	mux.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
    	mux.HandleFunc("GET /report", report)
    }

    func report(w http.ResponseWriter, r *http.Request) {
    	data, err := os.ReadFile(filepath.Join(reportDir, r.URL.Query().Get("name")))
    	if err != nil {
    		http.NotFound(w, r)
    		return
    	}
    	w.Write(data)
    }
