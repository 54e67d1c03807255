// Package web serves a page that shows a live domain: its graph, its problems and its topics' values.
//
// The page polls. Each request for a topic's rate or values renews a short lease on a watcher
// of that topic, so nothing is read once nobody looks.
package web

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
)

//go:embed static
var static embed.FS

// Config is what a [Server] shows, and to whom.
type Config struct {
	Domain *survey.Survey
	// HaveKeys says that the participant uses DDS-Security.
	HaveKeys bool
	// Hosts are the names, besides localhost, by which browsers may ask for the page.
	Hosts []string
	// Files have the types that peers do not offer.
	Files topictype.Files
}

// A Server is the page's [http.Handler].
type Server struct {
	config Config
	routes *http.ServeMux
	tasks  *tasks

	viewer    viewer
	meters    leases[*meter]
	inspected leases[*inspector]
}

// NewServer returns a server that reads nothing until it is asked. Close it before its participant.
func NewServer(config Config) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{config: config, routes: http.NewServeMux(), tasks: &tasks{ctx: ctx, stop: stop}}
	s.viewer = viewer{config: &s.config, tasks: s.tasks}
	s.meters = leases[*meter]{tasks: s.tasks, limit: maxMeters}
	s.inspected = leases[*inspector]{tasks: s.tasks, limit: maxInspectors}
	files, _ := fs.Sub(static, "static") // the name is valid
	s.routes.Handle("GET /", http.FileServerFS(files))
	s.routes.HandleFunc("GET /api/domain", s.serveDomain)
	s.routes.HandleFunc("GET /api/rates", s.serveRates)
	s.routes.HandleFunc("GET /api/topic", s.ofTopic(s.serveTopic))
	s.routes.HandleFunc("GET /api/values", s.ofTopic(s.serveValues))
	s.routes.HandleFunc("GET /api/image", s.ofTopic(s.serveImage))
	return s
}

// Serve answers on a listener until ctx ends, and then returns nil.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Serve reports the end
	err := server.Serve(listener)
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// Close ends the watchers.
func (s *Server) Close() { s.tasks.end() }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
	if why := s.refusal(r); why != "" {
		http.Error(w, why, http.StatusForbidden)
		return
	}
	s.routes.ServeHTTP(w, r)
}

// refusal keeps out other sites' pages. One can reach a local server by pointing its own name
// at this host, which shows in Host, or by asking across origins.
func (s *Server) refusal(r *http.Request) string {
	name := r.Host
	if host, _, err := net.SplitHostPort(r.Host); err == nil {
		name = host
	}
	_, notAddress := netip.ParseAddr(strings.Trim(name, "[]"))
	known := func(host string) bool { return strings.EqualFold(host, name) }
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	switch {
	case notAddress != nil && !known("localhost") && !slices.ContainsFunc(s.config.Hosts, known):
		return "This server does not answer to that name. Use its address, or give the name to zdds web --listen."
	case origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host:
		return "Pages from other origins may not use this server."
	case strings.HasPrefix(r.URL.Path, "/api/") && site != "" && site != "same-origin" && site != "none":
		return "Pages from other sites may not use this server."
	}
	return ""
}

func reply[T any](w http.ResponseWriter, v T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(v) // the page has gone, and there is nobody to tell
}

// serveDomain sends nothing to a page that has the present version.
func (s *Server) serveDomain(w http.ResponseWriter, r *http.Request) {
	current := s.viewer.current()
	if r.FormValue("have") == current.Version {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	reply(w, current)
}

func (s *Server) ofTopic(serve func(http.ResponseWriter, *http.Request, *topicView)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		t := s.viewer.current().byID[r.FormValue("id")]
		if t == nil {
			http.Error(w, "The topic has no writer or reader any more.", http.StatusNotFound)
			return
		}
		serve(w, r, t)
	}
}
